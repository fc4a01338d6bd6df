"""Reads RISeC (Jiang et al. 2020): brat files that mark a recipe's verbs, their arguments and their gaps."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.text_files import read_text
from cgli_allennlp.text.gaps import Role
from cgli_allennlp.text.spans import Span

_STEP = re.compile(r"^\s*\d+\)\s*(\S.*?)\s*$", re.MULTILINE)
_SPAN = re.compile(r"^(T\d+)\t(\w+) (\d+) (\d+)", re.MULTILINE)
_RELATION = re.compile(r"^(R\d+)\t(\w+) Arg1:(T\d+) Arg2:(T\d+)", re.MULTILINE)
_NOTE = re.compile(r"^#\d+\tAnnotatorNotes (\w+)\t(.*)", re.MULTILINE)


class Argument(NamedTuple):
    """Holds one argument of a verb, with its semantic role."""

    span: Span
    is_tool: bool
    # PropBank's function tag, such as PPT, GOL, LOC or PRD.
    role: str


@dataclass
class Verb:
    """Holds one verb, with its arguments and what it leaves unsaid."""

    span: Span
    arguments: list[Argument] = field(default_factory=list)
    # None if nothing is omitted. People did not write words for every gap.
    fillers: list[str] | None = None
    # The earlier verbs whose results its gaps stand for.
    antecedents: list[Span] = field(default_factory=list)
    # What its gaps are to it.
    roles: set[Role] = field(default_factory=set)


def read(path: Path) -> tuple[tuple[str, ...], list[Verb]]:
    """Returns the steps in a .txt file, and their verbs in reading order."""
    steps = list(_STEP.finditer(read_text(path)))
    if not steps:
        raise InputError(f'{path}: no line starts with a number such as "1)". Run `cgli data flow` again.')
    labels, starts = read_text(path.with_suffix(".ann")), [step.start(1) for step in steps]
    spans: dict[str, tuple[str, Span]] = {}
    for name, kind, start, end in _SPAN.findall(labels):
        step = max(bisect_right(starts, int(start)) - 1, 0)
        spans[name] = kind, Span(step, int(start) - starts[step], int(end) - starts[step])
    verbs = {name: Verb(span) for name, (kind, span) in spans.items() if kind == "AC"}
    notes = dict(_NOTE.findall(labels))
    for name, role, source, target in _RELATION.findall(labels):
        if source not in verbs or target not in spans:
            continue
        verb, (kind, span) = verbs[source], spans[target]
        if role.endswith(("_X", "_Z")):
            written = filter(None, map(str.strip, notes.get(name, "").split(";")))
            verb.fillers = [*(verb.fillers or ()), *written]
            verb.antecedents.append(span)
            verb.roles.add(Role.OBJECT if role.endswith("PPT_X") else Role.GOAL)
        elif kind in ("FOOD", "TOOL") and span.sentence == verb.span.sentence:
            verb.arguments.append(Argument(span, kind == "TOOL", role.rpartition("_")[2]))
    return tuple(step[1] for step in steps), sorted(verbs.values(), key=lambda verb: verb.span)
