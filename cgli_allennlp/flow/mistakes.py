"""Puts into words each answer that `scoring.tally` counts as wrong."""

from collections import defaultdict
from collections.abc import Iterator

from cgli_allennlp.flow.names import supply_name
from cgli_allennlp.flow.scoring import OPEN, answer_key, container_kind, filler_heads, first_fillers
from cgli_allennlp.flow.tracks import supply_tracks
from cgli_allennlp.flow.types import DISCARDED, UNKNOWN, AnswerKey, Flow
from cgli_allennlp.text.spans import Span


def mistakes(predicted: Flow, gold: Flow) -> list[tuple[int, str]]:
    """Returns each mistake with its sentence. The two must have passed `tally`, which checks their sizes."""
    key = answer_key(gold)
    found = [*_in_supplies(predicted, key), *_in_gaps(predicted, gold, key)]
    # A gap may be in a sentence that the prediction lacks.
    last = len(predicted.instructions.sentences) - 1
    return sorted(((min(step, last), message) for step, message in found), key=lambda one: one[0])


def _in_supplies(predicted: Flow, key: AnswerKey) -> Iterator[tuple[int, str]]:
    if not key.handled or not key.places:
        return
    rows = list(zip(supply_tracks(predicted), key.handled, key.places, strict=True))
    for step in range(len(key.handled[0])):
        missed, extra, misplaced = list[str](), list[str](), defaultdict(list)
        for track, handled, places in rows:
            name = supply_name(track.text)
            if handled[step] is not None and handled[step] != (step in track.steps):
                (missed if handled[step] else extra).append(name)
            if places[step] not in (UNKNOWN, OPEN, container_kind(track.places[step])):
                misplaced[track.places[step], places[step]].append(name)
        complaints = [f"misses {', '.join(missed)}"] * bool(missed) + [f"adds {', '.join(extra)}"] * bool(
            extra
        )
        if complaints:
            yield step, f"supplies: {' and '.join(complaints)}"
        for (place, answer), names in misplaced.items():
            said = {UNKNOWN: "unknown", DISCARDED: "discarded"}.get(place, place)
            yield step, f"place of {', '.join(names)}: {said}, but the gold has {answer}"


def _in_gaps(predicted: Flow, gold: Flow, key: AnswerKey) -> Iterator[tuple[int, str]]:
    given = first_fillers(predicted, key.verbs)
    for verb, accepted in key.omitted.items():
        where = f'gap after "{gold.instructions.text(verb)}"'
        answer = " or ".join(f'"{one}"' for one in accepted) or "one"
        if verb not in given:
            yield verb.sentence, f"{where}: none, but the gold has {answer}"
        elif (heads := filler_heads(accepted)) and not heads & filler_heads([given[verb]]):
            yield verb.sentence, f'{where}: "{given[verb]}", but the gold has {answer}'
    for owner, filler in given.items():
        if not isinstance(owner, Span):
            yield owner, f'gap: "{filler}", but the gold has none'
        elif owner not in key.omitted:
            yield (
                owner.sentence,
                f'gap after "{gold.instructions.text(owner)}": "{filler}", but the gold has none',
            )
