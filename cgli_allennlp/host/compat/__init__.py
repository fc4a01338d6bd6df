"""The patches without which AllenNLP does not run on current libraries."""
