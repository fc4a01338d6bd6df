"""Reads what any predictor, or `cgli analyze`, has written, for a report."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.documents.document import Failure
from cgli_allennlp.implicit.formats import read_gaps
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject, stream_objects
from cgli_allennlp.io.records import optional_string
from cgli_allennlp.io.text_files import first_line
from cgli_allennlp.propara.formats import read_paragraphs
from cgli_allennlp.propara.types import Paragraph
from cgli_allennlp.report.gaps import gap_sections, text_section
from cgli_allennlp.report.procedures import paragraph_sections
from cgli_allennlp.report.stories import story_sections
from cgli_allennlp.report.views import Finding, Panel, Section
from cgli_allennlp.trip.formats import read_examples

# The first of these keys that a file's first object has says what the file is.
_TASKS = {
    "error": "analysis",
    "implicit_references": "analysis",
    "stories": "trip",
    "plausible": "trip",
    "candidates": "implicit",
    "sentence": "implicit",
}


def task_of(path: Path) -> str:
    # A pipe can be read only once.
    if not path.is_file() or not first_line(path).lstrip().startswith(("{", "[")):
        return "propara"
    record: JsonObject = next(stream_objects(path), (0, {}))[1]
    return next((task for key, task in _TASKS.items() if key in record), "propara")


def sections(path: Path, gold: Path | None) -> Iterable[Section]:
    """With gold, the worst first."""
    task = task_of(path)
    if task == "analysis" and gold is None:
        return (_record_section(path, number, record) for number, record in stream_objects(path))
    read, build = _READERS.get(task, _READERS["propara"])
    predicted, answers = read(path), read(gold) if gold else None
    with located(f"{path} against {gold}"):
        return sorted(build(predicted, answers), key=lambda section: section.score or 0)


def labelled_paragraphs(path: Path, need_text: bool = False) -> list[Paragraph]:
    paragraphs = read_paragraphs(path, need_text=need_text or _has_text_beside(path))
    for paragraph in paragraphs:
        if not paragraph.is_labelled:
            raise InputError(f"{path}: {paragraph.label} has no states. Run `allennlp predict` first.")
    return paragraphs


def _has_text_beside(path: Path) -> bool:
    """The leaderboard keeps its sentences apart from its answers."""
    return path.is_dir() or (path.name == "answers.tsv" and path.with_name("sentences.tsv").exists())


def failure_section(failure: Failure) -> Section:
    finding = Finding(failure.error.rstrip("."), (), kind="error")
    return Section(str(failure.id), (Panel((), findings=(finding,)),))


def _record_section(path: Path, number: int, record: JsonObject) -> Section:
    with located(path, number):
        if "error" in record:
            return failure_section(Failure(str(record.get("id")), optional_string(record, "error")))
        return Analysis.from_json(record).section() if "sources" in record else text_section(record)


_READERS: dict[str, tuple[Callable[[Path], Any], Callable[[Any, Any], list[Section]]]] = {
    "propara": (labelled_paragraphs, paragraph_sections),
    "trip": (read_examples, story_sections),
    "implicit": (read_gaps, gap_sections),
}
