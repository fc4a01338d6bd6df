"""Conditional random fields over chains of tags."""
