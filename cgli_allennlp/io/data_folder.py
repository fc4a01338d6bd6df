"""Where `cgli data` puts the data sets."""

import os
from pathlib import Path


def data_folder() -> Path:
    """Returns the folder that `CGLI_DATA` names, or else `data`."""
    return Path(os.environ.get("CGLI_DATA") or "data")
