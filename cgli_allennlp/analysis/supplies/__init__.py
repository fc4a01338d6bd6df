"""Matches the things that the steps name with the lines of the list of supplies."""
