"""Installs AllenNLP and spaCy's model, and checks the installation."""
