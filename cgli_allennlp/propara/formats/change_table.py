"""A spreadsheet with a row per change: id, step, sentence, entity, before and after."""

import logging
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.limits import check_size
from cgli_allennlp.io.tables import Row, column_name, step_number
from cgli_allennlp.io.tables.spreadsheets import Cells
from cgli_allennlp.propara.formats.checks import check_all_or_none_labelled, checked_change
from cgli_allennlp.propara.formats.columns import Header
from cgli_allennlp.propara.formats.leaderboard import warn_of_jumps
from cgli_allennlp.propara.formats.state_words import StateWords, written
from cgli_allennlp.propara.types import Action, Change, Entity, Paragraph
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.text.spelling import standard

logger = logging.getLogger(__name__)

_OWN_COLUMNS = {"entity", "action", "before", "after"}


class _Entry(NamedTuple):
    line: int
    action: str
    before: str
    after: str
    confidence: str


@dataclass
class _Draft:
    line: int
    prompt: str = ""
    sentences: dict[int, str] = field(default_factory=dict)
    # Each name as it was first written, by its NFC form.
    spellings: dict[str, str] = field(default_factory=dict)
    # By name and step. An entity that is listed twice has two entries for each step.
    entries: dict[str, dict[int, list[_Entry]]] = field(default_factory=dict)


def is_header(header: Header) -> bool:
    """Says whether this `header` is meant for this layout, even if it lacks a column."""
    own = _OWN_COLUMNS & header.places.keys()
    return len(own) > 1 or ("entity" in own and "sentence" in header.places)


def read(path: Path, rows: list[Row], faults: Faults, words: StateWords) -> list[Paragraph]:
    """Reads `rows` that start with their header. Where an entity has no row, it keeps its state."""
    (first_line, names), *body = rows
    header = Header.of(names)
    with located(path, first_line):
        _check_columns(header)
    drafts: dict[str, _Draft] = {}
    identifier, step = "" if "id" in header.places else "1", 0
    for number, cells in body:
        if cells == names:
            continue
        with faults.of(), located(path, number):
            # A merged cell has its value in its first row alone.
            if (given := header.text(cells, "id") or identifier) != identifier:
                identifier, step = given, 0
            if not identifier:
                raise InputError("this row has no id. Give each procedure its own.")
            with faults.of(identifier), located(path, number):
                header.check_width(cells)
                cell = header.text(cells, "step")
                step = step_number(cell) if cell or not step else step
                _add(drafts.setdefault(identifier, _Draft(number)), header, (number, cells), step, words)
    paragraphs = []
    for identifier, draft in drafts.items():
        if faults.spare(identifier):
            with faults.of(identifier):
                paragraphs.append(_paragraph(path, identifier, draft, "sentence" in header.places, faults))
    warn_of_jumps(path, paragraphs)
    return paragraphs


def to_rows(paragraphs: Sequence[Paragraph]) -> list[Cells]:
    """Returns a header and the rows of the `paragraphs`, without the optional columns that nothing needs."""
    records = [record for paragraph in paragraphs for record in _records(paragraph)]
    columns = [
        column
        for column in (
            "id",
            "prompt",
            "step",
            "sentence",
            "entity",
            "before",
            "after",
            "action",
            "confidence",
        )
        if column in ("entity", "before", "after") or any(one.get(column, "") != "" for one in records)
    ]
    return [columns, *([record.get(column, "") for column in columns] for record in records)]


def _records(paragraph: Paragraph) -> Iterator[dict[str, str | float]]:
    for entity in paragraph.entities or [Entity("")]:
        for step in range(len(entity.changes or paragraph.sentences)):
            record: dict[str, str | float] = {
                "id": str(paragraph.id),
                "prompt": paragraph.prompt,
                "step": step + 1,
                "sentence": paragraph.sentences[step] if paragraph.sentences else "",
                "entity": entity.name,
            }
            if entity.changes:
                change = entity.changes[step]
                record |= {"before": written(change.before), "after": written(change.after)}
                # Any other action follows from the states, and would be one more cell to correct.
                before = entity.changes[step - 1].after if step else change.before
                if change != Change(Action.between(before, change.after), before, change.after):
                    record["action"] = change.action.value
            if step < len(entity.confidence):
                record["confidence"] = entity.confidence[step]
            yield record


def _check_columns(header: Header) -> None:
    has_labels = header.places.keys() & {"action", "before", "after"}
    needed = ("step", "entity", "before", "after") if has_labels else ("step", "entity")
    if missing := [f'"{column}"' for column in needed if column not in header.places]:
        raise InputError(
            f"this header has no column {' or '.join(missing)}. "
            "Name the columns id, step, sentence, entity, before and after."
        )


