"""The file formats of implicit references, told apart by their content."""

from pathlib import Path

from cgli_allennlp.implicit.formats import claire, json_records, published
from cgli_allennlp.implicit.types import Gap
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import parse_objects
from cgli_allennlp.io.selection import SPLITS, split_selection
from cgli_allennlp.io.tables import named_rows
from cgli_allennlp.io.text_files import read_text

__all__ = ["read_gaps"]


def read_gaps(path: Path | str) -> list[Gap]:
    """Read the paper's TSV, CLAIRE, mined JSON Lines, or the predictor's inputs or outputs.

    A path that ends in `#train`, `#dev` or `#test` gives that split alone.
    """
    name, split = split_selection(path)
    if split and split not in SPLITS:
        raise InputError(f'{name}: there is no split "{split}". Choose from: {", ".join(SPLITS)}.')
    file = claire.data_file(Path(name))
    text, gaps = read_text(file), []
    if text.lstrip().startswith(("{", "[")):
        for number, record in parse_objects(file, text):
            with located(file, number):
                gaps.append(json_records.from_json(record))
    elif text.strip():
        rows = named_rows(file, text, ("revisedsentence", "filler1"))
        is_claire = rows and "filler1" in rows[0][1]
        gaps = claire.read(file, rows) if is_claire else published.read(file, rows, need_splits=bool(split))
    gaps = [gap for gap in gaps if not split or gap.split == split]
    if not gaps:
        raise InputError(f"{path}: there is no gap here. Add one, or check the path.")
    return gaps
