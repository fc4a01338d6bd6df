"""Runs the analysis for others: behind a web server, or on a Ray cluster."""
