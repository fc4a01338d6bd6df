"""The output formats of `cgli check`, one in each file."""
