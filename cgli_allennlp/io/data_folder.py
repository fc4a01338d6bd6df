"""Where `cgli data` puts the data sets."""

import os
from pathlib import Path


def data_folder() -> Path:
    return Path(os.environ.get("CGLI_DATA") or "data")
