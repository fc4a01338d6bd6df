"""The flow task's files: JSON Lines in the predictor's layout, and the data sets as they were published."""

from pathlib import Path

from cgli_allennlp.flow.formats import json_records, mstg, recipes, rfg, wikihow_fg, xwlp
from cgli_allennlp.flow.formats.held_out import without_held_out
from cgli_allennlp.flow.types import Flow
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.selection import SPLITS, split_selection

__all__ = ["read_flows"]

_COLLECTIONS = {
    "recipes": recipes.read,
    "british": rfg.read,
    "how_tos": wikihow_fg.read,
    "protocols": xwlp.read,
    "mstg": mstg.read,
}


def read_flows(path: Path | str) -> list[Flow]:
    """Reads a JSON Lines file, or a part of the data sets' folder, such as `data/flow#recipes.dev`."""
    name, part = split_selection(path)
    if not Path(name).is_dir():
        return json_records.read(Path(path))
    collection, _, split = part.partition(".")
    if collection not in _COLLECTIONS or split not in SPLITS:
        raise InputError(
            f"{name} is a folder. Name its part, as in {name}#recipes.train: "
            f"one of {', '.join(_COLLECTIONS)}, a full stop, and one of {', '.join(SPLITS)}."
        )
    flows = _COLLECTIONS[collection](Path(name), split)
    return without_held_out(flows, Path(name)) if part in ("protocols.train", "mstg.train") else flows
