import re
from collections.abc import Iterator

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.analysis.kinds import Answer, DocumentKind
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.supplies.amounts import taking
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.documents.document import Kind, Part
from cgli_allennlp.text.quantities.quantity import (
    Quantity,
    find_quantities,
    folded,
    restatements,
    unit_pattern,
)
from cgli_allennlp.text.quantities.supply_line import read_supply
from cgli_allennlp.text.quantities.units import Dimension

# Unlike "cup" in "Cup of rice", these never stand without a number.
_NUMBERED_UNIT = (
    r"(?:m?g|kg|[mcdµμu]l|oz|lbs?|tsps?|tbsps?|cm|mm|rpm|grams|cups|ounces"
    r"|pounds|teaspoons|tablespoons|liters|litres)"
)
_TIME_UNIT = r"(?:seconds|secs?|minutes|mins?|hours|hrs?)"
_NO_NUMBER = re.compile(
    rf"\( ?(?:{_NUMBERED_UNIT}|° ?[cf]) ?\)"
    rf"|\b(?:x{{2,}}|tbd|\?+|_{{2,}}) ?(?:{_NUMBERED_UNIT}|{_TIME_UNIT}|° ?[cf])\b"
    rf"|(?:(?<=\bfor )|(?<=\babout )|(?<=\banother )){_TIME_UNIT}\b(?! (?:and|on end|if))"
    r"|(?:(?<=\bat )|(?<=\bto ))(?:° ?[cf]\b|degrees\b)"
    rf"|(?:(?<=\badd )|(?<=\bwith )|(?<=\babout )|(?<=\bin )|(?<=\band )){_NUMBERED_UNIT}\.? of\b"
)
_OPENING_UNIT = re.compile(rf"{_NUMBERED_UNIT}\b\.? ?\w*")
_AFTER_DURATION = re.compile(
    r" ?(?:[.,;:)]|\((?!\d)|$|(?:or )?until\b|and (?!a half)[a-z]|(?:at"
    r"|on|in|over|before|then|per|to [a-z])\b)"
)
_NO_DURATION = re.compile(
    r"\b(?:serves?|serving|makes?|enough|feeds?|recipe|portions?|dinner|table|set|room|space|go|ask|look\w*|aim)\b"
)
_OVEN = re.compile(r"\b(?:oven|pre-?heat\w*|bak\w+|roast\w*)\b")
_LEAST_OVEN_DEGREES = 90


