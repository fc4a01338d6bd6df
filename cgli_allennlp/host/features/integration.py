"""Patches that let the stock commands find the plugin and serve its configs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace
from typing import Any

from cgli_allennlp.host.environment import chosen_device, data_folder
from cgli_allennlp.host.gpu import usable_device
from cgli_allennlp.host.registry import patch
from cgli_allennlp.host.scope import is_defined_here
from cgli_allennlp.pretrained import model_path

_plugin_loaders: list[Callable[[], None]] = []


@patch("allennlp.common.plugins")
def default_plugin(module: Any) -> Iterator[None]:
    """Ours: adds this package to the plugins that the stock commands load."""
    yield
    module.DEFAULT_PLUGINS = (*module.DEFAULT_PLUGINS, "cgli_allennlp")


@patch("allennlp.common.registrable")
def names_give_way(module: Any) -> Iterator[None]:
    """Ours: a name of ours, such as the reader `propara`, gives way to another package's of that name."""
    yield
    register = module.Registrable.register.__func__

    def register_with_others_first(
        slot: Any, name: str, constructor: Any = None, exist_ok: bool = False
    ) -> Any:
        def add(new: type) -> Any:
            held = module.Registrable._registry[slot].get(name)
            if not held or is_defined_here(slot) or is_defined_here(new) == is_defined_here(held[0]):
                return register(slot, name, constructor, exist_ok)(new)
            return new if is_defined_here(new) else register(slot, name, constructor, True)(new)

        return add

    module.Registrable.register = classmethod(register_with_others_first)


@patch("allennlp.common.params")
def config_variables(module: Any) -> Iterator[None]:
    """Ours: gives `CGLI_DATA`, `CGLI_MODELS` and `CGLI_DEVICE` to a config that asks for them.

    Jsonnet has no defaults for variables, and sees neither the GPUs nor where this package is installed.
    """
    yield
    environment = module._environment_variables

    def with_folders() -> dict[str, str]:
        others = {name: value for name, value in environment().items() if name != "CGLI_DEVICE"}
        return others | {"CGLI_DATA": str(data_folder()), "CGLI_MODELS": str(model_path("").parent)}

    module._environment_variables = with_folders
    module.evaluate_file = partial(_with_device_on_demand, module.evaluate_file)
    module.evaluate_snippet = partial(_with_device_on_demand, module.evaluate_snippet)


def _with_device_on_demand(evaluate: Callable[..., str], *source: str, ext_vars: dict[str, str]) -> str:
    """Trying a GPU takes some of its memory, which another's config must not pay for."""
    try:
        return evaluate(*source, ext_vars=ext_vars)
    except RuntimeError as error:
        if "external variable: CGLI_DEVICE" not in str(error):
            raise
    # Configs get the number that the trainer takes, however the user spelt it.
    device = chosen_device()
    return evaluate(
        *source, ext_vars=ext_vars | {"CGLI_DEVICE": str(usable_device() if device is None else device)}
    )


@patch("allennlp.commands.train")
def named_plugins_in_workers(module: Any) -> Iterator[None]:
    """Ours: the distributed workers of a `cgli` command load only the plugins that it loads."""
    yield
    multiprocessing = module.mp

    def spawn(work: Any, **options: Any) -> None:
        multiprocessing.spawn(partial(_work, _plugin_loaders[-1]) if _plugin_loaders else work, **options)

    module.mp = SimpleNamespace(spawn=spawn)


@contextmanager
def workers_loading(plugins: Callable[[], None]) -> Iterator[None]:
    """Inside, a distributed worker calls `plugins` in place of the toolkit's `import_plugins`."""
    _plugin_loaders.append(plugins)
    try:
        yield
    finally:
        _plugin_loaders.pop()


def _work(plugins: Callable[[], None], *arguments: Any) -> None:
    from allennlp.commands import train

    train.import_plugins = plugins
    train._train_worker(*arguments)
