"""The `cgli` command. Each file imports what is slow only when its command runs."""
