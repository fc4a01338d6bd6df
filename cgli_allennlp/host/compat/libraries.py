"""Patches for what AllenNLP's libraries have changed since 2022."""

import secrets
import sys
from collections.abc import Iterator
from functools import wraps
from pathlib import Path
from types import ModuleType, SimpleNamespace, UnionType
from typing import Any

from cgli_allennlp.host.registry import patch
from cgli_allennlp.host.stubs import deferred_imports, patched_attribute, patched_module, removed_class


@patch("allennlp.common.push_to_hf")
def hub_classes(module: ModuleType) -> Iterator[None]:
    """Stubs the two classes that huggingface-hub has removed, and that AllenNLP imports."""
    import huggingface_hub

    removed = removed_class("huggingface-hub no longer supports `allennlp push-to-hf`. Use `hf upload`.")
    with (
        patched_attribute(huggingface_hub, "HfFolder", removed),
        patched_attribute(huggingface_hub, "Repository", removed),
    ):
        yield


@patch("allennlp.training.optimizers")
def transformers_adamw(module: ModuleType) -> Iterator[None]:
    """Provides a replacement for `transformers.AdamW`, which has been removed."""
    # Some of its submodules put a new object in sys.modules["transformers"], so load them first.
    import transformers.optimization  # noqa: F401

    from cgli_allennlp.host.compat.adamw import AdamW

    with patched_attribute(sys.modules["transformers"], "AdamW", AdamW):
        yield


@patch(
    "allennlp.data.image_loader",
    "allennlp.modules.vision.grid_embedder",
    "allennlp.modules.vision.region_detector",
)
def optional_torchvision(module: ModuleType) -> Iterator[None]:
    """Puts off importing torchvision until a vision component is used."""
    # transformers looks for torchvision once and remembers, so it must look before the stand-in is there.
    from transformers.utils import is_torchvision_available

    is_torchvision_available()
    with deferred_imports("torchvision", "torchvision.ops", "torchvision.ops.boxes"):
        yield


@patch("allennlp_models.rc.tools.narrativeqa")
def rouge_resources(module: ModuleType) -> Iterator[None]:
    """Gives py-rouge the one function that it uses of `pkg_resources`, which setuptools has removed."""
    # nltk must not see the stand-in for pkg_resources.
    import nltk  # noqa: F401

    def resource_filename(module_name: str, resource: str) -> str:
        return str(Path(str(sys.modules[module_name].__file__)).with_name(resource))

    with patched_module("pkg_resources", SimpleNamespace(resource_filename=resource_filename)):
        yield


@patch("allennlp_models.rc.tools.narrativeqa")
def no_download_at_import(module: ModuleType) -> Iterator[None]:
    """Stops allennlp-models from downloading nltk's data at every start."""
    import nltk

    with patched_attribute(nltk, "download", lambda *_args, **_kwargs: False):
        yield


@patch("allennlp.common.cached_transformers")
def tokenizer_arguments(module: Any) -> Iterator[None]:
    """Drops an argument that tokenizers' constructors now refuse."""
    yield
    get_tokenizer = module.get_tokenizer

    @wraps(get_tokenizer)
    def get_tokenizer_without_flag(model_name: str, **options: Any) -> Any:
        # The constructor used to ignore this. AllenNLP passes it again with every text.
        options.pop("add_special_tokens", None)
        return get_tokenizer(model_name, **options)

    module.get_tokenizer = get_tokenizer_without_flag


@patch("allennlp.data.tokenizers.pretrained_transformer_tokenizer")
def encode_plus(module: ModuleType) -> Iterator[None]:
    """Gives tokenizers back their `encode_plus` method."""
    from transformers import PreTrainedTokenizerBase

    # Calling a tokenizer does what this method did. On the class, it survives pickling to a worker.
    if not hasattr(PreTrainedTokenizerBase, "encode_plus"):
        PreTrainedTokenizerBase.encode_plus = lambda self, *args, **options: self(*args, **options)
    yield


@patch("allennlp.data.token_indexers.pretrained_transformer_indexer")
def segment_special_tokens(module: Any) -> Iterator[None]:
    """Restores the tokenizers' method through which the indexer wraps each segment under `max_length`."""
    yield
    from transformers import PreTrainedTokenizerBase

    def build_inputs_with_special_tokens(tokenizer: Any, ids: list[int]) -> list[int]:
        sample = tokenizer("a", return_special_tokens_mask=True)
        is_special, sample_ids = sample["special_tokens_mask"], sample["input_ids"]
        text_start, text_end = is_special.index(0), len(is_special) - is_special[::-1].index(0)
        return [*sample_ids[:text_start], *ids, *sample_ids[text_end:]]

    # Tokenizers that still have their own method override this one.
    PreTrainedTokenizerBase.build_inputs_with_special_tokens = build_inputs_with_special_tokens


@patch("allennlp.training.learning_rate_schedulers.pytorch_lr_schedulers")
def plateau_verbose(module: Any) -> Iterator[None]:
    """Drops the `verbose` argument, which torch's `ReduceLROnPlateau` now refuses."""
    yield
    import torch

    def reduce_on_plateau(*args: Any, verbose: bool = False, **options: Any) -> Any:
        return torch.optim.lr_scheduler.ReduceLROnPlateau(*args, **options)

    # Only this module's view of torch changes.
    schedulers = {**vars(torch.optim.lr_scheduler), "ReduceLROnPlateau": reduce_on_plateau}
    module.torch = SimpleNamespace(optim=SimpleNamespace(lr_scheduler=SimpleNamespace(**schedulers)))


@patch("allennlp.common.from_params")
def union_syntax(module: Any) -> Iterator[None]:
    """Lets a constructor's parameter be `X | None`, which AllenNLP would pass on as a raw dict."""
    yield
    remove_optional = module.remove_optional

    def remove_optional_of_either_kind(annotation: Any) -> Any:
        return remove_optional(
            module.Union[annotation.__args__] if isinstance(annotation, UnionType) else annotation
        )

    module.remove_optional = remove_optional_of_either_kind


@patch("allennlp.training.callbacks.wandb")
def wandb_run_id(module: Any) -> Iterator[None]:
    """Gives the `wandb` callback its run's id, since `wandb.util.generate_id` has been removed."""
    yield
    on_start = module.WandBCallback.on_start

    @wraps(on_start)
    def start_with_id(self: Any, *args: Any, **kwargs: Any) -> None:
        self._run_id = self._run_id or secrets.token_hex(4)
        on_start(self, *args, **kwargs)

    module.WandBCallback.on_start = start_with_id