@Rule.register("missing-unit")
class MissingUnit(Rule):
    """A quantity lacks its unit or its number.

    ```markdown
    ## Ingredients

    - 2 1/ cups oats
    - 3/4 yogurt

    ## Method

    1. Soak the oats in the yogurt.
    2. Simmer for 12.
    ```

    Things that people count, such as eggs and lemons, need no unit. A temperature with no scale, as in "375
    degrees", is only a suggestion.
    """

    severity = Severity.WARNING
    kinds = (DocumentKind.INSTRUCTIONS,)
    needs = (Answer.SUPPLY_USES,)

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        document = analysis.document
        for part in (*document.supplies, *document.steps):
            yield from self._broken(part)
        for supply in (document.supplies[line] for line in analysis.supply_uses.measured):
            if not any(self._broken(supply)):
                amount = read_supply(supply.plain.text).amounts[0]
                message = f'"{supply.plain.text}" has a number, but no unit. Add one, such as grams or cups.'
                yield self.finding(supply.plain_source(amount.start, amount.end), message)
        yield from self._bare_amounts(analysis)
        for step in document.steps:
            yield from self._bare_numbers(step)

    def _broken(self, part: Part) -> Iterator[Finding]:
        text = folded(part.plain.text)
        fraction = (
            rf"(?<![\w/])(?:\d+ )?\d/ ?(?:{unit_pattern()})\b|(?<![\w.)] )"
            rf"(?<![\w.)])/\d ?(?:{unit_pattern()})\b"
        )
        for match in re.finditer(fraction, text):
            message = f'"{part.plain.text[slice(*match.span())]}" has only half of a fraction. Complete it.'
            yield self.finding(part.plain_source(*match.span()), message)
        matches = [one for one in _NO_NUMBER.finditer(text) if not _only_names_unit(part, text, one)]
        if part.kind == Kind.SUPPLY and not find_quantities(text):
            matches += filter(None, [_OPENING_UNIT.match(text)])
        for match in matches:
            message = f'"{part.plain.text[slice(*match.span())]}" has a unit, but no number. Add the number.'
            yield self.finding(part.plain_source(*match.span()), message)

    def _bare_amounts(self, analysis: Analysis) -> Iterator[Finding]:
        """Finds "Add 200 flour", where the list has the same number with a unit."""
        document = analysis.document
        for use in analysis.supply_uses.uses:
            taken = taking(document, use)
            if (
                len(use.lines) != 1
                or not taken.amounts
                or taken.amounts[0].unit
                or re.search(r"[^s]s\b", folded(taken.text))
            ):
                continue
            supply, number = document.supplies[use.lines[0]], taken.amounts[0]
            listed = [one for one in read_supply(supply.plain.text).amounts if one.is_measured]
            if any(one.low == number.low != 1 or 20 <= number.low <= one.high for one in listed):
                source = document.steps[use.span.sentence].plain_source(number.start, number.end)
                message = (
                    f'"{taken.text}" has no unit, where the list has "{supply.plain.text}". Add the unit.'
                )
                yield self.finding(source, message, related=[supply.source])

    def _bare_numbers(self, step: Part) -> Iterator[Finding]:
        text = folded(step.plain.text)
        for run in restatements(text):
            number, written = run[0], step.plain.text[run[0].start : run[0].end]
            source = step.plain_source(number.start, number.end)
            if _is_duration(text, number):
                yield self.finding(
                    source, f'"for {written}" has no unit. Say whether it is seconds, minutes or hours.'
                )
            elif _lacks_scale(text, number) and not any(
                one.dimension == Dimension.TEMPERATURE for one in find_quantities(text)
            ):
                yield self.lessened(
                    self.finding(source, f'"{written}" has no scale. Add °C or °F.'), Severity.SUGGESTION
                )


def _only_names_unit(part: Part, text: str, match: re.Match[str]) -> bool:
    """Tells "600 grams (g)", which explains its unit, and a step's "Volume (ml)", which is a label."""
    if " " in match[0]:
        return False
    if given := next(
        (one for one in find_quantities(text) if one.unit and one.end == match.start() - 1), None
    ):
        return any(one.unit == given.unit for one in find_quantities(f"1 {match[0].strip('()')}"))
    return part.kind != Kind.SUPPLY and match[0].startswith("(")


def _is_duration(text: str, number: Quantity) -> bool:
    before = text[: number.start]
    return bool(
        number.unit is None
        # "Bake these for 20 minutes and those for 35" has said its unit.
        and not any(
            one.dimension == Dimension.TIME and one.start < number.start
            for one in find_quantities(text)
            if "for " in text[: one.start] and not re.search(r"\bthen\b|;", text[one.end : number.start])
        )
        and text[number.end - 1].isdigit()
        and re.search(
            r"\bfor (?:(?:about|around|another|at least|approximately|roughly|a further|up to|~) ?)?$", before
        )
        and _AFTER_DURATION.match(text, number.end)
        and not _NO_DURATION.search(re.split(r"[,;]|\b(?:and|then)\b", before)[-1])
    )


def _lacks_scale(text: str, number: Quantity) -> bool:
    if (
        number.low < _LEAST_OVEN_DEGREES
        or not _OVEN.search(text)
        or re.search(r"\b(?:rotat|turn|angle)", text)
    ):
        return False
    is_placed = re.search(r"\b(?:at|to|on) $", text[: number.start])
    return number.dimension == Dimension.DEGREES or (number.unit is None and bool(is_placed))
