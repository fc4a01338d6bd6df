"""The patches that add to AllenNLP."""
