"""The bundled models, each in a folder with its card."""

from pathlib import Path


def model_path(task: str) -> Path:
    """Returns the path of the bundled archive for `task`: "propara", "trip", "implicit" or "flow"."""
    return Path(__file__).parent / task / "model.tar.gz"
