"""Finds the pairs of steps in a flow graph of which the first rules out the second."""
