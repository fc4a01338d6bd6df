"""Scores flow graphs against answer keys. docs/flow.md explains the metrics."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import starmap

from cgli_allennlp.flow.tracks import supply_tracks
from cgli_allennlp.flow.types import UNKNOWN, AnswerKey, Flow, Track, overlap
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.records import paired_by_id
from cgli_allennlp.text.gaps import FoundGap
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.word_lists import word_set

# A cell of a key's places that is not scored, because the labels leave it open.
OPEN = "*"
APPLIANCES = word_set("flow_scoring.appliances")
# Each metric, with the two counts that it divides.
RATIOS = {
    "steps_exact": ("exact steps", "steps"),
    "place_accuracy": ("right places", "places"),
    "gap_precision": ("right gaps", "predicted gaps"),
    "gap_recall": ("right gaps", "gaps"),
    "gap_f1": ("right gaps on both sides", "gaps on both sides"),
    "filler_accuracy": ("right fillers", "fillers"),
    "filler_errors": ("misleading fillers", "offered fillers"),
    "link_f1": ("right links on both sides", "links on both sides"),
    "far_link_f1": ("right far links on both sides", "far links on both sides"),
}

_VESSELS = word_set("flow_scoring.vessels")
_EMPTY_FILLERS = word_set("flow_scoring.empty_fillers")
_PLURAL_ENDING = re.compile(r"(?<=s[hs])es$|(?<!s)s$")


def score_flows(predictions: Iterable[Flow], gold: Iterable[Flow]) -> dict[str, float]:
    """Returns each metric for which the gold has answers, as a share from 0 to 1."""
    return score_pairs(pair_up(predictions, gold))


def pair_up(predictions: Iterable[Flow], gold: Iterable[Flow]) -> list[tuple[Flow, Flow]]:
    """Pairs by id, or by order where the predictions have no ids."""
    predictions, gold = list(predictions), list(gold)
    if gold and len(predictions) == len(gold) and all(flow.id is None for flow in predictions):
        return list(zip(predictions, gold, strict=True))
    return paired_by_id(predictions, gold, "procedure")


def score_pairs(pairs: Iterable[tuple[Flow, Flow]]) -> dict[str, float]:
    """Returns the metrics for `pairs` of a prediction and its gold."""
    return score_counts(sum(starmap(tally, pairs), Counter()))


def score_counts(counts: Counter[str]) -> dict[str, float]:
    """Returns the metrics for which these `counts`, which are the sum of some tallies, have answers."""
    return {
        name: round(counts[right] / counts[asked], 4)
        for name, (right, asked) in RATIOS.items()
        if counts[asked]
    }


def tally(predicted: Flow, gold: Flow) -> Counter[str]:
    """Counts one procedure's answers, and the right ones among them."""
    key = answer_key(gold)
    return _tally_gaps(predicted, key) + _tally_supplies(predicted, gold, key) + _tally_links(predicted, key)


def wrong_tally(gold: Flow) -> Counter[str]:
    """Counts as `tally` does for a prediction that has as many gaps as the `gold`, and nothing right."""
    steps = len(gold.instructions.sentences)
    tracks = (Track("", (), (UNKNOWN,) * steps),) * len(answer_key(gold).handled or ())
    counts = tally(Flow(gold.id, gold.instructions, stated_tracks=tracks), gold)
    counts.update(dict.fromkeys(("predicted gaps", "gaps on both sides"), counts["gaps"]))
    filled = sum(map(bool, answer_key(gold).omitted.values()))
    wrong = Counter({asked: counts[asked] for _, asked in RATIOS.values()})
    return wrong + Counter(dict.fromkeys(RATIOS["filler_errors"], filled))


def answer_key(gold: Flow) -> AnswerKey:
    """Returns a data set's own key, or the one that a labelled graph implies."""
    if gold.key:
        return gold.key
    if gold.actions is None:
        raise InputError(f'{gold.label} of the gold has no "actions" and no "verbs". Name a labelled file.')
    verbs = tuple(action.span for action in gold.actions)
    omitted = {
        verbs[action]: tuple(one.text for one in gap.candidates)
        for gap in gold.gaps
        if (action := gold.action_of(gap)) is not None
    }
    links = frozenset((earlier, later) for later, one in enumerate(gold.actions) for earlier in one.takes)
    if not gold.instructions.supplies:
        return AnswerKey(verbs, omitted, links=links)
    tracks, steps = supply_tracks(gold), range(len(gold.instructions.sentences))
    handled = tuple(tuple(step in track.steps for step in steps) for track in tracks)
    places = tuple(tuple(container_kind(place) or UNKNOWN for place in track.places) for track in tracks)
    return AnswerKey(verbs, omitted, handled, places, links)


