"""Reads amounts, times and temperatures, and the lines of a list of supplies."""
