"""The model's heads, and the decoders that turn their scores into a verdict."""
