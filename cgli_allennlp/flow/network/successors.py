"""Predicts which later action takes each action's result, from the words of their clauses alone.

The linker decides in reading order. This head looks ahead, so it can keep a result for a better taker.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from cgli_allennlp.flow import names
from cgli_allennlp.flow.network.encoder import Encoding, Words
from cgli_allennlp.flow.network.layers import IMPOSSIBLE, Context, PairScorer, choice_loss, classifier, means
from cgli_allennlp.flow.types import Action
from cgli_allennlp.text.words import FUNCTION_WORDS

# How many later actions can be chosen. The last column of a row stands for none of them.
REACH = 32
_FEATURES = 30


class Successors(nn.Module):
    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.action = nn.Linear(3 * size, size)
        self.context = Context(size, dropout)
        self.pairs = PairScorer(size, _FEATURES, 1, dropout)
        self.none = classifier(size, 1, dropout)
        self.gaps = classifier(size, 1, dropout, is_correction=True)

    def forward(
        self, encoding: Encoding, vectors: Tensor, verbs: list[range], nodes: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Returns logits for each action's being taken 1, 2, … actions later, and a correction to its gap's.

        Shapes: (actions, reach + 1) and (actions,)
        """
        clauses = _clauses(encoding.words, verbs)
        own = torch.cat([vectors[[verb.start for verb in verbs]], means(vectors, clauses), nodes], dim=-1)
        actions, reach = self.context(self.action(own)), min(len(verbs), REACH)
        positions = torch.arange(len(verbs), device=vectors.device)
        later = positions.unsqueeze(1) + positions[:reach] + 1
        mask = later < len(verbs)
        features = torch.from_numpy(_features(encoding.words, verbs, clauses, reach)).to(vectors)
        likeness = _likeness(encoding, verbs, clauses)[positions.unsqueeze(1), later * mask]
        features = torch.cat([features, likeness], dim=-1)
        logits = self.pairs(actions, actions[later * mask], features, mask).squeeze(-1)
        logits = torch.cat([logits.masked_fill(~mask, IMPOSSIBLE), self.none(actions)], dim=-1)
        return logits, self.gaps(actions).squeeze(-1)

    @staticmethod
    def loss(logits: Tensor, actions: Sequence[Action]) -> Tensor:
        """Any of a divided result's takers is right."""
        is_right = torch.zeros(logits.shape, dtype=torch.bool)
        for later, action in enumerate(actions):
            for earlier in action.takes:
                is_right[earlier, min(later - earlier, logits.size(1)) - 1] = True
        is_right[:, -1] |= ~is_right.any(-1)
        return choice_loss(logits, is_right.to(logits.device))


def hazards(logits: Tensor) -> Tensor:
    """Returns the log odds that each later action takes a result which none before it has taken.

    That is the question that the linker answers too. Shape: (actions, reach)
    """
    return logits[:, :-1] - logits.flip(-1).logcumsumexp(-1).flip(-1)[:, 1:]


def _clauses(words: Words, verbs: list[range]) -> list[range]:
    """A clause runs from its verb, or from the start of the sentence for the first, to the next verb."""
    sentences = [words.in_sentence(words.span(verb).sentence) for verb in verbs]
    starts = [
        verb.start if index and sentences[index - 1] == sentences[index] else sentences[index].start
        for index, verb in enumerate(verbs)
    ]
    return [
        range(start, min(stop, sentence.stop))
        for start, stop, sentence in zip(starts, [*starts[1:], len(words)], sentences, strict=True)
    ]


