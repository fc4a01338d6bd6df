"""The format `cooklang`."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple, TextIO
from unicodedata import normalize

from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.supplies.amounts import taking
from cgli_allennlp.analysis.supplies.phrases import plain_range
from cgli_allennlp.analysis.supplies.types import Use
from cgli_allennlp.documents.document import Failure, Kind, Part
from cgli_allennlp.flow.types import MentionKind
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.report.writer import Writer
from cgli_allennlp.text.quantities.quantity import Quantity, find_quantities, folded
from cgli_allennlp.text.quantities.supply_line import read_supply
from cgli_allennlp.text.quantities.units import Dimension

_MARKUP = re.compile(r"[@#~{}\\]|(?<=[-\[])-|^[>=]")
_NUMBER_AND_UNIT = re.compile(r"(\d[\d./ ]*?(?:-\d[\d./ ]*?)?) ?([^\W\d_][\w .]*)?")
_SIGN = re.compile("[¼-¾⅐-⅞]")
_WORD = re.compile(r"\w+")


class _Mark(NamedTuple):
    """Cooklang that takes the place of some of a sentence's plain text."""

    start: int
    end: int
    text: str


@Writer.register("cooklang")
class CooklangWriter(Writer):
    """Writes one recipe, with each ingredient and its amount at the step that first takes it."""

    suffixes = (".cook",)

    def write(self, results: Iterable[Analysis | Failure], file: TextIO) -> None:
        analyses = (one for one in results if isinstance(one, Analysis))
        if first := next(analyses, None):
            if next(analyses, None):
                raise InputError("a Cooklang file holds one recipe. Analyse each document to its own file.")
            file.write("\n\n".join(_paragraphs(first)) + "\n")


def _paragraphs(analysis: Analysis) -> Iterator[str]:
    document, firsts = analysis.document, _first_uses(analysis)
    if analysis.title:
        yield f"---\ntitle: {json.dumps(document.plain_title, ensure_ascii=False)}\n---"
    marks = _marks(analysis, firsts)
    sentences = iter(range(len(document.steps)))
    placed = {document.supplies[line].source.start for line in firsts}
    for (kind, _), run in groupby(
        document.parts, lambda one: (one.kind, one.source.label or one.source.line)
    ):
        parts = list(run)
        if kind == Kind.STEP:
            yield " ".join(_marked(part.plain.text, marks[next(sentences)]) for part in parts)
        elif kind == Kind.SUPPLY:
            yield from (_supply(part) for part in parts if part.source.start not in placed)
        elif kind == Kind.HEADING:
            yield from (f"= {_escaped(part.plain.text)}" for part in parts)
        elif kind != Kind.COMMENT:
            texts = (part.plain.text for part in parts if part.plain.text != document.plain_title)
            yield from (f"> {_escaped(text)}" for text in texts)


def _first_uses(analysis: Analysis) -> dict[int, Use]:
    found = analysis.supply_uses
    # Words that name a line alone are a better place for it than "the spices".
    uses = sorted(
        [*found.uses, *found.catch_alls], key=lambda use: (use.span.sentence, len(use.lines), use.span)
    )
    firsts: dict[int, Use] = {}
    for use in uses:
        # The butter of the pastry comes before that of the filling.
        lines = [line for line in use.lines if line not in firsts]
        firsts |= dict.fromkeys(lines[:1] if _are_namesakes(analysis, use) else lines, use)
    return firsts


def _are_namesakes(analysis: Analysis, use: Use) -> bool:
    names = {
        folded(read_supply(analysis.document.supplies[line].plain.text).name or "") for line in use.lines
    }
    return len(names) == 1


