"""A causal language model with its tokenizer."""

import logging
import re
from copy import deepcopy
from functools import cached_property
from typing import Any, NamedTuple

import torch
from allennlp.common import FromParams
from torch import Tensor
from transformers import AutoModelForCausalLM
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from cgli_allennlp.implicit.network.continuations import Path, PathReader, SeparateTexts, SharedPrefix
from cgli_allennlp.implicit.network.key_value_cache import can_use_cache
from cgli_allennlp.implicit.types import Cloze
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.modules.base_models import Revision
from cgli_allennlp.modules.batching import cpu_precision
from cgli_allennlp.modules.pretrained_network import PretrainedNetwork
from cgli_allennlp.text.spelling import standard

logger = logging.getLogger(__name__)

# The window keeps this share for the reference and what follows it.
_CONTINUATION_SHARE = 4
_LINEAR = (torch.nn.Linear, Conv1D)
_WORD = re.compile(r"[^\W_]+")
# Stops and commas are left out: they nearly always end a word, and would crowd the beam.
JOINER = "[-'\u2019/]"
_JOINING = re.compile(rf"{JOINER}([^\W_]*)")
_CLITIC = re.compile(r"(?<=[^\W_])(n't|'(?:s|re|ll|ve|d|m))\b", re.IGNORECASE)
# GPT's vocabulary has no curly quotes or dashes.
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")


class WordPieces(NamedTuple):
    """Masks over the vocabulary. GPT-2 marks the piece that starts a word, and GPT the one that ends it."""

    marked: Tensor
    # Letters or digits without the mark.
    inner: Tensor
    marks_ends: bool
    # A hyphen, an apostrophe or a slash that may go on from a word: alone, or with an ending, as in "'s".
    joiners: Tensor
    endings: Tensor
    # Whether each piece is in `marked`, `inner` and `joiners`, for looking up one at a time.
    kinds: list[list[bool]]


