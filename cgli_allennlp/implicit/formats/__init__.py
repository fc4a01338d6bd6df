"""The file formats of implicit references, told apart by their content."""

from pathlib import Path

from cgli_allennlp.implicit.formats import claire, json_records, published
from cgli_allennlp.implicit.types import Gap
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.json_lines import is_json, parse_objects
from cgli_allennlp.io.selection import SPLITS, split_selection
from cgli_allennlp.io.tables import named_rows
from cgli_allennlp.io.text_files import read_text

__all__ = ["read_gaps"]


def read_gaps(path: Path | str) -> list[Gap]:
    """Returns the gaps of a file in any format of implicit references, or raises `InputError`.

    # Parameters

    path : The paper's TSV, CLAIRE, mined JSON Lines, or the predictor's inputs or outputs. A path that ends
        in `#train`, `#dev` or `#test` gives that split alone.
    """
    name, split = split_selection(path)
    if split and split not in SPLITS:
        raise InputError(f'{name}: there is no split "{split}". Choose from: {", ".join(SPLITS)}.')
    file = claire.data_file(Path(name))
    gaps = [gap for gap in gaps_in(file, read_text(file), bool(split)) if not split or gap.split == split]
    if not gaps:
        raise InputError(f"{path}: there is no gap here. Add one, or check the path.")
    return gaps


def gaps_in(path: Path, text: str, need_splits: bool = False) -> list[Gap]:
    """Returns the gaps in the `text` of the file at `path`. With `need_splits`, the paper's rows get theirs.

    A table's few irregular rows are left out, each with a warning.
    """
    faults, gaps = Faults(), []
    if is_json(text):
        for number, record in parse_objects(path, text, faults.add):
            with faults.of(), located(path, number):
                gaps.append(json_records.from_json(record))
        faults.check()
    elif text.strip():
        rows = named_rows(path, text, ("revisedsentence", "filler1"), faults.add)
        is_claire = any("filler1" in row for _, row in rows)
        gaps = (
            claire.read(path, rows, faults) if is_claire else published.read(path, rows, need_splits, faults)
        )
        faults.leave_out(len(gaps), "row")
    return gaps
