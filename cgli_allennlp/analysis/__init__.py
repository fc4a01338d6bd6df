"""The stages that a document passes through, and the `Analysis` that they make of it."""
