"""TRIP's file formats, told apart by their content."""

from pathlib import Path

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import parse_objects
from cgli_allennlp.io.selection import split_selection
from cgli_allennlp.io.text_files import read_text
from cgli_allennlp.trip.attributes import ATTRIBUTES, Attributes
from cgli_allennlp.trip.formats import json_records, official, reordered, story_lines
from cgli_allennlp.trip.types import Example

__all__ = ["read_examples"]


def read_examples(path: Path | str, attributes: Attributes = ATTRIBUTES) -> list[Example]:
    """Returns the examples of a file in any TRIP format, or raises `InputError`.

    # Parameters

    path : An official file, a file with a story on each line, or the predictor's inputs or outputs. The path
        of an official file may end in a part, such as `#train`.
    attributes : The attributes of the predictor's objects, unless the first lists its own. The other two
        formats always have TRIP's.
    """
    name, selection = split_selection(path)
    file = Path(name)
    text = read_text(file)
    if (whole := official.parse(text)) is not None:
        with located(file):
            return official.read(whole, selection)
    if selection:
        raise InputError(f'{file}: only the official files have parts. Leave out "#{selection}".')
    if reordered.is_table(text):
        return reordered.read(file, text)
    records = list(parse_objects(file, text))
    if not records:
        raise InputError(f"{file}: the file is empty. Add a story, or check the path.")
    if "plausible" in records[0][1] and "stories" not in records[0][1]:
        return story_lines.read(file, records)
    examples: list[Example] = []
    for number, record in records:
        with located(file, number):
            examples.append(
                json_records.from_json(record, examples[0].attributes if examples else attributes)
            )
            if examples[-1].attributes != examples[0].attributes:
                raise InputError(
                    "its attributes differ from the first object's. Give each list its own file."
                )
    return examples
