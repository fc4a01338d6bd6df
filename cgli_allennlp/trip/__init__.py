"""TRIP: which story is implausible, which two sentences clash, and why."""
