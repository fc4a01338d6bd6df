"""The step encoders, and the parts that they are built from."""