def container_kind(text: str) -> str | None:
    """Returns "dish" for "a 2-quart casserole dish". A vessel counts before an appliance."""
    words = _singulars(text)
    if "dutch" in words:
        return "pot"
    for kinds in (_VESSELS, APPLIANCES):
        if found := [word for word in words if word in kinds]:
            return found[-1]
    return None


def filler_heads(fillers: Iterable[str]) -> set[str]:
    """Returns the last word of each filler, unless it says nothing, as "mixture" does."""
    return {word for filler in fillers for word in _singulars(filler)[-1:]} - _EMPTY_FILLERS


def first_fillers(predicted: Flow, verbs: Sequence[Span]) -> dict[Span | int, str]:
    """Gives each gap to the last verb that starts at or before it, or else to its sentence."""
    fillers: dict[Span | int, str] = {}
    for gap in predicted.gaps:
        fillers.setdefault(verb_before(gap, verbs) or gap.sentence, gap.candidates[0].text)
    return fillers


def verb_before(gap: FoundGap, verbs: Sequence[Span]) -> Span | None:
    return max(
        (one for one in verbs if one.sentence == gap.sentence and one.start <= gap.offset), default=None
    )


def misleads(filler: str, accepted: Iterable[str]) -> bool:
    """Says whether a filler's last word is in no accepted filler, and says more than "mixture" does."""
    return _EMPTY_FILLERS.union(*map(_singulars, accepted)).isdisjoint(_singulars(filler)[-1:])


def links_between(predicted: Flow, verbs: Sequence[Span]) -> set[tuple[int, int]]:
    """Returns the predicted links as indices of `verbs`. They pass through actions that overlap no verb."""
    links: set[tuple[int, int]] = set()
    # For each action, the verbs that its result stands for.
    makers: list[set[int]] = []
    for action in predicted.actions or ():
        taken = set[int]().union(*(makers[one] for one in action.takes))
        verb = next((index for index, span in enumerate(verbs) if overlap(action.span, span)), None)
        makers.append(taken if verb is None else {verb})
        if verb is not None:
            links |= {(earlier, verb) for earlier in taken - {verb}}
    return links


def _singulars(text: str) -> list[str]:
    return [_PLURAL_ENDING.sub("", word) for word in re.findall("[a-z]+", text.lower())]


def _tally_gaps(predicted: Flow, key: AnswerKey) -> Counter[str]:
    given = first_fillers(predicted, key.verbs)
    counts = Counter({"gaps": len(key.omitted), "predicted gaps": len(given)})
    for verb, accepted in key.omitted.items():
        counts["right gaps"] += verb in given
        if heads := filler_heads(accepted):
            counts["fillers"] += 1
            counts["right fillers"] += bool(heads & filler_heads([given.get(verb, "")]))
        if accepted and verb in given:
            counts["offered fillers"] += 1
            counts["misleading fillers"] += misleads(given[verb], accepted)
    counts["gaps on both sides"] = len(key.omitted) + len(given)
    counts["right gaps on both sides"] = 2 * counts["right gaps"]
    return counts


def _tally_links(predicted: Flow, key: AnswerKey) -> Counter[str]:
    counts: Counter[str] = Counter()
    if key.links is None:
        return counts
    given = links_between(predicted, key.verbs)
    for link in (*given, *key.links):
        # Chaining each verb to the last cannot find a far link.
        for name in ("links", "far links") if link[1] - link[0] > 1 else ("links",):
            counts[f"{name} on both sides"] += 1
            counts[f"right {name} on both sides"] += link in given and link in key.links
    return counts


def _tally_supplies(predicted: Flow, gold: Flow, key: AnswerKey) -> Counter[str]:
    counts: Counter[str] = Counter()
    if not key.handled or not key.places:
        return counts
    tracks, steps = supply_tracks(predicted), len(key.handled[0])
    if len(tracks) != len(key.handled) or any(len(track.places) != steps for track in tracks):
        raise InputError(
            f"{gold.label} has {len(key.handled)} supplies and {steps} sentences in the gold, and its "
            'prediction does not. Predict from the gold file\'s own "supplies" and "sentences".'
        )
    for step in range(steps):
        scored = [
            (row[step], track)
            for row, track in zip(key.handled, tracks, strict=True)
            if row[step] is not None
        ]
        counts["steps"] += bool(scored)
        counts["exact steps"] += bool(scored) and all(cell == (step in track.steps) for cell, track in scored)
    for places, track in zip(key.places, tracks, strict=True):
        for answer, place in zip(places, track.places, strict=True):
            if answer not in (UNKNOWN, OPEN):
                counts["places"] += 1
                counts["right places"] += answer == container_kind(place)
    return counts
