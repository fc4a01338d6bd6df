"""Reads a user's file into a `Document`. See docs/documents.md."""
