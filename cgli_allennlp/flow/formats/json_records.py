"""Flow graphs as JSON objects: the predictor's input and output, users' labels, and answer keys."""

from dataclasses import replace
from math import exp, log
from pathlib import Path

from cgli_allennlp.flow.formats import json_graph, json_keys
from cgli_allennlp.flow.tracks import supply_tracks
from cgli_allennlp.flow.types import Filler, Flow, Instructions, Omission, Track
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject, stream_objects, string_list
from cgli_allennlp.io.limits import check_size
from cgli_allennlp.io.records import (
    FORMAT_VERSION,
    checked_id,
    object_list,
    optional_number,
    optional_string,
    whole_number,
)
from cgli_allennlp.text.passage import check_text

TASK = "flow"


def read(path: Path) -> list[Flow]:
    """Returns the procedures in the JSON Lines file at `path`."""
    flows = []
    for number, record in stream_objects(path):
        with located(path, number):
            flows.append(from_json(record))
    if not flows:
        raise InputError(f"{path}: the file is empty. Add a procedure, or check the path.")
    return flows


def instructions_from_json(record: JsonObject) -> Instructions:
    """Returns the title, the supplies and the sentences of `record`, without any labels."""
    sentences = string_list(record, "sentences")
    check_text(sentences, ())
    supplies = tuple(supply["text"] for supply in _supplies(record) if supply.get("listed", True))
    check_size(len(supplies), "entities")
    check_size(sum(map(len, (*sentences, *supplies))), "characters")
    return Instructions(
        sentences, supplies, optional_string(record, "title") or optional_string(record, "prompt")
    )


def from_json(record: JsonObject) -> Flow:
    """Returns the procedure in `record`, with its graph or its answer key if it has one."""
    instructions = instructions_from_json(record)
    flow = Flow(checked_id(record), instructions)
    if "verbs" in record:
        return replace(flow, key=json_keys.from_json(record, instructions))
    gaps = object_list(record, "implicit_references") if "implicit_references" in record else []
    flow = replace(flow, omissions=tuple(_omission(gap, instructions) for gap in gaps))
    if any("places" in supply for supply in _supplies(record)):
        flow = replace(
            flow, stated_tracks=tuple(_track(supply, instructions) for supply in _supplies(record))
        )
    return json_graph.with_graph(flow, record) if "actions" in record else flow


def to_json(flow: Flow) -> JsonObject:
    """Returns `flow` as the predictor writes it."""
    instructions = flow.instructions
    return {
        "format_version": FORMAT_VERSION,
        "id": flow.id,
        "task": TASK,
        **({"title": instructions.title} if instructions.title else {}),
        "sentences": list(instructions.sentences),
        "supplies": [
            {
                "text": text,
                "steps": list(steps),
                "places": list(places),
                "listed": bool(instructions.supplies),
            }
            for text, steps, places in supply_tracks(flow)
        ],
        **json_graph.to_json(flow),
        "implicit_references": list(map(_omission_json, flow.omissions)),
    }


def _supplies(record: JsonObject) -> list[JsonObject]:
    """A supply is its line, or an object with its line as "text"."""
    given = record.get("supplies") or []
    if not isinstance(given, list):
        raise InputError('"supplies" is not a list. Write it as ["2 eggs", "1 cup flour"].')
    supplies = [supply if isinstance(supply, dict) else {"text": supply} for supply in given]
    for number, supply in enumerate(supplies, 1):
        if not isinstance(supply.get("text"), str) or not optional_string(supply, "text").strip():
            raise InputError(
                f"supply {number} of {len(supplies)} has no text. Write it in quotes, or remove it."
            )
    return supplies


def _track(supply: JsonObject, instructions: Instructions) -> Track:
    places, count = string_list(supply, "places"), len(instructions.sentences)
    if len(places) != count:
        raise InputError(
            f'"{supply["text"]}" has {len(places)} places, but there are {count} sentences. '
            'Give one for each, with "?" where it is not known.'
        )
    return Track(supply["text"], json_graph.indices(supply, "steps", count), places)


def _omission(record: JsonObject, instructions: Instructions) -> Omission:
    sentence = whole_number(record.get("sentence"), '"sentence"', range(len(instructions.sentences)))
    offset = whole_number(record.get("offset"), '"offset"', range(len(instructions.sentences[sentence]) + 1))
    fillers = tuple(map(_filler, object_list(record, "candidates")))
    if not fillers:
        raise InputError("an implicit reference has no candidates. Add one, or remove it.")
    return Omission(
        sentence, offset, fillers, string_list(record, "readings") if record.get("readings") else ()
    )


def _filler(record: JsonObject) -> Filler:
    score = optional_number(record, "score")
    return Filler(optional_string(record, "text"), None if score is None else exp(min(score, 0)))


def filler_score(filler: Filler) -> float | None:
    """Returns the log probability, which is what a candidate's "score" is in every task."""
    return None if filler.probability is None else round(log(max(filler.probability, 1e-9)), 4)


def _omission_json(omission: Omission) -> JsonObject:
    return {
        "sentence": omission.sentence,
        "offset": omission.offset,
        "candidates": [
            {"text": filler.text, "score": filler_score(filler), "plausibility": None}
            for filler in omission.fillers
        ],
        "ambiguous": bool(omission.readings),
        "readings": list(omission.readings),
    }
