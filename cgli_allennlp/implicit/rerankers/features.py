"""What the language models and the context say about each candidate, as a few numbers."""

from collections.abc import Sequence
from math import log, log1p
from typing import Any, NamedTuple

import scipy
import torch
from more_itertools import split_into
from torch import Tensor

from cgli_allennlp.implicit.network.continuations import Path
from cgli_allennlp.implicit.rerankers.base import Choice
from cgli_allennlp.implicit.view import GapView
from cgli_allennlp.text.word_lists import word_set
from cgli_allennlp.text.words import WORD, root

_PERSONAL = word_set("pronouns.fillers", "pronouns.masculine", "pronouns.feminine")
_READER = word_set("pronouns.reader")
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


class ScorerFeatures(NamedTuple):
    """These follow `Features` in a model that has a scorer."""

    # The scorer's two logits. The first is less the log of the total for the context's candidates.
    meant: float
    rated: float
    # Whether it is a thing that neither the title nor the context has named.
    is_unnamed: float
    is_reader: float


class Evidence(NamedTuple):
    texts: list[str]
    # Shape: (texts, features)
    features: Tensor


def gather_evidence(choices: Sequence[Choice], shortlist: int, lookahead: int) -> list[Evidence]:
    """Describes each gap's given candidates, and after them the `shortlist` that best continue its text."""
    views = [choice.view for choice in choices]
    model, masked_model = views[0].language_model, views[0].masked_model
    paths = [{text: model.reference_path(text) for text in (*one.given, *one.proposals)} for one in choices]
    pools = _shortlists(choices, paths, shortlist)
    texts = [list(dict.fromkeys([*one.given, *pool])) for one, pool in zip(choices, pools, strict=True)]
    requests = []
    for view, own_texts, own_paths in zip(views, texts, paths, strict=True):
        ahead = model.rest_path(view.cloze.following)[:lookahead]
        requests.append((view.continuations, [own_paths[text] + ahead for text in own_texts]))
    pieces = split_into(model.reader.log_probabilities(requests).tolist(), map(len, texts))
    masked = (
        masked_model.head_scores([(view.cloze, own) for view, own in zip(views, texts, strict=True)])
        if masked_model
        else [[[0.0, 0.0]] * len(own) for own in texts]
    )
    features = [_features(*gap) for gap in zip(views, texts, pools, paths, pieces, masked, strict=True)]
    if scorer := views[0].scorer:
        logits = scorer([(view.cloze, own) for view, own in zip(views, texts, strict=True)]).tolist()
        scored = zip(texts, pools, features, split_into(logits, map(len, texts)), strict=True)
        features = [_with_scorer(*gap) for gap in scored]
    width = len(Features._fields) + len(ScorerFeatures._fields) * bool(scorer)
    return [
        Evidence(own, torch.tensor(rows, dtype=torch.float32).view(-1, width))
        for own, rows in zip(texts, features, strict=True)
    ]


def _with_scorer(texts: list[str], pool: list[str], rows: list[Any], logits: list[list[float]]) -> list[Any]:
    total = scipy.special.logsumexp([logits[texts.index(text)][0] for text in pool or texts]) if texts else 0
    extended = []
    for text, row, (meant, rated) in zip(texts, rows, logits, strict=True):
        is_reader = text.lower() in _READER
        is_unnamed = not (is_reader or row.is_pronoun or row.mentions or row.in_title or row.in_own_sentence)
        extended.append((*row, *ScorerFeatures((meant - total) / _NATS, rated, is_unnamed, is_reader)))
    return extended


def _shortlists(choices: Sequence[Choice], paths: Sequence[dict[str, Path]], size: int) -> list[list[str]]:
    pools = [list(choice.proposals) for choice in choices]
    long = [index for index, pool in enumerate(pools) if len(pool) > size]
    if long:
        requests = [(choices[at].view.continuations, [paths[at][text] for text in pools[at]]) for at in long]
        reader = choices[0].view.language_model.reader
        totals = iter(reader.log_probabilities(requests, keep=True).sum(1).tolist())
        for index in long:
            # A longer name is always less likely, so some of each length go on.
            merit = {text: next(totals) + 1.5 * len(text.split()) for text in pools[index]}
            pools[index] = sorted(merit, key=merit.__getitem__, reverse=True)[:size]
    return pools


def _features(
    view: GapView,
    texts: list[str],
    pool: list[str],
    paths: dict[str, Path],
    pieces: list[list[float]],
    masked: list[list[float]],
) -> list[Features]:
    if not texts:
        return []
    own = {text: sum(row[: len(paths[text])]) for text, row in zip(texts, pieces, strict=True)}
    rest = {text: sum(row[len(paths[text]) :]) for text, row in zip(texts, pieces, strict=True)}
    # The yardstick comes from the proposals alone, so that given candidates do not move each other.
    yardstick = pool or texts
    total = scipy.special.logsumexp([own[text] + rest[text] for text in yardstick])
    usual_rest = total - scipy.special.logsumexp([own[text] for text in yardstick])
    return [
        Features(
            own[text] / _NATS,
            rest[text] / _NATS,
            (own[text] + rest[text] - total) / _NATS,
            (rest[text] - usual_rest) / _NATS,
            word / _NATS,
            best / _NATS,
            log(len(paths[text])),
            log1p(view.language_model.reference_path(text.split()[-1])[0]) / _NATS,
            *_text_features(view, text),
        )
        for text, (word, best) in zip(texts, masked, strict=True)
    ]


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
