"""A causal language model with its tokenizer."""

import logging
import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import torch
from allennlp.common import FromParams
from torch import Tensor
from transformers import AutoModelForCausalLM

from cgli_allennlp.implicit.continuations import Continuations, Path, SeparateTexts, SharedPrefix
from cgli_allennlp.implicit.key_value_cache import cache_argument
from cgli_allennlp.implicit.types import Cloze
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.modules.pretrained_network import PretrainedNetwork

logger = logging.getLogger(__name__)

# The window keeps this share for the reference and what follows it.
_CONTINUATION_SHARE = 4
_WORD = re.compile(r"[^\W_]+")
# Stops and commas are left out: they nearly always end a word, and would crowd the beam.
JOINER = "[-'\u2019/]"
_JOINING = re.compile(rf"{JOINER}([^\W_]*)")


class WordPieces(NamedTuple):
    """Masks over the vocabulary. GPT-2 marks the piece that starts a word, and GPT the one that ends it."""

    marked: Tensor
    # Letters or digits without the mark.
    inner: Tensor
    marks_ends: bool
    # A hyphen, an apostrophe or a slash that may go on from a word: alone, or with an ending, as in "'s".
    joiners: Tensor
    endings: Tensor


class LanguageModel(PretrainedNetwork, FromParams):
    """Scores texts from left to right.

    # Parameters

    name, revision, load_weights, tokenizer_name, bundled : These are as for `Transformer`.
    context_pieces : How much of the title and the context it reads. By default that is 3/4 of its window.
    share_context : Encodes the context once for all candidates, where the model has a key-value cache.
    """

    def __init__(
        self,
        name: str,
        revision: str | None = None,
        load_weights: bool = True,
        tokenizer_name: str | None = None,
        bundled: bool = False,
        context_pieces: int | None = None,
        share_context: bool = True,
    ) -> None:
        super().__init__(AutoModelForCausalLM, name, revision, load_weights, tokenizer_name, bundled)
        window = self.network.config.max_position_embeddings
        self.continuation_pieces = window // _CONTINUATION_SHARE
        self._room = window - self.continuation_pieces - 1
        self._context_pieces = min(context_pieces or self._room, self._room)
        has_cache = cache_argument(self.network.base_model) is not None
        self._continuations = SharedPrefix if share_context and has_cache else SeparateTexts

    def prefix(self, cloze: Cloze, with_context: bool = True) -> list[int]:
        """The title, and as much of the text before the gap as fits, nearest first."""
        title = (
            self.encode(cloze.title + "\n")[: self._context_pieces // 2]
            if cloze.title and with_context
            else []
        )
        text = self.encode(" ".join(f"{cloze.context * with_context} {cloze.left}".split()))
        room = self._context_pieces - len(title)
        if len(text) > room and self._context_pieces == self._room:
            logger.warning(
                "A context has %d word pieces. The language model reads its last %d.", len(text), room
            )
        special = self.tokenizer.bos_token_id, self.tokenizer.eos_token_id, self.tokenizer.unk_token_id
        return [next(piece for piece in special if piece is not None), *title, *text[-room:]]

    def after(self, prefix: Sequence[int]) -> Continuations:
        return self._continuations(self.network, prefix)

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
        return WordPieces(marked, inner, marks_ends, joiners, endings)