class LanguageModel(PretrainedNetwork, FromParams):
    """Scores texts from left to right.

    # Parameters

    name, revision, load_weights, tokenizer_name, bundled : As for the transformer.
    context_pieces : How much of the title and the context it reads. By default that is 3/4 of its window.
    share_context : Encodes the context once for all candidates, where the model has a key-value cache.
    bfloat16 : Runs the layers in bfloat16 on a CPU that can, which is about twice as fast.
    batch_pieces : The most word pieces in one batch, with its padding.
    """

    def __init__(
        self,
        name: str,
        revision: Revision = None,
        load_weights: bool = True,
        tokenizer_name: str | None = None,
        bundled: bool = False,
        context_pieces: int | None = None,
        share_context: bool = True,
        bfloat16: bool = False,
        batch_pieces: int = 2048,
    ) -> None:
        super().__init__(AutoModelForCausalLM, name, revision, load_weights, tokenizer_name, bundled)
        for module in list(self.network.modules()):
            # The same function in one operation, where GPT and GPT-2 take eight.
            if isinstance(getattr(module, "act", None), NewGELUActivation):
                module.act = torch.nn.GELU("tanh")
        window = self.network.config.max_position_embeddings
        self.continuation_pieces = window // _CONTINUATION_SHARE
        self._room = window - self.continuation_pieces - 1
        self._context_pieces = min(context_pieces or self._room, self._room)
        self._shares_context = share_context and can_use_cache(self.network.base_model)
        self.uses_bfloat16, self.batch_pieces = bfloat16, batch_pieces

    @property
    def reader(self) -> PathReader:
        """Returns what scores continuations with this model, on the device that it is on now."""
        kind = SharedPrefix if self._shares_context else SeparateTexts
        with cpu_precision(self.device, self.uses_bfloat16):
            is_rounded = self.uses_bfloat16 and torch.is_autocast_enabled("cpu")
        is_fixed = not any(weight.requires_grad for weight in self.parameters())
        body = self._rounded_body if is_rounded and is_fixed else self.network.base_model
        return kind(body, self.network.get_output_embeddings(), self.batch_pieces, self.uses_bfloat16)

    @cached_property
    def _rounded_body(self) -> Any:
        """A copy with its matrices in bfloat16. Autocast would round them anew in every pass."""
        body = self.network.base_model
        weights = {
            id(weight): torch.nn.Parameter(weight.bfloat16(), False)
            if isinstance(module, _LINEAR)
            else weight
            for module in body.modules()
            for weight in module.parameters(recurse=False)
        }
        return deepcopy(body, weights).eval()

    def encode(self, text: str) -> list[int]:
        """GPT learnt "baby 's" and "do n't", but its tokenizer on the hub writes "baby ' s" and "don ' t"."""
        if self.network.config.model_type != "openai-gpt":
            return super().encode(text)
        pieces: list[int] = []
        for index, part in enumerate(_CLITIC.split(standard(text).translate(_PLAIN_MARKS))):
            clitic = (
                self.tokenizer.backend_tokenizer.token_to_id(f"{part.lower()}</w>") if index % 2 else None
            )
            pieces += super().encode(part) if clitic is None else [clitic]
        return pieces

    def prefix(self, cloze: Cloze, with_context: bool = True) -> list[int]:
        """The title, and as much of the text before the gap as fits, nearest first."""
        title, text = self._before_gap(cloze, with_context)
        room = self._context_pieces - len(title)
        if len(text) > room and self._context_pieces == self._room:
            logger.warning(
                "A context has %d word pieces. The language model reads its last %d.", len(text), room
            )
        special = self.tokenizer.bos_token_id, self.tokenizer.eos_token_id, self.tokenizer.unk_token_id
        return [next(piece for piece in special if piece is not None), *title, *text[-room:]]

    def prefix_length(self, cloze: Cloze) -> int:
        """Says how long `prefix` would be, without its warning."""
        return 1 + min(sum(map(len, self._before_gap(cloze, True))), self._context_pieces)

    def _before_gap(self, cloze: Cloze, with_context: bool) -> tuple[list[int], list[int]]:
        title = self.encode(cloze.title + "\n") if cloze.title and with_context else []
        text = self.encode(" ".join(f"{cloze.context * with_context} {cloze.left}".split()))
        return title[: self._context_pieces // 2], text

    def reference_path(self, reference: str) -> Path:
        path = tuple(self.encode(" " + " ".join(reference.split())))
        if not 0 < len(path) <= self.continuation_pieces // 2:
            raise InputError(
                f'the candidate "{reference[:40]}" has {len(path)} word pieces. Give a few words.'
            )
        return path

    def rest_path(self, text: str) -> Path:
        """What follows the gap, as far as the window allows."""
        path, room = self.encode(re.sub(r"\s+", " ", text).rstrip()), self.continuation_pieces // 2
        return tuple(path[:room])

    def text_of(self, path: Path) -> str:
        return str(self.tokenizer.decode(path)).strip()

    @cached_property
    def word_pieces(self) -> WordPieces:
        size = self.network.config.vocab_size
        names = self.tokenizer.convert_ids_to_tokens(list(range(min(size, len(self.tokenizer)))))
        marks_ends = any(name.endswith("</w>") for name in names)
        marked, inner, joiners, endings = torch.zeros(4, size, dtype=torch.bool)
        texts = self.tokenizer.batch_decode([[piece] for piece in range(len(names))])
        for piece, (name, text) in enumerate(zip(names, texts, strict=True)):
            is_marked = name.endswith("</w>") if marks_ends else name.startswith(("\u0120", "\u2581"))
            if _WORD.fullmatch(text.strip()):
                (marked if is_marked else inner)[piece] = True
            # GPT takes punctuation for a word of its own, and so marks it.
            elif is_marked == marks_ends and (joining := _JOINING.fullmatch(text.strip())):
                (endings if joining[1] else joiners)[piece] = True
        kinds = torch.stack([marked, inner, joiners], 1).tolist()
        return WordPieces(marked, inner, marks_ends, joiners, endings, kinds)
