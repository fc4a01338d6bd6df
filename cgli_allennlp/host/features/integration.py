"""Patches that let the stock commands find the plugin and serve its configs."""

from collections.abc import Iterator
from typing import Any

from cgli_allennlp.host.registry import patch
from cgli_allennlp.io.data_folder import data_folder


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

        defaults = {
            "CGLI_DATA": str(data_folder()),
            "CGLI_DEVICE": "0" if torch.cuda.is_available() else "-1",
        }
        variables = environment_variables()
        return variables | {name: value for name, value in defaults.items() if not variables.get(name)}

    module._environment_variables = with_defaults
