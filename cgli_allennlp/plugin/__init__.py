"""What the tasks share of AllenNLP."""
