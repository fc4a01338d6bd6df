"""Loads a transformer, and its question-answering span head if it has one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import load_archive
from huggingface_hub import try_to_load_from_cache
from huggingface_hub.utils import are_progress_bars_disabled, enable_progress_bars
from transformers import AutoConfig, AutoModel, AutoModelForQuestionAnswering
from transformers.models.auto import modeling_auto
from transformers.utils import SAFE_WEIGHTS_NAME
from transformers.utils import logging as transformers_logging

from cgli_allennlp.modules.checkpoint_errors import explained_failures

# Unless it is told, transformers offers to run the code that comes with a model.
LOADING: dict[str, Any] = {"dtype": torch.float32, "trust_remote_code": False}


class SpanHead(NamedTuple):
    """Scores each word piece as the start and as the end of an answer."""

    # What comes before the last layer, which is nothing in BERT and a dense layer in ModernBERT.
    transform: torch.nn.Sequential
    output: torch.nn.Linear


class Checkpoint(NamedTuple):
    network: Any
    span_head: SpanHead | None
    tokenizer_name: str


def load_config(name: str, revision: str | None, bundled: bool = False) -> Any:
    """Returns the config of the model `name` at `revision`. `bundled` changes the advice on a failure."""
    with explained_failures(name, revision, bundled):
        return AutoConfig.from_pretrained(name, revision=revision, trust_remote_code=False)


def from_pretrained(auto_class: Any, name: str, revision: str | None, config: Any) -> Any:
    """Loads the weights of a commit, and asks the hub nothing if they are in its cache."""
    is_cached = (
        revision
        and not Path(name).exists()
        and isinstance(try_to_load_from_cache(name, SAFE_WEIGHTS_NAME, revision=revision), str)
    )
    # The search for an adapter has arguments of its own.
    source = {"local_files_only": bool(is_cached)}
    return auto_class.from_pretrained(
        name, config=config, revision=revision, adapter_kwargs=dict(source), **source, **LOADING
    )


def load_checkpoint(name: str, revision: str | None, load_weights: bool, bundled: bool = False) -> Checkpoint:
    if Path(name).is_file():
        return _from_qa_archive(name)
    config = load_config(name, revision, bundled)
    _check_is_encoder(name, config)
    answers_questions = any(kind.endswith("ForQuestionAnswering") for kind in config.architectures or ())
    auto_class = AutoModelForQuestionAnswering if answers_questions else AutoModel
    if load_weights:
        with explained_failures(name, revision, bundled):
            model = from_pretrained(auto_class, name, revision, config)
    else:
        model = auto_class.from_config(config, **LOADING)
    if not answers_questions:
        return Checkpoint(model, None, name)
    *transform, output = (
        part for part in model.children() if part is not model.base_model and _has_weights(part)
    )
    return Checkpoint(model.base_model, SpanHead(torch.nn.Sequential(*transform), output), name)


def _check_is_encoder(name: str, config: Any) -> None:
    is_causal = _is_causal(config)
    if is_causal or config.is_encoder_decoder or getattr(config, "max_position_embeddings", -1) < 1:
        reading = " that reads only from left to right" if is_causal else ""
        raise ConfigurationError(
            f'"{name}" is a "{config.model_type}" model{reading}, and this needs an encoder of text. '
            "Set model.transformer.name to one such as BERT, RoBERTa, DeBERTa or ModernBERT."
        )


def _is_causal(config: Any) -> bool:
    """Its first position, from which a state is read, sees none of the text."""
    # BERT and its kin have both kinds of head, and are causal only where their config says so.
    return bool(getattr(config, "is_decoder", False)) or (
        config.model_type in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        and config.model_type not in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
    )


def _has_weights(module: torch.nn.Module) -> bool:
    return next(module.parameters(), None) is not None


def _from_qa_archive(path: str) -> Checkpoint:
    archive = load_archive(path)
    settings = archive.config["model"]
    if settings["type"] != "transformer_qa":
        raise ConfigurationError(f'{path} holds a "{settings["type"]}" model. Use a transformer_qa archive.')
    embedder = archive.model._text_field_embedder.token_embedder_tokens
    # The default is transformer_qa's own.
    tokenizer_name = settings.get("transformer_model_name", "bert-base-cased")
    span_head = SpanHead(torch.nn.Sequential(), archive.model._linear_layer)
    return Checkpoint(embedder.transformer_model, span_head, tokenizer_name)


@contextmanager
def quiet_loading() -> Iterator[None]:
    """Downloads keep their progress bars. Reports on unused heads would only worry a reader."""
    verbosity, had_bars = transformers_logging.get_verbosity(), transformers_logging.is_progress_bar_enabled()
    had_download_bars = not are_progress_bars_disabled()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    if had_download_bars:
        enable_progress_bars()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        if had_bars:
            transformers_logging.enable_progress_bar()
