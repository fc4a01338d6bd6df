"""What the language models and the context say about each candidate, as a few numbers."""

from collections.abc import Sequence
from math import log, log1p
from typing import NamedTuple

import torch
from torch import Tensor

from cgli_allennlp.implicit.view import GapView
from cgli_allennlp.text.word_lists import word_set
from cgli_allennlp.text.words import WORD, root

_PERSONAL = word_set("pronouns.fillers", "pronouns.masculine", "pronouns.feminine")
_DEFINITE = word_set("determiners.definite", "determiners.possessive", "determiners.possessive_of_things")
# Log-probabilities are divided by this, so that all features are about as large.
_NATS = 5


class Features(NamedTuple):
    # The causal model's log-probability of the reference, and of the pieces after it.
    reference: float
    rest: float
    # The log of its share among the context's candidates, and of how far `rest` is from their average.
    share: float
    rest_gain: float
    # The masked model's log-probability of its last word, and that of the best word there.
    masked: float
    masked_best: float
    log_pieces: float
    # Its last word's rank in the vocabulary, which stands in for rarity.
    rarity: float
    is_pronoun: float
    is_definite: float
    is_one_word: float
    # How its last word occurs in the text.
    mentions: float
    nearness: float
    in_title: float
    in_own_sentence: float
    in_following_text: float
    # Whether the text has the whole reference.
    is_verbatim: float


class Evidence(NamedTuple):
    texts: list[str]
    # Shape: (texts, features)
    features: Tensor


def gather_evidence(
    view: GapView, proposals: Sequence[str], given: Sequence[str], shortlist: int, lookahead: int
) -> Evidence:
    """For the given candidates, and after them the `shortlist` proposals that best continue the text."""
    model, cloze = view.language_model, view.cloze
    paths = {text: model.reference_path(text) for text in (*given, *proposals)}
    pool = list(proposals)
    if len(pool) > shortlist:
        scored = view.continuations.log_probabilities([paths[text] for text in pool], keep=True)
        # A longer name is always less likely, so some of each length go on.
        merit = {
            text: float(one.sum()) + 1.5 * len(text.split()) for text, one in zip(pool, scored, strict=True)
        }
        pool = sorted(pool, key=lambda text: -merit[text])[:shortlist]
    texts = list(dict.fromkeys([*given, *pool]))
    if not texts:
        return Evidence([], torch.zeros(0, len(Features._fields)))
    # A gap at the very end is followed at least by the end of its sentence.
    ahead = model.rest_path(f"{cloze.right if cloze.right.strip() else '.'} {cloze.after}")[:lookahead]
    scored = view.continuations.log_probabilities([paths[text] + ahead for text in texts])
    own = {text: float(pieces[: len(paths[text])].sum()) for text, pieces in zip(texts, scored, strict=True)}
    rest = {text: float(pieces[len(paths[text]) :].sum()) for text, pieces in zip(texts, scored, strict=True)}
    # The yardstick comes from the proposals alone, so that given candidates do not move each other.
    yardstick = pool or texts
    total = float(torch.tensor([own[text] + rest[text] for text in yardstick]).logsumexp(0))
    usual_rest = total - float(torch.tensor([own[text] for text in yardstick]).logsumexp(0))
    masked = view.masked_model.head_scores(cloze, texts) if view.masked_model else [(0.0, 0.0)] * len(texts)
    rows = [
        Features(
            own[text] / _NATS,
            rest[text] / _NATS,
            (own[text] + rest[text] - total) / _NATS,
            (rest[text] - usual_rest) / _NATS,
            word / _NATS,
            best / _NATS,
            log(len(paths[text])),
            log1p(model.reference_path(text.split()[-1])[0]) / _NATS,
            *_text_features(view, text),
        )
        for text, (word, best) in zip(texts, masked, strict=True)
    ]
    return Evidence(texts, torch.tensor(rows))


def head_of(reference: str) -> str | None:
    """The root of its last word. A pronoun has none."""
    words = WORD.findall(reference.lower())
    return root(words[-1]) if words and " ".join(words) not in _PERSONAL else None


def _text_features(view: GapView, text: str) -> list[float]:
    cloze, head, words = view.cloze, head_of(text), text.lower().split()

    def count_in(passage: str) -> int:
        return sum(root(word) == head for word in WORD.findall(passage.lower()))

    distance = next(
        (back for back, one in enumerate(reversed(view.sentences)) if back and count_in(one)), None
    )
    everything = " ".join(
        WORD.findall(f"{cloze.title} {cloze.context} {cloze.left} {cloze.right} {cloze.after}")
    )
    return [
        head is None,
        head is not None and words[0] in _DEFINITE,
        len(words) == 1,
        log1p(count_in(cloze.context)),
        1 / distance if distance else 0.0,
        count_in(cloze.title) > 0,
        count_in(cloze.filled(" ")) > 0,
        count_in(cloze.after) > 0,
        f" {' '.join(words)} " in f" {everything.lower()} ",
    ]
