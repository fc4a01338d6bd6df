"""Patches for what AllenNLP imports by itself: plugins, and spaCy's model."""

import pkgutil
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from cgli_allennlp.host.registry import patch
from cgli_allennlp.host.setup.spacy_model import MODEL_NAME, find_spacy_model


@patch("allennlp.common.util")
def no_stray_imports(module: Any) -> Iterator[None]:
    """Lists a plugin's packages without importing them.

    AllenNLP imports each by its bare name, which would run a user's own `setup.py` or `report.py`. It then
    imports them properly, so listing them is enough.
    """
    yield
    module.pkgutil = SimpleNamespace(walk_packages=pkgutil.iter_modules)


@patch("allennlp.common.util")
def installed_spacy_model(module: Any) -> Iterator[None]:
    """Finds the spaCy model that `cgli setup` took from conda-forge, which AllenNLP would download again."""
    yield
    get_spacy_model = module.get_spacy_model

    def get_installed_model(spacy_model_name: str, *args: Any, **kwargs: Any) -> Any:
        installed = find_spacy_model() if spacy_model_name == MODEL_NAME else None
        return get_spacy_model(installed or spacy_model_name, *args, **kwargs)

    module.get_spacy_model = get_installed_model
