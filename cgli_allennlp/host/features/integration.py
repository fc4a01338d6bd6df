"""Patches that let the stock commands find the plugin and serve its configs."""

from collections.abc import Iterator
from typing import Any

from cgli_allennlp.host.environment import CPU, chosen_device, data_folder
from cgli_allennlp.host.registry import patch


@patch("allennlp.common.plugins")
def default_plugin(module: Any) -> Iterator[None]:
    """Makes the stock commands load this plugin, whatever the current folder."""
    yield
    module.DEFAULT_PLUGINS = (*module.DEFAULT_PLUGINS, "cgli_allennlp")


@patch("allennlp.common.params")
def config_variables(module: Any) -> Iterator[None]:
    """Gives `CGLI_DATA` and `CGLI_DEVICE` defaults, which Jsonnet cannot do: it does not see the GPUs."""
    yield
    environment_variables = module._environment_variables

    def with_defaults() -> dict[str, str]:
        import torch

        device = chosen_device()
        if device is None:
            device = 0 if torch.cuda.is_available() else CPU
        variables = environment_variables()
        # Configs get the device as the number that the trainer takes, however the user spelt it.
        return variables | {
            "CGLI_DATA": variables.get("CGLI_DATA") or str(data_folder()),
            "CGLI_DEVICE": str(device),
        }

    module._environment_variables = with_defaults
