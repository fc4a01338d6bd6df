"""Neural parts that tasks share."""
