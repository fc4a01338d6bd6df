"""What the commands do with ProPara's files."""

from pathlib import Path

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.propara.formats import read_paragraphs
from cgli_allennlp.propara.formats.json_records import from_json
from cgli_allennlp.propara.types import Paragraph


def read_grids(path: Path, need_text: bool = False) -> list[Paragraph]:
    """Reads paragraphs that must all have their states."""
    paragraphs = read_paragraphs(path, need_text=True) if need_text else read_with_any_text(path)
    with located(path):
        return list(map(_with_states, paragraphs))


def read_with_any_text(path: Path) -> list[Paragraph]:
    """Reads the paragraphs at `path`, with the leaderboard's sentences if those are beside its answers."""
    return read_paragraphs(path, need_text=_has_text_beside(path))


def grid_from_json(record: JsonObject) -> Paragraph:
    """Reads a `record` whose entities must all have their states."""
    return _with_states(from_json(record))


def _with_states(paragraph: Paragraph) -> Paragraph:
    if not paragraph.is_labelled:
        raise InputError(f"{paragraph.label} has no states. Run `allennlp predict` first.")
    return paragraph


def _has_text_beside(path: Path) -> bool:
    """The leaderboard keeps its sentences apart from its answers."""
    return path.is_dir() or (path.name == "answers.tsv" and path.with_name("sentences.tsv").exists())
