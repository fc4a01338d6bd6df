"""Procedural text understanding, as an AllenNLP plugin."""

# Python imports this file at every start (see host/hook.py), so it must import nothing.
__version__ = "0.1.0"
