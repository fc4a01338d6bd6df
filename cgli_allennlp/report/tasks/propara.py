"""ProPara's grids and scores, ready to show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from rich.table import Table
from rich.text import Text

from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.propara.files import read_grids
from cgli_allennlp.propara.scoring.document import (
    combine,
    normalize_location,
    paragraph_scores,
    score_documents,
)
from cgli_allennlp.propara.scoring.pairing import pair_up
from cgli_allennlp.propara.summary import summarize
from cgli_allennlp.propara.types import ABSENT, UNKNOWN, Action, Change, Entity, Paragraph
from cgli_allennlp.report.views import (
    CHANGE_STYLES,
    Cell,
    Lane,
    Lifelines,
    Overview,
    Panel,
    Section,
    Step,
    Suggestions,
    plain,
    segments,
)
from cgli_allennlp.text.numbering import BY_POSITION, Numbering
from cgli_allennlp.text.passage import aliases
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.spelling import upper_first

_LEGEND = '"-" does not exist, and "?" is somewhere unknown.'


def paragraph_sections(paragraphs: Sequence[Paragraph], gold: Sequence[Paragraph] | None) -> list[Section]:
    """Returns a section for each of the `paragraphs`, with its mistakes marked if there is `gold`."""
    if gold is None:
        return [Section(_title(one), (procedure_panel(one),), _subtitle(one)) for one in paragraphs]
    sections = []
    for predicted, answer in pair_up(paragraphs, gold):
        # The leaderboard's files have no text, and either side may be one.
        shown = replace(
            predicted,
            sentences=predicted.sentences or answer.sentences,
            prompt=predicted.prompt or answer.prompt,
        )
        f1 = combine([paragraph_scores(predicted.entities, answer.entities)])["f1"]
        panel = procedure_panel(shown, gold=_in_order_of(predicted, answer))
        sections.append(Section(_title(shown), (panel,), f"{_subtitle(shown)} F1 {f1:.2f}".strip(), f1))
    return sections


def overview(paragraphs: Sequence[Paragraph], gold: Sequence[Paragraph]) -> Overview:
    """Returns the scores of all the `paragraphs` against the `gold`, with the report's legend."""
    scores = score_documents(paragraphs, gold)
    legend = (
        'Paragraphs are in order of their own F1. A cell marked "gold" has another action or place than the '
        "gold has. Places are compared as the scorer compares them: by stem, without a leading article."
    )
    return Overview({name: scores[name] for name in ("f1", "precision", "recall")}, legend)


def procedure_panel(
    paragraph: Paragraph,
    suggestions: Suggestions | None = None,
    numbering: Numbering = BY_POSITION,
    gold: Paragraph | None = None,
    shown: Sequence[Rewritten] = (),
) -> Panel:
    """Returns a paragraph's grid. `shown` gives its sentences without their markup."""
    entities = paragraph.entities
    sentences = paragraph.sentences or ("",) * len(entities[0].changes)
    spans = dict.fromkeys(span for entity in entities for span in entity.spans if span)
    evidence = {span: number for number, span in enumerate(spans)}
    columns = [
        _cells(entity, gold.entities[index] if gold else None, evidence)
        for index, entity in enumerate(entities)
    ]
    steps = tuple(
        Step(
            segments(index, sentence, evidence, suggestions or {}, shown[index] if shown else None),
            tuple(column[index + 1] for column in columns),
        )
        for index, sentence in enumerate(sentences)
    )
    names, start = tuple(entity.name for entity in entities), tuple(column[0] for column in columns)
    return Panel(steps, names, start, lifelines=_lifelines(entities, numbering), numbering=numbering)


def _in_order_of(predicted: Paragraph, gold: Paragraph) -> Paragraph:
    unused = list(gold.entities)
    ordered = [unused.pop([one.name for one in unused].index(entity.name)) for entity in predicted.entities]
    return replace(gold, entities=tuple(ordered))


def _title(paragraph: Paragraph) -> str:
    return paragraph.prompt or ("Paragraph" if paragraph.id is None else f"Paragraph {paragraph.id}")


def _subtitle(paragraph: Paragraph) -> str:
    return f"Paragraph {paragraph.id}." if paragraph.prompt and paragraph.id is not None else ""


def _cells(entity: Entity, gold: Entity | None, evidence: dict[Span, int]) -> list[Cell]:
    """For the start, and then for each step."""

    def changes(one: Entity) -> list[Change]:
        return [Change(Action.NONE, one.states[0], one.states[0]), *one.changes]

    cells = []
    for state, (change, answer) in enumerate(zip(changes(entity), changes(gold or entity), strict=True)):
        span = entity.spans[state] if state < len(entity.spans) else None
        is_same_place = normalize_location(change.after) == normalize_location(answer.after)
        cells.append(
            Cell(
                _wording(change, is_start=not state),
                "" if change.action == Action.NONE else change.action.lower(),
                entity.confidence[state - 1] if 0 < state <= len(entity.confidence) else None,
                evidence[span] if span else None,
                "" if change.action == answer.action and is_same_place else _correction(answer, not state),
                exists=change.after != ABSENT,
            )
        )
    return cells