def _likeness(encoding: Encoding, verbs: list[range], clauses: list[range]) -> Tensor:
    """Compares the likest words of each two clauses, so that "pasta" finds "spaghetti".

    Shape: (actions, actions, 2)
    """
    owned = [
        (action, word)
        for action, (verb, clause) in enumerate(zip(verbs, clauses, strict=True))
        for word in clause
        if word not in verb and _is_content(encoding.words.texts[word])
    ]
    meanings = encoding.meanings[:, [word for _, word in owned]]
    owners = torch.tensor([action for action, _ in owned], dtype=torch.long, device=meanings.device)
    likeness = meanings @ meanings.mT
    for _ in range(2):
        by_clause = likeness.new_zeros(*likeness.shape[:2], len(verbs))
        likeness = by_clause.scatter_reduce(2, owners.expand_as(likeness), likeness, "amax").mT
    return likeness.permute(1, 2, 0)


def _features(words: Words, verbs: list[range], clauses: list[range], reach: int) -> np.ndarray:
    """Shape: (actions, reach, features)"""
    count = len(verbs)
    earlier = np.arange(count)[:, None]
    later = np.minimum(earlier + np.arange(reach) + 1, count - 1)
    sentences = np.array([words.span(verb).sentence for verb in verbs])
    verb_stems = np.array([words.stems[verb.start] for verb in verbs])
    shared, rarity, repeated, rare_repeated, recalled, looks_back = _overlaps(words, verbs, clauses, reach)
    # What the actions just before have named is often still in the result.
    inherited = [
        np.pad(one[:, back:], ((back, 0), (0, back)))[:count, :reach]
        for back in (1, 2)
        for one in (repeated > 0, rare_repeated)
    ]
    cells = [
        shared > 0,
        np.minimum(shared, 3) / 3,
        rarity,
        repeated > 0,
        np.minimum(repeated, 3) / 3,
        rare_repeated,
        recalled,
        *inherited,
        looks_back[later],
        looks_back[later] * (shared == 0),
        verb_stems[earlier] == verb_stems[later],
        np.diff(sentences, append=-1)[earlier] != 0,
        np.diff(sentences, prepend=-1)[later] != 0,
    ]
    return np.concatenate(
        [
            np.stack(np.broadcast_arrays(*cells), axis=-1),
            np.eye(7)[np.searchsorted([1, 2, 3, 4, 6, 10], later - earlier)],
            np.eye(5)[np.searchsorted([0, 1, 2, 4], sentences[later] - sentences[earlier])],
        ],
        axis=-1,
    )


def _overlaps(words: Words, verbs: list[range], clauses: list[range], reach: int) -> tuple[np.ndarray, ...]:
    """Compares the clauses' words. The last array says whether each clause repeats any earlier word."""
    naming: dict[str, list[int]] = defaultdict(list)
    for action, (verb, clause) in enumerate(zip(verbs, clauses, strict=True)):
        own = (word for word in clause if word not in verb and _is_content(words.texts[word]))
        for stem in {words.stems[word] for word in own}:
            naming[stem].append(action)
    shared, rarity, repeated, rare_repeated, recalled = np.zeros((5, len(verbs), reach))
    looks_back = np.zeros(len(verbs))
    for actions in naming.values():
        looks_back[actions[1:]] = 1
        weight = 1 / max(len(actions) - 1, 1)
        for position, earlier in enumerate(actions):
            near = [one - earlier - 1 for one in actions[position + 1 :][:reach] if one - earlier <= reach]
            for gap in near:
                shared[earlier, gap] += 1
                rarity[earlier, gap] = max(rarity[earlier, gap], weight)
            for gap in near[:1]:
                repeated[earlier, gap] += 1
                rare_repeated[earlier, gap] = max(rare_repeated[earlier, gap], weight)
    # "The melted butter" recalls "Melt".
    for earlier, verb in enumerate(verbs):
        recalling = naming.get(words.stems[verb.start], ())
        recalled[earlier, [one - earlier - 1 for one in recalling if 0 < one - earlier <= reach]] = 1
    return shared, rarity, repeated, rare_repeated, recalled, looks_back


@lru_cache(maxsize=20_000)
def _is_content(word: str) -> bool:
    return word.lower() not in FUNCTION_WORDS and not names.is_amount(word)
