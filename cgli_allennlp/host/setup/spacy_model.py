"""Where spaCy's English model is. It is not a package that pip can find by name."""

import sys
from importlib.util import find_spec
from pathlib import Path

MODEL_NAME = "en_core_web_sm"
MODEL_VERSION = "3.8.0"
CONDA_PREFIX = Path(sys.prefix, "share", "cgli-allennlp", "spacy")


def find_spacy_model() -> str | None:
    """Returns a name or a path for `spacy.load`, or None if the model is not installed."""
    if find_spec(MODEL_NAME):
        return MODEL_NAME
    configs = sorted(CONDA_PREFIX.glob(f"**/{MODEL_NAME}/{MODEL_NAME}-*/config.cfg"))
    return str(configs[-1].parent) if configs else None
