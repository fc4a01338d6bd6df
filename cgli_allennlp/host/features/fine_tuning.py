"""Patches that let a short config start from one of our archives, and give an archive that stands alone."""

from collections.abc import Iterator
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any

from cgli_allennlp.host.features.archives import checked_config, extracted_archive, is_foreign
from cgli_allennlp.host.registry import patch
from cgli_allennlp.host.scope import is_ours
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject

# The toolkit drops both keys when it loads a trained model, which has its own weights.
SOURCE_KEY = "pretrained_file"
STARTING_KEYS = (SOURCE_KEY, "initializer")


@patch("allennlp.commands.train")
def standalone_fine_tuning(module: Any) -> Iterator[None]:
    """Ours: a model that starts `from_archive` saves its whole config, so it loads without its source."""
    yield
    train_model = module.train_model

    @wraps(train_model)
    def train_spelt_out(*args: Any, **kwargs: Any) -> Any:
        arguments = signature(train_model).bind(*args, **kwargs).arguments
        config, folder = arguments["params"].params, Path(arguments["serialization_dir"])
        if (spelt := spelt_out(config)) is not config:
            config.update(spelt)
            source = config["model"][SOURCE_KEY]
            if arguments.get("force") and Path(source).resolve().is_relative_to(folder.resolve()):
                raise InputError(f"{source}: --force would delete it before it is read. Use a new folder.")
        return train_model(*args, **kwargs)

    module.train_model = train_spelt_out


@patch("allennlp.confidence_checks.normalization_bias_verification")
def bias_before_layer_norm(module: Any) -> Iterator[None]:
    """Ours: the confidence check accepts a bias before a layer norm, which does not cancel it."""
    yield
    check = module.NormalizationBiasVerification
    initialize = check.__init__

    @wraps(initialize)
    def initialize_for_our_models(self: Any, model: Any) -> None:
        initialize(self, model)
        if is_ours(model):
            self.normalization_layers = tuple(set(check.normalization_layers) - {module.nn.LayerNorm})

    check.__init__ = initialize_for_our_models


def spelt_out(config: JsonObject) -> JsonObject:
    """Returns the training `config` with its source's model in place of `from_archive`, if that is ours.

    Any other keys beside `archive_file` change the source's. The source still gives the first weights.
    """
    from allennlp.common.file_utils import cached_path
    from allennlp.models import Model

    given = config.get("model")
    if not isinstance(given, dict) or given.get("type") != "from_archive" or "archive_file" not in given:
        return config
    archive = given["archive_file"]
    if is_foreign(local := Path(cached_path(archive))):
        return config
    with located(archive), extracted_archive(local) as folder:
        source = checked_config(Path(folder), archive)
    settings = _as_object(source["model"])
    model = Model.resolve_class_name(settings["type"])[0]
    if not is_ours(model):
        return config
    for key in model.pretrained_keys:
        # The result has every weight.
        (settings.get(key) or {}).pop("bundled", None)
    kept = {key: value for key, value in settings.items() if key not in STARTING_KEYS}
    changes = {key: value for key, value in given.items() if key not in ("type", "archive_file")}
    settings = _merged(kept, changes) | {SOURCE_KEY: str(archive)}
    # What a reader and its model both take, such as a story's attributes, must agree.
    shared = (_as_object(source["dataset_reader"]).keys() & settings.keys()) - {"type"}
    readers = (key for key in ("dataset_reader", "validation_dataset_reader") if config.get(key))
    inherited = {key: settings[key] for key in shared}
    return config | {key: inherited | _as_object(config[key]) for key in readers} | {"model": settings}


def _as_object(part: JsonObject | str) -> JsonObject:
    return {"type": part} if isinstance(part, str) else part


def _merged(old: Any, new: Any) -> Any:
    """A part of another type starts afresh, since it has other keys."""
    if not (isinstance(old, dict) and isinstance(new, dict)) or new.get("type") not in (
        None,
        old.get("type"),
    ):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}
