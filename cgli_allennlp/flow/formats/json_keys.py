"""Answer keys as JSON: a predictor's input, with "verbs", "omitted", "handled" and "places"."""

from typing import Any

from cgli_allennlp.flow.formats.json_graph import span_from_json
from cgli_allennlp.flow.types import AnswerKey, Instructions
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import JsonObject, string_list
from cgli_allennlp.io.records import object_list


def from_json(record: JsonObject, instructions: Instructions) -> AnswerKey:
    """Returns the answer key in `record`, whose spans lie in the `instructions`."""
    if not isinstance(record["verbs"], list):
        raise InputError('"verbs" is not a list. Write it as [[sentence, start, end]].')
    verbs = tuple(span_from_json(verb, instructions) for verb in record["verbs"])
    omitted = {
        span_from_json(gap.get("verb"), instructions): string_list(gap, "fillers")
        for gap in object_list(record, "omitted")
    }
    if "handled" not in record:
        return AnswerKey(verbs, omitted)
    handled = _grid(record, "handled", bool | None, instructions)
    return AnswerKey(verbs, omitted, handled, _grid(record, "places", str, instructions))


def _grid(
    record: JsonObject, key: str, cell_type: Any, instructions: Instructions
) -> tuple[tuple[Any, ...], ...]:
    rows, shape = record.get(key), [len(instructions.sentences)] * len(instructions.supplies)
    if (
        not isinstance(rows, list)
        or [len(row) if isinstance(row, list) else None for row in rows] != shape
        or not all(isinstance(cell, cell_type) for row in rows for cell in row)
    ):
        raise InputError(
            f'"{key}" does not fit. Give it a row for each supply, with a cell for each sentence.'
        )
    return tuple(map(tuple, rows))
