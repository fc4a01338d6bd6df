"""The patch that keeps an archive's config from choosing code to run."""

from collections.abc import Iterator
from typing import Any

from cgli_allennlp.host.registry import patch
from cgli_allennlp.host.scope import loaded_class
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import JsonObject

# The parts of a config that are built when its model is loaded or evaluated.
_BUILT_PARTS = (
    "model",
    "vocabulary",
    "dataset_reader",
    "validation_dataset_reader",
    "data_loader",
    "validation_data_loader",
    "evaluation",
)
_FORBIDDEN_KEYS = {
    "trust_remote_code": "would run code",
    "serialization_dir": "would write outside a temporary folder",
}

# Each dotted string in the config of an opened archive, with that archive. They are kept for good, because
# evaluation and fine-tuning build parts of the config long after the archive was opened.
_distrusted: dict[str, str] = {}


@patch("allennlp.common.registrable")
def loaded_classes_only(module: Any) -> Iterator[None]:
    """Ours: a checked archive's config can name only classes that are registered or already loaded.

    AllenNLP imports and calls whatever a dotted name stands for, wherever a component is expected.
    """
    yield
    resolve = module.Registrable.resolve_class_name.__func__

    def resolve_without_importing(slot: Any, name: str) -> Any:
        if name in _distrusted and name not in module.Registrable._registry[slot]:
            return _loaded_subclass(slot, name), None
        return resolve(slot, name)

    module.Registrable.resolve_class_name = classmethod(resolve_without_importing)


def distrust(config: JsonObject, archive: str) -> None:
    """Refuses an archive's unsafe settings, and lets its names stand only for classes that are loaded."""
    for key, value in _settings([config.get(part) for part in _BUILT_PARTS]):
        if key in _FORBIDDEN_KEYS and value:
            raise InputError(
                f'"{key}" {_FORBIDDEN_KEYS[key]}. Remove it, and give it in --overrides if you trust it.'
            )
        if isinstance(value, str) and "." in value:
            _distrusted[value] = archive


def _settings(value: object, key: str | None = None) -> Iterator[tuple[str | None, object]]:
    yield key, value
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _settings(inner, inner_key)
    elif isinstance(value, list):
        for inner in value:
            yield from _settings(inner)


def _loaded_subclass(slot: type, name: str) -> type:
    from allennlp.common.checks import ConfigurationError

    if found := loaded_class(slot, name):
        return found
    raise ConfigurationError(
        f'{_distrusted[name]}: its config names "{name}", which is not a {slot.__name__} that is registered '
        "or loaded, so it could run any code. If you trust that code, name it with --include-package."
    )
