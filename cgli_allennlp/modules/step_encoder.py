"""The part of a model that reads the text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from allennlp.common import Registrable
from more_itertools import constrained_batches
from torch import Tensor

from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import Span

# Bounds memory: the transformer's states for this many characters take about 200 MB.
_MAX_CHARACTERS_HELD = 250_000


@dataclass(frozen=True)
class StepEncoding:
    """Each entity before the first of n sentences and after each: n + 1 states."""

    # Shape: (entities, states, state_dim)
    states: Tensor
    # Shape: (entities, states, 1 + pieces, piece_dim). Position 0 stands for "no span", like [CLS].
    pieces: Tensor
    # Shape: (states, 1 + pieces). The positions that each state may choose.
    visible: Tensor
    # The characters of each piece.
    spans: list[Span]
    # Shape: (n, state_dim). Each sentence apart from any entity, if the encoder has that.
    sentences: Tensor | None = None


class StepEncoder(torch.nn.Module, Registrable):
    """Encodes one passage. The model cuts a long one into windows that fit, and passes `transformer`."""

    default_implementation = "timestep_views"

    # If false, the model leaves the prompt out of the passage.
    reads_prompt = False
    # If true, the model puts the passage in lower case.
    lowercase = False
    # A model that reads only the last n states sets this to false, and the encoder may then skip the first.
    needs_initial_state = True

    def __init__(self, transformer: Transformer) -> None:
        super().__init__()
        self.transformer = transformer

    @property
    def state_dim(self) -> int:
        return self.transformer.hidden_size

    @property
    def piece_dim(self) -> int:
        return self.transformer.hidden_size

    def as_read(self, passage: Passage) -> Passage:
        """Returns the text that this encoder reads. Each character keeps its offset."""
        spelt = _lower if self.lowercase else str
        return Passage(
            tuple(map(spelt, passage.sentences)),
            tuple(map(spelt, passage.entities)),
            spelt(passage.prompt) if self.reads_prompt else "",
        )

    def capacity(self, passage: Passage) -> int:
        """How many pieces of the passage's prompt and sentences fit in one window."""
        return self.transformer.max_pair_pieces

    def forward(self, passage: Passage) -> StepEncoding:
        """Encodes one passage that fits in the transformer."""
        raise NotImplementedError

    def encode_batch(self, passages: Sequence[Passage]) -> Iterator[StepEncoding]:
        """Yields each passage's encoding, in order. Override this to let them share transformer calls."""
        return map(self, passages)


class BatchingStepEncoder(StepEncoder):
    """A step encoder whose passages share their transformer calls."""

    def forward(self, passage: Passage) -> StepEncoding:
        return next(self.encode_batch([passage]))

    def encode_batch(self, passages: Sequence[Passage]) -> Iterator[StepEncoding]:
        def characters(passage: Passage) -> int:
            return self.copies(passage) * sum(map(len, passage.sentences))

        for group in constrained_batches(passages, _MAX_CHARACTERS_HELD, get_len=characters, strict=False):
            yield from self.encode_together(group)

    def copies(self, passage: Passage) -> int:
        """Returns how many times the transformer reads the passage."""
        return 1

    def encode_together(self, passages: Sequence[Passage]) -> Iterator[StepEncoding]:
        """Runs the transformer for all the passages, and then yields their encodings one at a time."""
        raise NotImplementedError


def _lower(text: str) -> str:
    # `str.lower` makes two characters of a dotted capital I, which would shift every later span.
    return "".join(character.lower()[0] for character in text)
