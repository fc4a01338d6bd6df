"""Reads what any predictor, or `cgli analyze`, has written, for a report."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from rich.console import RenderableType

from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.documents.document import Failure
from cgli_allennlp.io.errors import located
from cgli_allennlp.io.json_lines import JsonObject, is_json, stream_objects
from cgli_allennlp.io.records import given_id, has_failed, id_key
from cgli_allennlp.io.shapes import parse
from cgli_allennlp.io.tables.workbooks import is_workbook
from cgli_allennlp.io.text_files import first_line, opened
from cgli_allennlp.report.analysis import analysis_section, failure_section
from cgli_allennlp.report.tasks.implicit import text_section
from cgli_allennlp.report.terminal import overview_lines, section_tables
from cgli_allennlp.report.views import Overview, Section
from cgli_allennlp.tasks import DEFAULT_TASK, TASKS, Task


def sections(path: Path) -> Iterable[Section]:
    """Returns a section for each input."""
    if task := _whole_file_task(path):
        predicted = task.read(path)
        with located(path):
            return list(task.sections(predicted, None))
    return (_record_section(path, number, record) for number, record in _records(path))


def tables(path: Path, gold: Path | None) -> Iterable[RenderableType]:
    """Returns the same for the terminal."""
    if not gold and (task := _whole_file_task(path)) and task.file_tables:
        return list(task.file_tables(path))
    shown, overview = compared(path, gold) if gold else (sections(path), None)
    # In a terminal, what comes last is what stays in sight.
    return chain(
        chain.from_iterable(map(section_tables, shown)), overview_lines(overview) if overview else ()
    )


def _records(path: Path) -> Iterator[tuple[int, JsonObject]]:
    # Tables and folders are left to the default task's reader.
    if path.is_file() and _starts_as_json(path):
        yield from stream_objects(path)


def _starts_as_json(path: Path) -> bool:
    with opened(path) as file:
        return not is_workbook(file.peek(4)) and is_json(first_line(path))


def _task_of(record: JsonObject) -> Task | None:
    """Returns None for what has no gold: a failure, an analysis, or the gaps found in a text."""
    if has_failed(record) or "sources" in record:
        return None
    if task := TASKS.get(str(record.get("task"))):
        return task
    fallback = None if "implicit_references" in record else DEFAULT_TASK
    return next((task for task in TASKS.values() if not record.keys().isdisjoint(task.keys)), fallback)


def _whole_file_task(path: Path) -> Task | None:
    """Returns the task whose reader takes the whole file, or None if it must be read record by record."""
    first = None
    for _, record in _records(path):
        if not (task := _task_of(record)):
            return None
        first = first or task
    return first or DEFAULT_TASK


def _record_section(path: Path, number: int, record: JsonObject) -> Section:
    with located(path, number):
        if task := _task_of(record):
            section: Section = task.sections([task.from_json(record)], None)[0]
            return section
        if has_failed(record):
            return failure_section(Failure(given_id(record), parse(str, record["error"], '"error"')))
        return analysis_section(Analysis.from_json(record)) if "sources" in record else text_section(record)


def compared(path: Path, gold: Path) -> tuple[list[Section], Overview | None]:
    """Returns the sections with their errors, failures first and then the worst, and the overall scores."""
    records = list(_records(path))
    failed = [_record_section(path, number, record) for number, record in records if has_failed(record)]
    kept = [(number, record) for number, record in records if not has_failed(record)]
    if failed and not kept:
        return failed, None
    # An analysis of instructions names its task too.
    task = (kept and (_task_of(kept[0][1]) or TASKS.get(str(kept[0][1].get("task"))))) or DEFAULT_TASK
    predicted = [_item(task, path, *one) for one in kept] if failed else task.read(path)
    answers = task.read(gold)
    if failed:
        # An input that was not even JSON has no id, so its answer is known only by having no prediction.
        ids = {id_key(item.id) for item in predicted}
        answers = [item for item in answers if id_key(item.id) in ids]
    with located(f"{path} against {gold}"):
        worst_first = sorted(task.sections(predicted, answers), key=lambda section: section.score or 0)
        return failed + worst_first, task.overview(predicted, answers)


def _item(task: Task, path: Path, number: int, record: JsonObject) -> Any:
    with located(path, number):
        return task.from_json(record)
