"""The output formats of `cgli analyze`, one in each file."""
