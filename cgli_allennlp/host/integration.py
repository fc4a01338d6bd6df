"""Patches that let the stock commands find the plugin and serve its configs and archives."""

from collections.abc import Iterator
from functools import wraps
from typing import Any

from cgli_allennlp.host.registry import patch

ARCHIVED_FOLDER = "transformer"


@patch("allennlp.common.plugins")
def default_plugin(module: Any) -> Iterator[None]:
    yield
    module.DEFAULT_PLUGINS = (*module.DEFAULT_PLUGINS, "cgli_allennlp")


@patch("allennlp.common.params")
def config_variables(module: Any) -> Iterator[None]:
    """Jsonnet has no default for an unset variable, and cannot see whether there is a GPU."""
    yield
    environment_variables = module._environment_variables

    def with_defaults() -> dict[str, str]:
        import torch

        defaults = {"CGLI_DATA": "data", "CGLI_DEVICE": "0" if torch.cuda.is_available() else "-1"}
        variables = environment_variables()
        return variables | {name: value for name, value in defaults.items() if not variables.get(name)}

    module._environment_variables = with_defaults


@patch("allennlp.models.archival")
def self_contained_archives(module: Any) -> Iterator[None]:
    """Archive the tokenizer and encoder config even where a config has no `include_in_archive`."""
    yield
    archive_model = module.archive_model

    @wraps(archive_model)
    def archive_with_transformer(
        serialization_dir: Any,
        weights: str = module._DEFAULT_WEIGHTS,
        archive_path: Any = None,
        include_in_archive: list[str] | None = None,
    ) -> str:
        included = list(dict.fromkeys([*(include_in_archive or []), ARCHIVED_FOLDER]))
        return str(archive_model(serialization_dir, weights, archive_path, included))

    module.archive_model = archive_with_transformer
