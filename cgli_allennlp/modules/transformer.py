"""A pretrained encoder with its tokenizer: the one place where a config names either."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

import torch
from allennlp.common import FromParams
from allennlp.data.tokenizers import PretrainedTransformerTokenizer

from cgli_allennlp.modules.checkpoints import load_checkpoint
from cgli_allennlp.modules.pretrained_network import Pretrained
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.spelling import standard, standard_with_origins


class Pieces(NamedTuple):
    """A passage's word pieces, and the characters that each covers."""

    ids: list[int]
    spans: list[Span]


class Pair(NamedTuple):
    """Two sequences of pieces, with the special tokens around and between them."""

    ids: list[int]
    type_ids: list[int]
    second_start: int


class Transformer(Pretrained, FromParams):
    """
    # Parameters

    name : A Hugging Face model's name or folder, or an archive of allennlp-models' `transformer_qa`.
    revision : The model's commit on the hub.
    load_weights : If false, the weights start at random.
    tokenizer_name : If the tokenizer is somewhere else.
    bundled : Set by `cgli bundle`, whose archives leave out the weights that equal the named model's.
    bfloat16 : Multiplies in bfloat16 on a CPU that can, which is about twice as fast. The weights stay whole.
    """

    def __init__(
        self,
        name: str,
        revision: str | None = None,
        load_weights: bool = True,
        tokenizer_name: str | None = None,
        bundled: bool = False,
        bfloat16: bool = False,
    ) -> None:
        super().__init__()
        self.uses_bfloat16 = bfloat16
        checkpoint = load_checkpoint(name, revision, load_weights, bundled)
        self.network = checkpoint.network
        # Nothing reads the pooler, and distributed training refuses unused weights.
        if hasattr(self.network, "pooler"):
            self.network.pooler = None
        # Only the values, so that the head is not saved or trained as a part of this module.
        self.span_head_weights = None if checkpoint.span_head is None else checkpoint.span_head.state_dict()
        self._tokenizer = PretrainedTransformerTokenizer(
            tokenizer_name or checkpoint.tokenizer_name,
            tokenizer_kwargs={"revision": None if tokenizer_name else revision, "trust_remote_code": False},
        )
        self.tokenizer = self._tokenizer.tokenizer
        if bundled:
            self.accept_bundles()

    @property
    def hidden_size(self) -> int:
        return int(self.network.config.hidden_size)

    @property
    def max_pair_pieces(self) -> int:
        """How many pieces fit in a pair, besides the special tokens."""
        positions = self.network.config.max_position_embeddings
        # RoBERTa numbers positions from just after its padding index.
        padding_index = getattr(getattr(self.network, "embeddings", None), "padding_idx", None)
        usable = positions if padding_index is None else positions - padding_index - 1
        return int(usable - self._tokenizer.num_special_tokens_for_pair())

    def precision(self) -> AbstractContextManager:
        """Returns the context in which to run the network's layers."""
        if self.uses_bfloat16 and self.device.type == "cpu" and _cpu_has_bfloat16():
            return torch.autocast("cpu", torch.bfloat16)
        return nullcontext()

    def piece_ids(self, text: str) -> list[int]:
        return list(self._tokenize([standard(text)])["input_ids"][0])

    def split(self, passage: Passage) -> Pieces:
        indices, texts = zip(*passage.segments(), strict=True)
        spelt, origins = zip(*map(standard_with_origins, texts), strict=True)
        # The space gives each first word the pieces that it has in running text.
        encoded = self._tokenize([" " + text for text in spelt])
        spans = [
            Span(index, *_own_range(max(start - 1, 0), max(end - 1, 0), ranges))
            for index, ranges, offsets in zip(indices, origins, encoded["offset_mapping"], strict=True)
            for start, end in offsets
        ]
        return Pieces([piece for ids in encoded["input_ids"] for piece in ids], spans)

    def pair(self, first: Sequence[int], second: Sequence[int]) -> Pair:
        template = self._tokenizer

        def special(tokens: list) -> list[tuple[int, int]]:
            return [(token.text_id, token.type_id) for token in tokens]

        head = special(template.sequence_pair_start_tokens)
        head += [(piece, template.sequence_pair_first_token_type_id) for piece in first]
        head += special(template.sequence_pair_mid_tokens)
        tail = [(piece, template.sequence_pair_second_token_type_id) for piece in second]
        ids, type_ids = zip(*head, *tail, *special(template.sequence_pair_end_tokens), strict=True)
        return Pair(list(ids), list(type_ids), len(head))

    def type_arguments(self, type_ids: torch.Tensor) -> dict[str, torch.Tensor]:
        """BERT tells the two sequences of a pair apart by type. RoBERTa and DistilBERT have no types."""
        return {"token_type_ids": type_ids} if getattr(self.network.config, "type_vocab_size", 0) > 1 else {}

    def base_weights(self, name: str, revision: str | None, load_weights: bool) -> dict[str, torch.Tensor]:
        return dict(load_checkpoint(name, revision, load_weights).network.state_dict())

    def _tokenize(self, texts: list[str]) -> dict:
        # "[SEP]" in a user's sentence is text.
        return dict(
            self.tokenizer(
                texts,
                add_special_tokens=False,
                return_offsets_mapping=True,
                split_special_tokens=True,
                verbose=False,
            )
        )


def _cpu_has_bfloat16() -> bool:
    """Other CPUs emulate it, which is slower than full precision."""
    return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())


def _own_range(start: int, end: int, origins: list[tuple[int, int]]) -> tuple[int, int]:
    """From offsets in the standard spelling to the writer's."""
    own_end = origins[end - 1][1] if end else 0
    return origins[start][0] if start < end else own_end, own_end
