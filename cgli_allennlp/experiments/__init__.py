"""Work that spans whole training runs."""
