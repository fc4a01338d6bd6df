"""Finds the words that take supplies without naming them, such as "the remaining ingredients"."""

import re
from collections.abc import Iterator, Sequence

from cgli_allennlp.analysis.supplies.lines import Line, name_of, stems
from cgli_allennlp.analysis.supplies.phrases import Phrase
from cgli_allennlp.analysis.supplies.types import Use
from cgli_allennlp.documents.document import Part
from cgli_allennlp.text.quantities.quantity import folded
from cgli_allennlp.text.spans import Span

_LISTED = r"(?:ingredients?|reagents|components|materials|items|parts|fixings)"
_CATCH_ALL = re.compile(
    r"\b(?:(?P<rest>(?:the |your )?(?:remaining|other|extra|rest of(?: the| your)?"
    rf"|next \w+|last \w+) (?:[\w-]+ ){{0,2}}{_LISTED}"
    r"|everything else|the (?:rest|remainder)\b(?! of))"
    rf"|(?P<all>all (?:of )?(?:the |your )?(?:[\w-]+ ){{0,2}}{_LISTED}|everything|all (?:of )?the above)"
    rf"|(?P<some>(?:the |your )?(?:[\w-]+ )?ingredients?))\b"
)
_EXCEPTION = re.compile(
    r"\b(?:except|excluding|apart from|other than|save for|besides|but(?: not| for)?|minus)\b[^.;:)]*$"
)
# Where so many lines have no other use, "the ingredients" must mean them.
_MANY_UNNAMED = 3


def is_excepted(before: str) -> bool:
    """Tells "the yeast" in "Mix all the ingredients except the yeast", which that step does not use."""
    exception = _EXCEPTION.search(before)
    return bool(
        exception
        and _CATCH_ALL.search(before[: exception.start()])
        and not re.search(r"\b(?:then|add|which|until)\b", exception[0])
    )


def catch_alls(steps: dict[int, Part], phrases: Sequence[Phrase], unnamed: Sequence[Line]) -> Iterator[Use]:
    """Yields each one with the unnamed lines that it may take."""
    first_named: dict[int, Span] = {}
    for phrase in phrases:
        first_named |= {
            line: phrase.span
            for line in phrase.lines
            if line not in first_named and not is_excepted(phrase.before)
        }
    for index, step in steps.items():
        text = folded(step.plain.text)
        left_out = {
            one
            for word in re.finditer(r"\w+", text)
            if is_excepted(text[: word.start()])
            for one in stems(word[0])
        }
        taken = [
            line for line in unnamed if not any(left_out.intersection(name_of(one)[-1:]) for one in line.main)
        ]
        for match in _CATCH_ALL.finditer(text):
            span = Span(index, *match.span())
            earlier = sum(one < span for one in first_named.values())
            if left_out or _takes_any(match, earlier, len(first_named) - earlier, len(unnamed)):
                lines = _in_named_group(match[0], taken)
                yield Use(span, step.plain.text[span.start : span.end], tuple(line.index for line in lines))


def _takes_any(match: re.Match[str], earlier: int, later: int, unnamed: int) -> bool:
    """`earlier` and `later` count the lines that are first named before it and after it."""
    if match["rest"]:
        return True
    # A writer who names nearly every line means no other by "the ingredients".
    if unnamed < _MANY_UNNAMED and (later > 2 * unnamed or earlier > 2 * unnamed):
        return bool(match["all"]) and match[0] != "everything" and later <= 2 * unnamed
    return True


def _in_named_group(words: str, lines: list[Line]) -> list[Line]:
    """The "sauce ingredients" are those under "For the sauce"."""
    return [line for line in lines if set(stems(line.part.group)) & set(stems(words)[:-1])] or lines
