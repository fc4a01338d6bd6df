"""Gaps as JSON objects: mined data, and the predictor's input and output."""

from collections.abc import Sequence

from cgli_allennlp.implicit.types import Cloze, Gap, around_marker
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import JsonObject, strings
from cgli_allennlp.io.records import (
    FORMAT_VERSION,
    checked_id,
    object_list,
    optional_number,
    optional_string,
    whole_number,
)
from cgli_allennlp.text.gaps import Candidate, FoundGap

_LENGTHS = range(1, 11)
_TOP_K = range(1, 1001)


def from_json(record: JsonObject) -> Gap:
    """Returns the gap in `record`, with its candidates and its reference if it has them."""
    identifier, listed = checked_id(record), record.get("candidates") or []
    if not isinstance(listed, list):
        raise InputError('"candidates" is not a list. Write it as ["the bowl", "it"].')
    candidates = tuple(_candidate(item if isinstance(item, dict) else {"text": item}) for item in listed)
    return Gap(
        identifier,
        _cloze(record) if "sentence" in record else None,
        candidates,
        optional_string(record, "reference").strip() or None,
        Gap.top_k if record.get("top_k") is None else whole_number(record["top_k"], '"top_k"', _TOP_K),
        optional_string(record, "split") or None,
        readings=_readings(record),
    )


def to_json(gap: Gap) -> JsonObject:
    """Returns `gap` as the predictor writes it."""
    cloze = gap.text
    return {
        "format_version": FORMAT_VERSION,
        "id": gap.id,
        **cloze_json(cloze),
        "resolved": cloze.filled(gap.candidates[0].text) if gap.candidates else None,
        "candidates": list(map(candidate_json, gap.candidates)),
        "ambiguous": bool(gap.readings),
        "readings": list(gap.readings),
    }


def cloze_json(cloze: Cloze) -> JsonObject:
    """Returns the keys that give the text around a gap."""
    optional = {"title": cloze.title, "after": cloze.after, "length": cloze.length}
    given = {key: value for key, value in optional.items() if value}
    return {"context": cloze.context, "sentence": cloze.sentence, **given}


def candidate_json(candidate: Candidate) -> JsonObject:
    """Returns a candidate's text, score and plausibility as a JSON object."""
    return {"text": candidate.text, "score": candidate.score, "plausibility": candidate.plausibility}


def _cloze(record: JsonObject) -> Cloze:
    length = None if record.get("length") is None else whole_number(record["length"], '"length"', _LENGTHS)
    return Cloze(
        *around_marker(optional_string(record, "sentence")),
        context=optional_string(record, "context"),
        title=optional_string(record, "title"),
        after=optional_string(record, "after"),
        length=length,
    )


def _candidate(record: JsonObject) -> Candidate:
    text = optional_string(record, "text")
    if not text.strip():
        raise InputError("a candidate is blank. Give its text, or remove it.")
    label = optional_string(record, "label").upper() or None
    return Candidate(text, optional_number(record, "score"), optional_number(record, "plausibility"), label)


def found_gap_json(gap: FoundGap) -> JsonObject:
    """Returns `gap` as an item of "implicit_references"."""
    return {
        "sentence": gap.sentence,
        "offset": gap.offset,
        "candidates": list(map(candidate_json, gap.candidates)),
        "ambiguous": bool(gap.readings),
        "readings": list(gap.readings),
    }


def found_gap_from_json(record: JsonObject, sentences: Sequence[str]) -> FoundGap:
    """Reads an item of "implicit_references", whose place must be inside the `sentences`."""
    sentence = whole_number(record.get("sentence"), '"sentence"', range(len(sentences)))
    offset = whole_number(record.get("offset"), '"offset"', range(len(sentences[sentence]) + 1))
    candidates = tuple(map(_candidate, object_list(record, "candidates")))
    if not candidates:
        raise InputError("an implicit reference has no candidates. Add one, or remove it.")
    return FoundGap(sentence, offset, candidates, _readings(record))


def _readings(record: JsonObject) -> tuple[str, ...]:
    return strings(record.get("readings") or [], '"readings"')
