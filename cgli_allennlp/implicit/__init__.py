"""Implicit references: what the writer left unsaid."""