def _correction(answer: Change, is_start: bool) -> str:
    """Says in full what the gold has, since "barn" alone would not tell staying there from moving there."""
    if answer.action != Action.NONE:
        return _wording(answer) + (", place unknown" if answer.after == UNKNOWN else "")
    if answer.after == ABSENT:
        return "does not exist"
    verb = "starts" if is_start else "stays"
    return f"{verb} in {'an unknown place' if answer.after == UNKNOWN else answer.after}"


def _wording(change: Change, is_start: bool = False) -> str:
    place = "" if change.after in (ABSENT, UNKNOWN) else change.after
    if change.action == Action.NONE:
        return "present" if is_start and change.after == UNKNOWN else place
    verb, link = {Action.CREATE: ("made", ":"), Action.MOVE: ("moved", " to"), Action.DESTROY: ("gone", "")}[
        change.action
    ]
    return f"{verb}{link} {place}" if place else verb


def _lifelines(entities: Sequence[Entity], numbering: Numbering) -> Lifelines | None:
    events = (Action.CREATE, Action.DESTROY)
    shown = [
        index for index, entity in enumerate(entities) if any(action in events for action in entity.actions)
    ]
    if not shown:
        return None
    summary = summarize(entities)
    steps = sorted(
        {step for index in shown for step, action in enumerate(entities[index].actions) if action in events}
    )
    column = {
        -1: 0,
        **{step: number for number, step in enumerate(steps, 1)},
        len(entities[0].changes): len(steps) + 1,
    }

    def lives(entity: Entity) -> tuple[tuple[int, int], ...]:
        runs = (
            list(run)
            for exists, run in groupby(enumerate(entity.states), lambda one: one[1] != ABSENT)
            if exists
        )
        # A leaderboard file's states can change where its actions do not.
        return tuple((column.get(run[0][0] - 1, 0), column.get(run[-1][0], len(steps) + 1)) for run in runs)

    def when(index: int, action: Action, step: int) -> int:
        """A conversion may take two steps."""
        return column.get(step + (entities[index].actions[step] != action), 0)

    def names(indices: Sequence[int]) -> str:
        return ", ".join(aliases(entities[index].name)[0] for index in indices) or "none"

    shown.sort(key=lambda index: lives(entities[index]))
    roles = dict.fromkeys(summary.inputs, "input") | dict.fromkeys(summary.outputs, "output")
    lanes = tuple(Lane(names([index]), roles.get(index, ""), lives(entities[index])) for index in shown)
    arrows = tuple(
        (
            when(old, Action.DESTROY, one.step),
            shown.index(old),
            when(new, Action.CREATE, one.step),
            shown.index(new),
        )
        for one in summary.conversions
        for old in one.destroyed
        for new in one.created
        if old in shown and new in shown
    )
    conversions = (
        f"{upper_first(numbering.name(one.step))}: {names(one.destroyed)} into {names(one.created)}."
        for one in summary.conversions
    )
    description = " ".join(
        [f"Inputs: {names(summary.inputs)}.", *conversions, f"Outputs: {names(summary.outputs)}."]
    )
    return Lifelines(tuple(steps), lanes, arrows, description)


def grid_tables(path: Path) -> Iterator[Table]:
    """Yields a table of each grid in the file at `path`, for the terminal."""
    return map(_grid_table, read_grids(path, need_text=True))


def _grid_table(paragraph: Paragraph) -> Table:
    title = ": ".join(str(part) for part in (paragraph.id, paragraph.prompt) if part not in (None, ""))
    table = Table(title=plain(title), caption=_LEGEND, show_lines=True)
    for heading in ("Step", *(entity.name for entity in paragraph.entities)):
        table.add_column(plain(heading), overflow="fold")
    table.add_row("At the start", *(plain(entity.states[0]) for entity in paragraph.entities))
    for step, sentence in enumerate(paragraph.sentences):
        cells = (_cell(entity.changes[step]) for entity in paragraph.entities)
        table.add_row(plain(f"{step + 1}. {sentence}"), *cells)
    return table


def _cell(change: Change) -> Text:
    if change.action == Action.NONE:
        return plain(change.after, "dim")
    action = Text(change.action, CHANGE_STYLES[change.action.lower()])
    return action if change.action == Action.DESTROY else Text("\n").join([action, plain(change.after)])
