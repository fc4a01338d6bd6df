"""Says which lines of the list of supplies each mention names, and what kind of mention it is."""

from itertools import dropwhile, takewhile

import numpy as np
import torch
from torch import Tensor, nn

from cgli_allennlp.flow import names
from cgli_allennlp.flow.network.encoder import Encoding, Words
from cgli_allennlp.flow.network.layers import PairScorer, classifier, means
from cgli_allennlp.flow.types import MentionKind

_WORDING_FEATURES = 8
_PAIR_FEATURES = _WORDING_FEATURES + 13
_KIND_FEATURES = 14


class Namer(nn.Module):
    """Scores the supplies that each mention may name, and its kind, from vectors of this `size`."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.supply = nn.Linear(2 * size, size)
        self.names = PairScorer(size, _PAIR_FEATURES, 1, dropout)
        self.kind_features = nn.Linear(_KIND_FEATURES, size // 2)
        self.kinds = classifier(size + size // 2, len(MentionKind), dropout)

    def supply_vectors(self, encoding: Encoding) -> Tensor:
        """Returns a vector for each line of the list of supplies."""
        lines = [
            encoding.words.in_supply(index) for index in range(len(encoding.words.instructions.supplies))
        ]
        pooled = [means(encoding.vectors, groups) for groups in (lines, _name_words(encoding.words))]
        return self.supply(torch.cat(pooled, dim=-1))

    def forward(
        self, encoding: Encoding, mentions: list[range], mention_vectors: Tensor, supply_vectors: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Returns logits of shapes (mentions, supplies) and (mentions, kinds)."""
        features = torch.cat(
            [_wording(encoding.words, mentions).to(mention_vectors), _likeness(encoding, mentions)], -1
        )
        naming = self.names(mention_vectors, supply_vectors.unsqueeze(0), features).squeeze(-1)
        seen = _kind_features(encoding.words, mentions, naming.detach().sigmoid().cpu().numpy())
        seen_vectors = nn.functional.gelu(
            4 * self.kind_features(mention_vectors.new_tensor(seen).view(-1, _KIND_FEATURES))
        )
        return naming, self.kinds(torch.cat([mention_vectors, seen_vectors], dim=-1))


def counted(words: Words, mention: range) -> int:
    """Returns the 5 of "the first five ingredients", or else 0."""
    for text in (text.lower() for text in words.texts[max(mention.start - 1, 0) : mention.stop]):
        if text in names.NUMBER_ORDER or (text.isascii() and text.isdigit() and len(text) < 3):
            return int(text) if text.isdigit() else names.NUMBER_ORDER.index(text) + 1
    return 0


def _name_words(words: Words) -> list[list[int]]:
    """Returns the words of each supply's line that are its name."""
    groups = []
    for index, line in enumerate(words.instructions.supplies):
        stems = set(names.stems(names.supply_name(line)))
        groups.append(
            [word for word in words.in_supply(index) if words.stems[word] in stems]
            or list(words.in_supply(index))
        )
    return groups


def _wording(words: Words, mentions: list[range]) -> Tensor:
    """Compares the stems of each mention and each line. Shape: (mentions, supplies, features)"""
    lines = [
        (set(names.stems(line)), names.stems(names.supply_name(line))) for line in words.instructions.supplies
    ]
    values = np.zeros((len(mentions), len(lines), _WORDING_FEATURES), dtype=np.float32)
    for row, mention in enumerate(mentions):
        stems = names.stems(" ".join(words.texts[mention.start : mention.stop])) or ("",)
        amount = _figures(names.amount_words(words.instructions, words.span(mention)))
        for column, (line, name) in enumerate(lines):
            if shared := line.intersection(stems):
                share_of_name = len(shared.intersection(name)) / max(len(name), 1)
                heads = (
                    stems[-1] in line,
                    stems[-1] in name,
                    stems[-1] in name[-1:],
                    bool(shared.intersection(name[-1:])),
                )
                values[row, column] = (
                    *heads,
                    len(shared) / len(stems),
                    len(shared) == len(set(stems)),
                    share_of_name,
                    bool(amount) and amount == _figures(words.instructions.supplies[column].split()),
                )
    score = values.sum(-1)
    is_best = (score > 0) & (score == score.max(1, keepdims=True, initial=0))
    earlier, order = is_best.cumsum(0) - is_best, np.arange(len(lines))
    counts = np.array([counted(words, mention) for mention in mentions]).reshape(-1, 1)
    context = (
        is_best,
        is_best.any(1, keepdims=True) & ~is_best,
        is_best & (is_best.sum(1, keepdims=True) > 1),
        # A group, such as "the dry ingredients", stands for lines that no other mention names.
        earlier > 0,
        is_best.sum(0) - earlier - is_best > 0,
        ~is_best.any(0),
        order < counts,
        order / max(len(lines), 1),
        np.roll(is_best, 1, axis=0).cumsum(1) > 0,
    )
    stacked = np.stack([np.broadcast_to(one, score.shape) for one in context], axis=-1)
    return torch.from_numpy(np.concatenate([values, stacked.astype(np.float32)], axis=-1))


def _figures(amount: list[str]) -> list[str]:
    """The figures tell apart two lines with one name, such as the sugar for a cake and for its icing."""
    return list(
        takewhile(lambda word: not word[0].isalpha(), dropwhile(lambda word: word[0].isalpha(), amount))
    )


def _likeness(encoding: Encoding, mentions: list[range]) -> Tensor:
    """Compares each mention's head with the likest word of each name, so that "pasta" finds "spaghetti"."""
    heads = encoding.meanings[:, [mention[-1] for mention in mentions]]
    groups = _name_words(encoding.words)
    if not groups:
        return heads.new_zeros(len(mentions), 0, 4)
    # Shape: (2, mentions, supplies)
    likeness = torch.stack([(heads @ encoding.meanings[:, group].mT).amax(-1) for group in groups], dim=-1)
    return torch.cat([likeness, likeness - likeness.amax(-1, keepdim=True)]).permute(1, 2, 0)


def _kind_features(words: Words, mentions: list[range], naming: np.ndarray) -> list[list[float]]:
    rows, heads, phrases = [], set[str](), set[tuple[str, ...]]()
    title = {words.stems[word] for word in words.in_segment(0)}
    named_before = np.zeros(naming.shape[1])
    for mention, probabilities in zip(mentions, naming, strict=True):
        span, stems = words.span(mention), tuple(words.stems[mention.start : mention.stop])
        before, best = set(names.amount_words(words.instructions, span)), probabilities.max(initial=0)
        row = [
            best,
            (probabilities * named_before).max(initial=0),
            (probabilities * (1 - named_before)).max(initial=0),
            bool(len(probabilities)),
            bool(len(probabilities)) * (1 - best),
            stems[-1] in heads,
            stems in phrases,
            not heads.isdisjoint(stems[:-1]),
            stems[-1] in title,
            not before,
            bool(before & names.DEFINITE),
            bool(before & names.REMAINDERS),
            names.is_fresh(words.instructions, span),
            names.is_portion(words.instructions, span),
        ]
        rows.append(list(map(float, row)))
        heads.add(stems[-1])
        phrases.add(stems)
        named_before = np.maximum(named_before, probabilities)
    return rows