def _marks(analysis: Analysis, firsts: dict[int, Use]) -> list[list[_Mark]]:
    """Returns each sentence's ingredients, then its cookware, and then its timers."""
    steps = analysis.document.steps
    marks: list[list[_Mark]] = [[] for _ in steps]
    for use in dict.fromkeys(firsts.values()):
        supplies = [analysis.document.supplies[line] for line in sorted(firsts) if firsts[line] == use]
        marks[use.span.sentence].append(_ingredients(analysis, use, supplies))
    for thing in analysis.replay.things if analysis.replay else ():
        for mention in thing.mentions[:1]:
            if mention.kind == MentionKind.EQUIPMENT and not mention.supplies:
                step = steps[mention.span.sentence]
                start, end = plain_range(step, mention.span)
                marks[mention.span.sentence].append(
                    _Mark(start, end, f"#{_name(step.plain.text[start:end])}{{}}")
                )
    for step, own in zip(steps, marks, strict=True):
        for time in find_quantities(step.plain.text):
            if time.dimension == Dimension.TIME and (written := _as_written(step.plain.text, time)):
                own.append(_Mark(time.start, time.end, f"~{{{written}}}"))
    return marks


def _ingredients(analysis: Analysis, use: Use, supplies: list[Part]) -> _Mark:
    """The line takes the place of the step's words if it has them all. Otherwise it follows them."""
    listed, line = ", ".join(map(_supply, supplies)), read_supply(supplies[0].plain.text)
    if len(supplies) > 1 or not set(_WORD.findall(folded(use.text))) <= set(_WORD.findall(folded(line.text))):
        return _Mark(use.span.end, use.span.end, f": {listed}" if len(supplies) > 1 else f" = {listed}")
    taken = taking(analysis.document, use)
    is_repeated = taken.amounts[:1] == line.amounts[:1] and taken.start + len(taken.text) == use.span.end
    says_no_more = set(_WORD.findall(folded(taken.text))) <= {*_WORD.findall(folded(line.text)), "of", "the"}
    return _Mark(taken.start if is_repeated and says_no_more else use.span.start, use.span.end, listed)


def _supply(part: Part) -> str:
    """Whatever the line has besides the name and the amount becomes the note."""
    line = read_supply(part.with_amount)
    rest, amount = line.text, ""
    if line.amounts:
        first = line.amounts[0]
        if amount := _as_written(line.text, first):
            rest = f"{rest[: first.start]} {rest[first.end :]}"
        else:
            amount = "%".join(
                filter(None, ("-".join(dict.fromkeys((f"{first.low:.4g}", f"{first.high:.4g}"))), first.unit))
            )
    name = line.name if line.name and line.name in rest else rest
    note = (
        " ".join(re.sub(r"[()]", " ", rest.replace(name, " ", 1)).split()).strip(" ,;:.-").replace(" ,", ",")
    )
    sign = "#" if part.is_equipment else "@"
    return f"{sign}{_name(name) or 'supply'}{{{amount}}}{note and f'({_escaped(note)})'}"


def _as_written(text: str, quantity: Quantity) -> str:
    """Returns "1 1/2%cups" for "1½ cups", and nothing for an amount that is more than a number and a unit."""
    written = text[quantity.start : quantity.end].replace("\u2013", "-")
    written = _SIGN.sub(lambda sign: " " + normalize("NFKC", sign[0]), written).replace("\u2044", "/")
    match = _NUMBER_AND_UNIT.fullmatch(" ".join(written.split()))
    return "%".join(filter(None, match.groups())) if match and not re.search(r"\d", match[2] or "") else ""


def _marked(text: str, marks: list[_Mark]) -> str:
    """Of two marks that overlap, the earlier in the list stays."""
    kept: list[_Mark] = []
    for mark in marks:
        if all(mark.end <= one.start or one.end <= mark.start for one in kept):
            kept.append(mark)
        elif mark.text.lstrip(":= ").startswith("@"):
            kept.append(_Mark(len(text), len(text), f" {mark.text.lstrip(':= ')}"))
    pieces, position = [], 0
    for start, end, marked in sorted(kept):
        # A bracket straight after a mark would be read as its note.
        pieces += [_escaped(text[position:start]), marked, " " * text.startswith("(", end)]
        position = end
    return "".join([*pieces, _escaped(text[position:])])


def _name(text: str) -> str:
    return _escaped(re.sub(r"[|()]", " ", text)).strip().lstrip("&?+-./")


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))
