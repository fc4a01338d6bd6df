"""The leaderboard's layout: a row per paragraph, step and participant, with the text in another file."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.tables import Row, below_titles, has_number_second, read_rows, step_number
from cgli_allennlp.io.tables.cells import check_cell
from cgli_allennlp.propara.formats.checks import checked_change
from cgli_allennlp.propara.formats.state_words import StateWords
from cgli_allennlp.propara.types import Change, Entity, Paragraph
from cgli_allennlp.text.passage import check_text

logger = logging.getLogger(__name__)

_COLUMNS = ("paragraph", "step", "participant", "action", "before", "after")

# step -> its rows, each with its line number. A participant that is listed twice has two rows per step.
_Steps = dict[int, list[tuple[int, Change]]]


def file_in(folder: Path) -> Path:
    """Returns the file of answers, or else of dummy predictions, in the `folder` of a split."""
    for name in ("answers.tsv", "dummy-predictions.tsv"):
        if (folder / name).exists():
            return folder / name
    raise InputError(f"{folder}: this folder has no answers.tsv. Name a file, or a leaderboard split.")


def read(path: Path, rows: list[Row], faults: Faults, words: StateWords) -> list[Paragraph]:
    """Returns the paragraphs in the `rows`, without their text, and adds to `faults`."""
    # An editor may have trimmed the two empty states of a dummy row.
    state = words.for_steps([[*cells[3:6], "", "", ""][:3] for _, cells in rows])

    def change_in(cells: list[str]) -> Change:
        if len(cells) not in (4, *range(6, len(cells) + 1)) or any(map(str.strip, cells[6:])):
            raise InputError(f"this row has {len(cells)} columns. Give it these six: {', '.join(_COLUMNS)}.")
        name, action, before, after = [*cells, "", ""][2:6]
        return checked_change(name, action, state(before), state(after))

    return read_changes(path, rows, change_in, faults)


def read_changes(
    path: Path, rows: list[Row], change_in: Callable[[list[str]], Change], faults: Faults
) -> list[Paragraph]:
    """Reads `rows` that start with a paragraph, a step and a participant. `change_in` reads the rest."""
    grouped: dict[str, dict[str, _Steps]] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for number, cells in rows:
        identifier = cells[0].strip()
        with faults.of(identifier), located(path, number):
            for cell in cells:
                check_cell(cell)
            change = change_in(cells)
            grouped[identifier][cells[2]][step_number(cells[1])].append((number, change))
    paragraphs = []
    for identifier, participants in grouped.items():
        # A faulty row would be reported again, as a missing one.
        if faults.spare(identifier):
            step_count, entities = max(max(steps) for steps in participants.values()), []
            for name, steps in participants.items():
                with faults.of(identifier):
                    entities += _entities(path, name, steps, step_count)
            paragraphs.append(Paragraph(identifier, (), tuple(entities)))
    warn_of_jumps(path, paragraphs)
    return paragraphs


def with_sentences(path: Path, paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Returns the `paragraphs` with their text, from the `sentences.tsv` beside `path`."""
    source = path.with_name("sentences.tsv")
    if not source.exists():
        raise InputError(f"{path}: this file has no text. Put its sentences.tsv beside it.")
    texts: dict[str, dict[int, str]] = defaultdict(dict)
    for number, cells in below_titles(source, read_rows(source), has_number_second):
        with located(source, number):
            if len(cells) < 3 or any(map(str.strip, cells[3:])):
                raise InputError(f"this row has {len(cells)} columns. Write paragraph, step and sentence.")
            steps, step = texts[cells[0].strip()], step_number(cells[1])
            if step in steps:
                raise InputError(f"step {step} of this paragraph comes twice. Renumber or remove the row.")
            steps[step] = cells[2].strip()
    return [_with_text(source, paragraph, texts[str(paragraph.id)]) for paragraph in paragraphs]


def to_rows(paragraphs: Sequence[Paragraph]) -> Iterator[str]:
    """Yields the leaderboard's line for each step and participant of the `paragraphs`."""
    return change_rows(paragraphs, lambda change: (change.action, change.before, change.after))


def change_rows(
    paragraphs: Sequence[Paragraph], cells_of: Callable[[Change], Sequence[str]]
) -> Iterator[str]:
    """Yields a line for each step and participant of the `paragraphs`, ending in `cells_of` its change."""
    for paragraph in paragraphs:
        for entity in paragraph.entities:
            for step, change in enumerate(entity.changes, 1):
                cells = (str(paragraph.id), str(step), entity.name, *cells_of(change))
                if any(re.search(r"[\t\r\n]", cell) for cell in cells):
                    raise InputError(
                        f"{paragraph.label} has a tab or line break in an id, name or state, "
                        "which the official TSV cannot hold. Replace it with a space."
                    )
                yield "\t".join(cells)


def _entities(path: Path, name: str, steps: _Steps, step_count: int) -> list[Entity]:
    fullest = max(steps.values(), key=len)
    for step in range(1, step_count + 1):
        if len(steps[step]) != len(fullest):
            problem = f"no row for step {step}" if len(fullest) == 1 else "this step more than once"
            raise InputError(
                f'{path}, line {fullest[-1][0]}: "{name}" has {problem}. Give it one row for each step.'
            )
    tracks = [[change] for _, change in steps[1]]
    for step in range(2, step_count + 1):
        changes = [change for _, change in steps[step]]
        for track in tracks:
            # The rows of two participants of one name are mixed, so follow each one's states.
            track.append(min(changes, key=lambda change: change.before != track[-1].after))
            changes.remove(track[-1])
    return [Entity(name, tuple(track)) for track in tracks]


def _with_text(source: Path, paragraph: Paragraph, steps: dict[int, str]) -> Paragraph:
    numbers = list(range(1, len(paragraph.entities[0].changes) + 1))
    with located(f"{source}, {paragraph.label}"):
        if sorted(steps) != numbers:
            raise InputError(f"the grid has steps 1 to {numbers[-1]}. Give one sentence for each.")
        sentences = tuple(steps[number] for number in numbers)
        check_text(sentences, paragraph.passage.entities)
    # Dummy predictions name the participants and leave their states empty.
    entities = tuple(Entity(entity.name) if "" in entity.states else entity for entity in paragraph.entities)
    return replace(paragraph, sentences=sentences, entities=entities)


def warn_of_jumps(path: Path, paragraphs: list[Paragraph]) -> None:
    """Warns if any change of the `paragraphs` does not start where the one before it ended."""
    jumps = sum(
        previous.after != change.before
        for paragraph in paragraphs
        for entity in paragraph.entities
        for previous, change in pairwise(entity.changes)
    )
    if jumps:
        logger.warning(
            '%s: in %d rows, "before" differs from the previous "after". The official scorer accepts that.',
            path,
            jumps,
        )
