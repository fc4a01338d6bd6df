"""Shows predictions to people."""
