"""The comments that silence rules, such as `<!-- cgli-disable-next-line wrong-state -->`."""

import logging
import re
from collections.abc import Iterator
from typing import NamedTuple

from cgli_allennlp.analysis.finding import Finding
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.checks.selection import rule_name
from cgli_allennlp.documents.document import Kind, Part
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.text_files import LINE_END

logger = logging.getLogger(__name__)

_NEXT_LINE, _DISABLE, _ENABLE = _COMMANDS = ("cgli-disable-next-line", "cgli-disable", "cgli-enable")
# The command, and then its rules up to the end or to the " -- " before a reason.
_DIRECTIVE = re.compile(r"<!--\s*(cgli-(?:disable|enable)[\w-]*?)(?=\s|-->)(.*?)(?:\s--\s|-->)", re.DOTALL)
_NAME = re.compile(r"[\w./:-]+")


class _Directive(NamedTuple):
    command: str
    # Empty if it is for every rule.
    rules: frozenset[str]
    start: tuple[int, int]
    # What `cgli-disable-next-line` covers.
    lines: range


class Silences:
    """Reads an analysis's comments once, and warns of those that name no known rule or command."""

    def __init__(self, analysis: Analysis) -> None:
        self._directives = sorted(_directives(analysis), key=lambda one: one.start)

    def __bool__(self) -> bool:
        return bool(self._directives)

    def cover(self, finding: Finding) -> bool:
        """Says whether a finding is silenced. Its line and column must count in the document's own text."""
        is_disabled = False
        for one in self._directives:
            if (one.rules and finding.rule not in one.rules) or one.start > (finding.line, finding.column):
                continue
            if one.command != _NEXT_LINE:
                is_disabled = one.command == _DISABLE
            elif finding.line in one.lines:
                return True
        return is_disabled


def _directives(analysis: Analysis) -> Iterator[_Directive]:
    for note in analysis.notes:
        if note.kind != Kind.COMMENT or not (found := _DIRECTIVE.search(note.text)):
            continue
        command, names = found[1], _NAME.findall(found[2])
        if command not in _COMMANDS:
            _warn(analysis, note, f'there is no comment "{command}". Choose from: {", ".join(_COMMANDS)}.')
            continue
        for name in names:
            try:
                rule_name(name)
            except InputError as error:
                _warn(analysis, note, str(error))
        lines = _next_lines(analysis, note) if command == _NEXT_LINE else range(0)
        yield _Directive(command, frozenset(names), (note.source.line, note.source.column), lines)


def _next_lines(analysis: Analysis, comment: Part) -> range:
    """Returns the next line with text on it, and the rest of any sentence that starts on that line.

    Formatters put a blank line after a comment, and a comment inside a sentence would cut it in two.
    """
    steps = [
        [part.source.line, *(anchor.line for anchor in part.anchors)] for part in analysis.document.steps
    ]
    written = [
        *(line for lines in steps for line in lines),
        *(note.source.line for note in analysis.notes if note.kind != Kind.COMMENT),
    ]
    end = comment.source.line + len(LINE_END.findall(comment.text))
    first = min((line for line in written if line > end), default=end + 1)
    return range(first, max((lines[-1] for lines in steps if lines[0] == first), default=first) + 1)


def _warn(analysis: Analysis, comment: Part, complaint: str) -> None:
    line = analysis.document.line or comment.source.line
    logger.warning("%s, line %d: %s", analysis.document.file or "the text", line, complaint)
