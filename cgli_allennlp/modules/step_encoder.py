"""The part of a model that reads the text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import sanitize
from more_itertools import constrained_batches
from torch import Tensor

from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import Span

# Bounds memory: the transformer's states for this many characters take about 200 MB.
_MAX_CHARACTERS_HELD = 250_000


@dataclass(frozen=True)
class StepEncoding:
    """Holds vectors for each entity before the first of n sentences and after each, in n + 1 states.

    # Parameters

    states : Shape (entities, states, state_dim). The model predicts actions from these.
    pieces : Shape (entities, states, 1 + pieces, piece_dim). Position 0 stands for "no span", like [CLS].
    visible : Shape (states, 1 + pieces). The positions that each state may choose as a location.
    spans : The characters of each piece.
    sentences : Shape (n, state_dim). Each sentence apart from any entity, if the encoder has that.
    """

    states: Tensor
    pieces: Tensor
    visible: Tensor
    spans: list[Span]
    sentences: Tensor | None = None

    def to_json(self) -> dict[str, Any]:
        """Returns the members as lists, for `capture_model_internals`."""
        return {name: sanitize(value) for name, value in vars(self).items() if value is not None}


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
        # Every encoding passes through it, also those of a batch, so that a hook on it sees them all.
        self.encodings = torch.nn.Identity()

    @property
    def state_dim(self) -> int:
        """Returns the width of a state's vector in an encoding."""
        return self.transformer.hidden_size

    @property
    def piece_dim(self) -> int:
        """Returns the width of a word piece's vector in an encoding."""
        return self.transformer.hidden_size

    def as_read(self, passage: Passage) -> Passage:
        """Returns `passage` as this encoder reads it. Each character keeps its offset."""
        spelt = _lower if self.lowercase else str
        return Passage(
            tuple(map(spelt, passage.sentences)),
            tuple(map(spelt, passage.entities)),
            spelt(passage.prompt) if self.reads_prompt else "",
        )

    def capacity(self, passage: Passage) -> int:
        """Returns how many pieces of the prompt and sentences of `passage` fit in one window."""
        return self.transformer.max_pair_pieces

    def forward(self, passage: Passage) -> StepEncoding:
        """Encodes one passage that fits in the transformer."""
        raise NotImplementedError

    def encode_batch(self, passages: Sequence[Passage]) -> Iterator[StepEncoding]:
        """Yields the encodings of `passages`, in order. Override this to let them share transformer calls."""
        return map(self, passages)

    def encode(self, passages: Sequence[Passage]) -> Iterator[StepEncoding]:
        """Yields the encodings of `passages`, once their shapes are checked. Models call this."""
        encodings = iter(self.encode_batch(passages))
        for passage in passages:
            encoding = next(encodings, None)
            self._check(encoding, passage)
            yield self.encodings(encoding)

    def _check(self, encoding: object, passage: Passage) -> None:
        name, entities, steps = type(self).__name__, len(passage.entities), len(passage.sentences)
        if not isinstance(encoding, StepEncoding):
            raise ConfigurationError(
                f"{name} gave a {type(encoding).__name__}. Return one StepEncoding for each passage."
            )
        shapes: dict[str, tuple[str, list[tuple[int, ...]]]] = {
            "states": ("entities, sentences + 1, state_dim", [(entities, steps + 1, self.state_dim)])
        }
        if encoding.sentences is not None:
            shapes["sentences"] = ("sentences, state_dim", [(steps, self.state_dim)])
        if self.needs_initial_state:
            sizes = (steps + 1, 1 + len(encoding.spans))
            shapes["pieces"] = (
                "entities, sentences + 1, 1 + spans, piece_dim",
                [(entities, *sizes, self.piece_dim)],
            )
            shapes["visible"] = ("sentences + 1, 1 + spans", [sizes])
        else:
            shapes["states"][1].append((entities, steps, self.state_dim))
        for member, (meaning, accepted) in shapes.items():
            value = getattr(encoding, member)
            found = tuple(value.shape) if isinstance(value, Tensor) else type(value).__name__
            if found not in accepted:
                raise ConfigurationError(
                    f"{name} gave `{member}` as {found}. Return a tensor of shape ({meaning}), which is "
                    f"{accepted[0]} for {entities} entities and {steps} sentences."
                )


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
