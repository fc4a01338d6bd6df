"""Finds words and phrases in sentences."""
