"""The rules, one in each file. Every file here is imported."""
