"""Finds the verbs and the mentions of things, and gives each mention to a verb of its sentence."""

import torch
from allennlp.data.dataset_readers.dataset_utils.span_utils import bio_tags_to_spans
from torch import Tensor, nn

from cgli_allennlp.flow.network.encoder import Encoding, Words
from cgli_allennlp.flow.network.layers import (
    IMPOSSIBLE,
    PairScorer,
    choice_loss,
    classifier,
    means,
    one_hot,
    padded,
)
from cgli_allennlp.flow.types import Flow, Label
from cgli_allennlp.text.words import FUNCTION_WORDS

_TAGS = ("O", "B-verb", "I-verb", "B-thing", "I-thing")
_OUTSIDE, _VERB, _IN_VERB, _THING, _IN_THING = range(len(_TAGS))
# In words, as in "Bring to a boil".
_LONGEST_PARTICLE = 3
_ATTACHMENT_FEATURES = 12


class SpanFinder(nn.Module):
    """Tags the verbs and the mentions, as ranges of words, and attaches each mention to a verb."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.tags = classifier(size, len(_TAGS), dropout)
        self.verb, self.mention = nn.Linear(2 * size, size), nn.Linear(2 * size, size)
        self.attachment = PairScorer(size, _ATTACHMENT_FEATURES, 1, dropout)

    def find(self, encoding: Encoding, verb_bonus: Tensor) -> tuple[list[range], list[range]]:
        """Returns the verbs, and the mentions in the sentences that have a verb."""
        best = self._logits(encoding, verb_bonus).argmax(-1).tolist()
        verbs: list[range] = []
        mentions: list[range] = []
        for sentence in range(len(encoding.words.instructions.sentences)):
            words = encoding.words.in_sentence(sentence)
            found = sorted(bio_tags_to_spans([_TAGS[best[word]] for word in words]), key=lambda one: one[1])
            ranges = [(kind, words[first : last + 1]) for kind, (first, last) in found]
            own = [one for kind, one in ranges if kind == "verb" and _trimmed(encoding.words, one)]
            things = (_trimmed(encoding.words, one) for kind, one in ranges if kind == "thing" and own)
            verbs += own
            mentions += filter(None, things)
        return verbs, mentions

    def tagging_loss(
        self, encoding: Encoding, verb_bonus: Tensor, gold: Flow, verbs: list[range], mentions: list[range]
    ) -> Tensor:
        """Returns the loss of the words' BIO tags, given the `gold` graph's `verbs` and `mentions`."""
        is_right = torch.zeros(len(encoding.words), len(_TAGS), dtype=torch.bool)
        is_loose = Label.EXTENTS in gold.unlabelled
        # Such labels leave open whether a word that is no verb names a thing.
        is_right[:, [_OUTSIDE, _THING, _IN_THING] if is_loose or gold.mentions is None else _OUTSIDE] = True
        is_right[:, _VERB] = Label.SOME_VERBS in gold.unlabelled
        if is_loose:
            for words in verbs:
                is_right[words.stop : words.stop + _LONGEST_PARTICLE, _IN_VERB] = True
            is_right[[words[-1] for words in mentions], _OUTSIDE] = False
        for ranges, first, later in (
            ([] if is_loose else mentions, _THING, _IN_THING),
            (verbs, _VERB, _IN_VERB),
        ):
            for words in ranges:
                is_right[words.start : words.stop] = False
                is_right[words.start, first] = is_right[words.start + 1 : words.stop, later] = True
        steps = slice(encoding.words.in_sentence(0).start, None)
        return choice_loss(
            self._logits(encoding, verb_bonus)[steps], is_right[steps].to(encoding.vectors.device)
        )

    def _logits(self, encoding: Encoding, verb_bonus: Tensor) -> Tensor:
        bonus = nn.functional.pad(verb_bonus.unsqueeze(1), (_VERB, len(_TAGS) - _VERB - 1))
        return self.tags(encoding.vectors) + bonus

    def vectors(self, encoding: Encoding, verbs: list[range], mentions: list[range]) -> tuple[Tensor, Tensor]:
        """Returns a vector for each verb, led by its first word, and each mention, led by its last."""
        words = encoding.vectors
        return (
            self.verb(torch.cat([words[[one[0] for one in verbs]], means(words, verbs)], dim=-1)),
            self.mention(torch.cat([words[[one[-1] for one in mentions]], means(words, mentions)], dim=-1)),
        )

    def attachments(
        self,
        words: Words,
        verbs: list[range],
        mentions: list[range],
        verb_vectors: Tensor,
        mention_vectors: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Returns logits and the verbs that they are for. Shape of each: (mentions, verbs of one sentence)"""
        by_sentence: dict[int, list[int]] = {}
        for index, verb in enumerate(verbs):
            by_sentence.setdefault(words.span(verb).sentence, []).append(index)
        options = [by_sentence.get(words.span(mention).sentence, []) for mention in mentions]
        rows = [
            [_position(mention, verbs[index], [verbs[other] for other in own]) for index in own]
            for mention, own in zip(mentions, options, strict=True)
        ]
        features, mask = padded(rows, _ATTACHMENT_FEATURES, mention_vectors)
        indices = torch.zeros_like(mask, dtype=torch.long)
        indices[mask] = indices.new_tensor([index for own in options for index in own])
        logits = self.attachment(mention_vectors, verb_vectors[indices], features, mask).squeeze(-1)
        return logits.masked_fill(~mask, IMPOSSIBLE), indices.masked_fill(~mask, -1)


def _trimmed(words: Words, found: range) -> range:
    """Drops the marks and the small words that the tagger leaves at the end, as in "juice of"."""
    while found and (
        words.texts[found[-1]].lower() in FUNCTION_WORDS or not any(map(str.isalnum, words.texts[found[-1]]))
    ):
        found = found[:-1]
    return found if any(words.texts[word][0].isalpha() for word in found) else range(0)


def _position(mention: range, verb: range, verbs: list[range]) -> list[float]:
    low, high = sorted((mention.start, verb.start))
    between = sum(low < other.start < high for other in verbs)
    is_before = verb.start < mention.start
    is_nearest = [float(is_before and not between), float(not is_before and not between)]
    return [
        float(is_before),
        *is_nearest,
        float(verb is verbs[0]),
        *one_hot(between, 0, 1),
        *one_hot(high - low, 1, 3, 6, 12),
    ]
