"""Finds the procedure in a page's blocks. `sections.arranged` runs the passes in order."""