def _add(draft: _Draft, header: Header, row: Row, step: int, words: StateWords) -> None:
    number, cells = row
    check_size(step, "sentences")
    prompt, sentence, name, action, before, after, confidence = (
        header.text(cells, column)
        for column in ("prompt", "sentence", "entity", "action", "before", "after", "confidence")
    )
    draft.prompt = _agreed(draft.prompt, prompt, "the prompt")
    draft.sentences[step] = _agreed(draft.sentences.get(step, ""), sentence, f"step {step}")
    if name:
        name = draft.spellings.setdefault(standard(name), name)
        entry = _Entry(number, action, words.meant(before), words.meant(after), confidence)
        draft.entries.setdefault(name, defaultdict(list))[step].append(entry)
    elif action or before or after:
        raise InputError("this row has states and no entity. Name the entity in each of its rows.")


def _agreed(earlier: str, text: str, what: str) -> str:
    if earlier and text and standard(earlier).split() != standard(text).split():
        raise InputError(f'{what} is "{text}" here, but "{earlier}" above. Make them the same, or clear one.')
    return earlier or text


def _paragraph(path: Path, identifier: str, draft: _Draft, has_text: bool, faults: Faults) -> Paragraph:
    steps = range(1, max(draft.sentences) + 1)
    sentences = tuple(draft.sentences.get(step, "") for step in steps if has_text)
    _check_spellings(path, draft)
    by_line = {}
    for name, entries in draft.entries.items():
        with faults.of(identifier):
            for track in _tracks(path, name, entries, steps):
                by_line[min(entry.line for entry in track.values())] = _entity(path, name, track, steps)
    entities = [by_line[line] for line in sorted(by_line)]
    paragraph = Paragraph(identifier, sentences, tuple(entities), draft.prompt)
    with located(path, draft.line), located(paragraph.label):
        if "" in sentences:
            raise InputError(
                f"step {sentences.index('') + 1} has no sentence. "
                "Give every step a row with its sentence, with no entity if nothing changes."
            )
        if has_text:
            check_text(sentences, paragraph.passage.entities)
        check_all_or_none_labelled(entities)
    return paragraph


def _check_spellings(path: Path, draft: _Draft) -> None:
    """A name that is spelt two ways would split one entity's rows between two that each look whole."""
    first: dict[str, str] = {}
    for name, entries in draft.entries.items():
        other = first.setdefault(column_name(unicodedata.normalize("NFKC", name)) or name, name)
        if other != name and entries.keys().isdisjoint(draft.entries[other]):
            line = min(found[0].line for found in entries.values())
            raise InputError(f'{path}, line {line}: "{name}" is "{other}" above. Spell it one way.')


def _tracks(path: Path, name: str, entries: dict[int, list[_Entry]], steps: range) -> list[dict[int, _Entry]]:
    fullest = max(entries.values(), key=len)
    if len(fullest) > 1:
        place = f'{path}, line {fullest[1].line}: "{name}"'
        if any(len(entries.get(step, ())) != len(fullest) for step in steps):
            raise InputError(f"{place} has this step on line {fullest[0].line} too. Remove one of the rows.")
        logger.warning("%s has every step again, so it is read as another entity of that name.", place)
    return [{step: found[copy] for step, found in entries.items()} for copy in range(len(fullest))]


def _entity(path: Path, name: str, track: dict[int, _Entry], steps: range) -> Entity:
    if not any(entry.action or entry.before or entry.after for entry in track.values()):
        return Entity(name)
    state, changes = track[min(track)].before, []
    for step in steps:
        if entry := track.get(step):
            with located(path, entry.line):
                changes.append(_change(name, entry, state))
        else:
            changes.append(Change(Action.NONE, state, state))
        state = changes[-1].after
    try:
        confidence = tuple(float(track[step].confidence.replace(",", ".")) for step in steps)
    except (KeyError, ValueError):
        # It is the model's, so whoever corrects a row may well clear it.
        confidence = ()
    return Entity(name, tuple(changes), confidence=confidence)


def _change(name: str, entry: _Entry, state: str) -> Change:
    before = entry.before or state
    if not before or not entry.after:
        column = "after" if before else "before"
        raise InputError(f'"{name}" has an empty "{column}". Write a place, "?" if unknown or "-" if absent.')
    if entry.action:
        return checked_change(name, entry.action, before, entry.after)
    if before != state:
        raise InputError(
            f'"{name}" has "{before}" before this step, but "{state}" after the one before it. '
            'Make them the same, or clear this "before".'
        )
    return Change(Action.between(before, entry.after), before, entry.after)
