"""ProPara's file formats, told apart by their content."""

from pathlib import Path

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.tables import parse_rows
from cgli_allennlp.io.text_files import read_text
from cgli_allennlp.propara.formats import grid_table, json_records, leaderboard
from cgli_allennlp.propara.types import Paragraph

__all__ = ["read_paragraphs"]


def read_paragraphs(path: Path | str, *, need_text: bool = False) -> list[Paragraph]:
    """Read grids, predictor inputs or outputs, a leaderboard file or a leaderboard folder.

    A leaderboard file has no text. With `need_text`, it comes from the `sentences.tsv` beside it.
    """
    path = Path(path)
    if path.is_dir():
        path = leaderboard.file_in(path)
    # Read once, since the path may be a pipe.
    text = read_text(path)
    if text.lstrip().startswith(("{", "[")):
        return json_records.read(path, text)
    rows = parse_rows(path, text)
    if not rows:
        raise InputError(f"{path}: the file is empty. Add a paragraph, or check the path.")
    if any(grid_table.starts_block(cells) for _, cells in rows):
        return grid_table.read(path, rows)
    paragraphs = leaderboard.read(path, rows)
    return leaderboard.with_sentences(path, paragraphs) if need_text else paragraphs
