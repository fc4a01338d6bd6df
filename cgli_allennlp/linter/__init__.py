"""What `cgli check` does around the rules: it finds the files and their configs, and checks each."""
