"""Reads how much of a thing a step takes."""

import re
from dataclasses import dataclass
from itertools import chain

from cgli_allennlp.analysis.supplies.types import Use
from cgli_allennlp.documents.document import Document
from cgli_allennlp.text.quantities.quantity import Quantity, folded, restatements
from cgli_allennlp.text.quantities.units import AMOUNTS

_NO_ADJECTIVE = (
    r"(?:and|or|with|in|into|to|on|at|for|from|over|then|until|per|each|as|by|so|but|add|times?)\b"
)
# What may stand between an amount and its thing, as in "100 g of the chopped nuts".
_BEFORE_THING = re.compile(
    rf"\.?[)\]]? ?(?:\([^()]*\) )?(?:(?:more|extra) )?(?:of )?(?:the |your )?"
    rf"(?:(?!{_NO_ADJECTIVE})[a-z'-]+ ){{0,2}}"
)
_REST = re.compile(r"\b(?:remaining|remainder|rest|left ?over|other|last|reserved|second)\b")
_EXTRA = re.compile(r"\b(?:more|extra|additional|another|further)\b")
_REPEATED = re.compile(r"\b(?:each|every|per|at a time|apiece|repeat\w*|batch\w*)\b")
_VAGUE = re.compile(r"\b(?:some|little|bit|few|enough|most|part|but|up to|at least)\b")
_NEAR = 30


@dataclass(frozen=True)
class Taking:
    use: Use
    # One amount, with its other wordings. "Half the butter" has a `share` instead.
    amounts: tuple[Quantity, ...] = ()
    share: float | None = None
    # The words from the amount to the thing, and where they start.
    text: str = ""
    start: int = 0
    # As in "the remaining butter", "more butter", "1 tsp into each" and "the 100 g of butter".
    is_rest: bool = False
    is_extra: bool = False
    is_loose: bool = False
    is_definite: bool = False


def taking(document: Document, use: Use) -> Taking:
    sentence, (_, start, end) = document.steps[use.span.sentence].plain.text, use.span
    lower = folded(sentence)
    runs = [run for run in restatements(sentence) if run[0].dimension in AMOUNTS]
    before = (
        run
        for run in reversed(runs)
        if run[0].start < end
        and (run[-1].end > start >= run[0].start or _BEFORE_THING.fullmatch(lower, run[-1].end, start))
    )
    after = (
        run
        for run in runs
        if re.fullmatch(r" ?\( ?(?:about |~)?", lower[end : run[0].start])
        and run[0].is_measured
        and lower[run[-1].end :].startswith(")")
    )
    amounts = tuple(next(chain(before, after), ()))
    first = min(amounts[0].start, start) if amounts else start
    last = max(amounts[-1].end + (amounts[-1].start > end), end) if amounts else end
    near = re.split(
        r"[,;:]|\b(?:and|with|then|in|into|to)\b(?<!up to)", lower[max(first - _NEAR, 0) : first]
    )[-1]
    words = near + lower[first:last]
    is_share = (
        len(amounts) == 1
        and not amounts[0].unit
        and amounts[0].high < 1
        and re.search(r"\b(?:of|the)\b|half(?! an?\b)", lower[first:start])
    )
    return Taking(
        use,
        () if is_share else amounts,
        amounts[0].low if is_share else None,
        sentence[first:last],
        first,
        is_rest=bool(_REST.search(words)),
        is_extra=bool(_EXTRA.search(words)),
        is_loose=bool(_REPEATED.search(lower) or _VAGUE.search(near)),
        is_definite=near.endswith("the "),
    )
