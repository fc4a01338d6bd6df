"""A pretrained encoder with its tokenizer: the one place where a config names either."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from allennlp.data.tokenizers import PretrainedTransformerTokenizer

from cgli_allennlp.modules.base_models import Revision, find_base_model
from cgli_allennlp.modules.batching import BatchFunction, cpu_precision, in_batches
from cgli_allennlp.modules.checkpoint_errors import explained_failures
from cgli_allennlp.modules.checkpoints import SpanHead, load_checkpoint
from cgli_allennlp.modules.pretrained_network import Pretrained
from cgli_allennlp.modules.quantization import HAS_INT8, Int8Layers
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.spelling import standard, standard_with_origins

# A CPU gains nothing from batches that outgrow its caches, and a GPU needs large ones to be busy.
_CPU_BATCH_PIECES, _GPU_BATCH_PIECES = 1536, 16384
_BUCKET_PIECES = 8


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
    """Holds a pretrained encoder and its tokenizer, and runs it in batches.

    # Parameters

    name : A Hugging Face model's name or folder, or an archive of allennlp-models' `transformer_qa`.
    revision : The model's commit on the hub, or commits by name, of which only that of `name` is used.
    load_weights : If false, the weights start at random.
    tokenizer_name : If the tokenizer is somewhere else.
    bundled : Set by `cgli bundle`, whose archives leave out the weights that equal the named model's.
    bfloat16 : Multiplies in bfloat16 on a CPU that can, which is about twice as fast. The weights stay whole.
    int8 : Predicts in 8-bit integers on an x86 CPU, which is faster still and may change a few answers.
    batch_pieces : The most word pieces, padding included, in one call. By default it depends on the device.
    dropout : Replaces the network's own dropout rates. With 0, training on a CPU is a quarter faster.
    gradient_checkpointing : Computes each layer again in the backward pass, to train in less memory.
    tokenizer_kwargs : Further arguments of the Hugging Face tokenizer, such as `do_lower_case`.
    """

    def __init__(
        self,
        name: str,
        revision: Revision = None,
        load_weights: bool = True,
        tokenizer_name: str | None = None,
        bundled: bool = False,
        bfloat16: bool = False,
        batch_pieces: int | None = None,
        dropout: float | None = None,
        gradient_checkpointing: bool = False,
        tokenizer_kwargs: dict[str, Any] | None = None,
        int8: bool = False,
    ) -> None:
        super().__init__()
        if batch_pieces is not None and batch_pieces < 1:
            raise ConfigurationError("batch_pieces must be at least 1, or null for the device's default.")
        self.uses_bfloat16, self.batch_pieces = bfloat16, batch_pieces
        self.uses_int8, self._int8 = int8, Int8Layers()
        self.register_load_state_dict_pre_hook(Transformer._forget_int8)
        base = find_base_model(name, revision, load_weights, bundled)
        self.origin, revision = base.origin(), base.commit
        checkpoint = load_checkpoint(name, revision, load_weights, bundled)
        self.network = checkpoint.network
        # Nothing reads the pooler, and distributed training refuses unused weights.
        if hasattr(self.network, "pooler"):
            self.network.pooler = None
        if dropout is not None:
            self.set_dropout(dropout)
        if gradient_checkpointing:
            _checkpoint_layers(self.network)
        # In a tuple, so that the head is not saved or trained as a part of this module.
        self._span_head = (checkpoint.span_head,)
        source, commit = (tokenizer_name, None) if tokenizer_name else (checkpoint.tokenizer_name, revision)
        with explained_failures(source, commit, bundled):
            self._tokenizer = PretrainedTransformerTokenizer(
                source,
                tokenizer_kwargs={**(tokenizer_kwargs or {}), "revision": commit, "trust_remote_code": False},
            )
        self.tokenizer = self._tokenizer.tokenizer
        if bundled:
            self.accept_bundles(name, revision)

    @property
    def span_head(self) -> SpanHead | None:
        """Returns the head that the checkpoint has for question answering, if any."""
        return self._span_head[0]

    @property
    def embedding_size(self) -> int:
        """Returns the width of a word piece's embedding, which may be less than `hidden_size`."""
        return int(self.network.get_input_embeddings().embedding_dim)

    @property
    def hidden_size(self) -> int:
        """Returns the width of the network's output."""
        return int(self.network.config.hidden_size)

    @property
    def max_pair_pieces(self) -> int:
        """Returns how many pieces fit in a pair, besides the special tokens."""
        positions = self.network.config.max_position_embeddings
        # RoBERTa numbers positions from just after its padding index.
        padding_index = getattr(getattr(self.network, "embeddings", None), "padding_idx", None)
        usable = positions if padding_index is None else positions - padding_index - 1
        return int(usable - self._tokenizer.num_special_tokens_for_pair())

    def set_dropout(self, rate: float) -> None:
        """Gives every dropout layer of the network this rate."""
        for module in self.network.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = rate

    def in_batches(self, function: BatchFunction, sequences: Sequence[torch.Tensor]) -> list[torch.Tensor]:
        """Calls `function(padded, mask)` on `sequences` of like length, and returns the output of each."""
        device = self.device
        budget = self.batch_pieces or (_CPU_BATCH_PIECES if device.type == "cpu" else _GPU_BATCH_PIECES)
        is_predicting = not (self.training or torch.is_grad_enabled())
        is_int8 = self.uses_int8 and HAS_INT8 and is_predicting and device.type == "cpu"
        with self._int8.standing_in(self.network) if is_int8 else cpu_precision(device, self.uses_bfloat16):
            # Padding changes how sums are rounded, and in few bits that is enough to change an answer.
            is_coarse = is_int8 or (torch.is_autocast_enabled("cpu") and not self.training)
            lengths = [self._bucket(len(sequence)) for sequence in sequences] if is_coarse else None
            return in_batches(function, sequences, budget, device, lengths)

    def train(self, mode: bool = True) -> "Transformer":
        if mode:
            self._forget_int8()
        return super().train(mode)

    def piece_ids(self, text: str) -> list[int]:
        """Returns the ids of the word pieces of `text`, with no special tokens."""
        return list(self._tokenize([standard(text)])["input_ids"][0])

    def name_embeddings(self, names: Sequence[str]) -> torch.Tensor:
        """Returns the mean of each name's word piece embeddings. Shape: (names, embedding)"""
        table = self.network.get_input_embeddings().weight
        # A name of invisible characters may have no pieces.
        return torch.stack([table[self.piece_ids(" " + name.strip()) or [0]].mean(0) for name in names])

    def split(self, passage: Passage) -> Pieces:
        """Returns the word pieces of the prompt and sentences of `passage`, with the characters of each."""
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
        """Joins the piece ids `first` and `second` into one input, with the special tokens."""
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
        """Returns `type_ids` as keyword arguments for the network, or none if it has no token types."""
        return {"token_type_ids": type_ids} if getattr(self.network.config, "type_vocab_size", 0) > 1 else {}

    def base_weights(self, name: str, revision: str | None, load_weights: bool) -> dict[str, torch.Tensor]:
        return dict(load_checkpoint(name, revision, load_weights).network.state_dict())

    def _forget_int8(self, *_: object) -> None:
        self._int8 = Int8Layers()

    def _bucket(self, length: int) -> int:
        longest = self.max_pair_pieces + self._tokenizer.num_special_tokens_for_pair()
        return min(length + -length % _BUCKET_PIECES, longest)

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


def _checkpoint_layers(network: Any) -> None:
    if not network.supports_gradient_checkpointing:
        raise ConfigurationError(f'A "{network.config.model_type}" model has no gradient_checkpointing.')
    network.gradient_checkpointing_enable({"use_reentrant": False})
    # Only the reentrant kind needs this, and it would take gradients through frozen layers.
    network.disable_input_require_grads()
    for module in network.modules():
        if hasattr(module, "pos_ebd_size"):
            module.register_forward_pre_hook(_fit_distances, with_kwargs=True)


def _fit_distances(attention: Any, _: Any, given: dict[str, Any]) -> None:
    """Our encoders give DeBERTa only the distances that occur, and the backward pass must use as many."""
    if given.get("rel_embeddings") is not None:
        attention.pos_ebd_size = len(given["rel_embeddings"]) // 2


def _own_range(start: int, end: int, origins: list[tuple[int, int]]) -> tuple[int, int]:
    """From offsets in the standard spelling to the writer's."""
    own_end = origins[end - 1][1] if end else 0
    return origins[start][0] if start < end else own_end, own_end
