"""Finds references that editors inserted, as in section 4 of Anthonio and Roth (2021)."""
