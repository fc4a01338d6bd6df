"""Installs AllenNLP and spaCy's model."""
