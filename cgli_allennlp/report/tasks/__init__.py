"""Each task's own views of its predictions."""
