"""Scores spans of the text as answers, with position 0 for "no span" (CGLI, eq. 4-5 and 9)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.word_lists import word_set
from cgli_allennlp.text.words import FUNCTION_WORDS, WORD, porter_stem

MAX_ANSWER_WORDS = 8
ANSWERS_KEPT = 8

# Finite, so that sums of hidden positions have gradients.
_HIDDEN = -1e9
# "A" stays, for "flask A".
_NEVER_LAST = (FUNCTION_WORDS - {"a"}) | word_set(
    "pronouns.things", "pronouns.relative", "determiners.definite", "determiners.distant"
)


class Answer(NamedTuple):
    """Holds one wording, with the probability of all its occurrences and the likeliest of them."""

    key: str
    span: Span | None
    log_probability: float


NO_SPAN = Answer("", None, 0.0)


@dataclass(frozen=True)
class SpanScores:
    """Holds how likely each word piece is to start, and to end, the place of each state."""

    # Shape: (entities, states, 1 + pieces). Log-probabilities.
    starts: Tensor
    ends: Tensor
    # Shape: (states, 1 + pieces)
    visible: Tensor
    pieces: Sequence[Span]

    @classmethod
    def from_logits(cls, logits: Tensor, visible: Tensor, pieces: Sequence[Span]) -> "SpanScores":
        """Normalizes the head's `logits` over the positions that are `visible` to each state."""
        is_hidden = ~visible.to(logits.device, non_blocking=True).unsqueeze(-1)
        # Shape: (entities, states, 1 + pieces, 2)
        scores = logits.float().masked_fill(is_hidden, _HIDDEN).log_softmax(-2)
        return cls(scores[..., 0], scores[..., 1], visible, pieces)

    def loss(self, targets: Sequence[Sequence[Sequence[Span | None]]], all_occurrences: bool) -> Tensor:
        """Returns the summed negative log-likelihood of `targets[entity][state]`: occurrences, best first.

        `None` is "no span", which counts only if no other is in sight. A state with neither adds nothing.
        """
        index, visible = _PieceIndex(self.pieces), self.visible.tolist()
        rows = []
        for entity, states in enumerate(targets):
            for state, occurrences in enumerate(states):
                found = [ends for ends in map(index.positions, occurrences) if ends]
                found = [ends for ends in dict.fromkeys(found) if visible[state][ends[1]]]
                found = [ends for ends in found if ends != (0, 0)] or found
                if found:
                    rows.append(
                        [(entity, state, *ends) for ends in (found if all_occurrences else found[:1])]
                    )
        if not rows:
            # A zero that keeps the head in the graph, as distributed training requires.
            return self.starts[..., 0].sum() * 0
        entities, states_, starts, ends = torch.tensor([item for row in rows for item in row]).T
        scores = self.starts[entities, states_, starts] + self.ends[entities, states_, ends]
        # Shape: (rows, occurrences)
        padded = torch.nn.utils.rnn.pad_sequence(
            list(scores.split([len(row) for row in rows])), True, _HIDDEN
        )
        return -padded.logsumexp(1).sum()

    def answers(self, passage: Passage) -> list[list[list[Answer]]]:
        """Returns, for each entity and state, the likeliest wordings in `passage`, best first."""
        keys, spans, positions = _candidates(passage, _PieceIndex(self.pieces))
        wordings = {key: index for index, key in enumerate(dict.fromkeys(keys))}
        wording_of = torch.tensor([wordings[key] for key in keys])
        starts, ends = torch.tensor(positions).T
        # Shape: (entities, states, candidates). On the CPU, whose sums have a fixed order.
        scores = (self.starts.cpu()[..., starts] + self.ends.cpu()[..., ends]).double().softmax(-1)
        # Shape: (entities, states, wordings)
        totals = scores.new_zeros(*scores.shape[:2], len(wordings)).index_add_(-1, wording_of, scores)
        # Shape: (entities, states, kept)
        best, chosen = totals.topk(min(ANSWERS_KEPT, len(wordings)))
        occurrences = torch.where(chosen.unsqueeze(-1) == wording_of, scores.unsqueeze(-2), -1).argmax(-1)
        return [
            [
                [
                    Answer(keys[at], spans[at], score)
                    for at, score in zip(*state, strict=True)
                    if score > _HIDDEN
                ]
                for state in zip(*entity, strict=True)
            ]
            for entity in zip(occurrences.tolist(), best.log().tolist(), strict=True)
        ]


class _PieceIndex:
    """From characters to positions in the span head's output."""

    def __init__(self, pieces: Sequence[Span]) -> None:
        # A character outside the vocabulary can take several pieces.
        self._positions: dict[tuple[int, int], list[int]] = defaultdict(list)
        for position, piece in enumerate(pieces, 1):
            for character in range(piece.start, piece.end):
                self._positions[piece.sentence, character].append(position)

    def positions(self, span: Span | None) -> tuple[int, int] | None:
        if span is None:
            return 0, 0
        first = self._positions.get((span.sentence, span.start))
        # A tokenizer that strips accents leaves a trailing one uncovered.
        covered = (self._positions.get((span.sentence, at)) for at in range(span.end - 1, span.start - 1, -1))
        last = next(filter(None, covered), None)
        return (first[0], last[-1]) if first and last else None


def _candidates(
    passage: Passage, index: _PieceIndex
) -> tuple[list[str], list[Span | None], list[tuple[int, int]]]:
    """Runs of whole words within one sentence. So no answer is half a word, "-" or "?"."""
    keys, spans, positions = [NO_SPAN.key], list[Span | None]([None]), [(0, 0)]
    for sentence, text in passage.segments():
        words = [
            (word, porter_stem(word.group().lower()), ends)
            for word in WORD.finditer(text)
            if (ends := index.positions(Span(sentence, *word.span())))
        ]
        for first, (first_word, _, (start, _)) in enumerate(words):
            key = ""
            for word, word_stem, (_, end) in words[first : first + MAX_ANSWER_WORDS]:
                key += " " + word_stem
                # "They" and "bottom of" tell a reader nothing.
                if word.group().lower() in _NEVER_LAST:
                    continue
                keys.append(key)
                spans.append(Span(sentence, first_word.start(), word.end()))
                positions.append((start, end))
    return keys, spans, positions
