"""Chooses actions and locations together, so that a move changes the place and nothing else does."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cgli_allennlp.propara.network.reading import Track
from cgli_allennlp.propara.network.span_head import Answer
from cgli_allennlp.propara.tags import Tag

# More than the paths that one step can add, so only places long left behind are dropped.
_BEAM = 32
# The most that one state can hold against a place.
_WORST_COST = -8.0


class TransitionScores(NamedTuple):
    """Holds a CRF's scores for the first tag, each pair of tags and the last tag, as plain numbers."""

    start: Sequence[float]
    between: Sequence[Sequence[float]]
    end: Sequence[float]


class _Path(NamedTuple):
    score: float
    tag: Tag | None
    place: Answer | None
    previous: "_Path | None"


def decode_jointly(
    emissions: Sequence[Sequence[float]],
    transitions: TransitionScores,
    answers: Sequence[Sequence[Answer]],
    location_weight: float,
) -> tuple[list[Tag], Track]:
    """Maximises the CRF's score plus the weighted log-probability of the place in each state."""
    costs = _costs(answers[0])
    paths = [_Path(0.0, None, None, None)]
    paths += [_Path(location_weight * costs[place.key], None, place, None) for place in answers[0]]
    for scores, candidates in zip(emissions, answers[1:], strict=True):
        costs = _costs(candidates)
        # A place that the state does not list is at best as likely as the last one that it does.
        unlisted = costs[candidates[-1].key]
        best: dict[tuple[Tag, str | None], _Path] = {}
        for path in paths:
            entering = transitions.start if path.tag is None else transitions.between[path.tag]
            for tag, place in _continuations(path.place, candidates):
                cost = costs.get(place.key, unlisted) if place else 0.0
                score = path.score + entering[tag] + scores[tag] + location_weight * cost
                state = (tag, place.key if place else None)
                if state not in best or score > best[state].score:
                    best[state] = _Path(score, tag, place, path)
        paths = heapq.nlargest(_BEAM, best.values(), key=lambda path: path.score)
    return _unwind(max(paths, key=lambda path: path.score + transitions.end[path.tag or 0]))


def _costs(candidates: Sequence[Answer]) -> Mapping[str, float]:
    # Relative to the best place, or doubt about where a thing is would count against its existence.
    best = candidates[0].log_probability
    return {place.key: max(place.log_probability - best, _WORST_COST) for place in candidates}


def _continuations(place: Answer | None, candidates: Sequence[Answer]) -> Iterator[tuple[Tag, Answer | None]]:
    if place is None:
        yield from ((Tag.NOT_YET_CREATED, None), (Tag.ALREADY_DESTROYED, None))
        yield from ((Tag.CREATE, new) for new in candidates)
    else:
        yield from ((Tag.EXIST, place), (Tag.DESTROY, None))
        yield from ((Tag.MOVE, new) for new in candidates if new.key != place.key)


def _unwind(last: _Path) -> tuple[list[Tag], Track]:
    paths = [last]
    while previous := paths[-1].previous:
        paths.append(previous)
    paths.reverse()
    return [path.tag for path in paths if path.tag is not None], [path.place for path in paths]
