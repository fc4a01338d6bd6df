import re
from collections.abc import Iterator

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.analysis.kinds import Answer, DocumentKind
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.supplies.lines import name_of, stems
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.text.quantities.quantity import folded

_LABEL = r"#?\d{1,3}(?:\.\d{1,2})*[a-z]?\b"
_REFERENCE = re.compile(
    rf"\bsteps? \(?(?P<labels>{_LABEL}(?:(?: ?[-\u2010-\u2015&] ?|,? (?:to"
    rf"|through|thru|and|or) |, )(?:step )?{_LABEL})*)"
    r"(?! ?(?:times|more|x\b|min|sec|hour))"
)
# It is another document's step.
_ELSEWHERE = re.compile(r"\)? (?:of|in|from|on) (?!this\b|the (?:same|other)\b|order\b|turn\b|reverse\b)")
_REPEAT = re.compile(r"\b(?:repeat\w*|redo|back to|return to)\b[^.;]{0,25}$")
_SKIP = re.compile(
    r"\b(?:skip|jump|proceed|continue|move on|go (?:straight|directly"
    r"|on|ahead))\b(?: \w+)? (?:to|with|at|from) $"
)
_PAST = re.compile(r"\b(?:from|(?:made|\w{3,}ed|set aside|did|kept) (?:\w+ )?(?:in|at|during)) $")
_THING = re.compile(
    r"\b(?:the|your) ((?:[\w-]+ ){1,3}?)(?:(?:that |which )?you \w+ |made |\w+ed )?(?:from|in) $"
)


@Rule.register("bad-step-reference")
class BadStepReference(Rule):
    """A step refers to one that is not there, or to the wrong one.

    ```markdown
    1. Heat the oven.
    2. Whisk the honey and mustard into a glaze.
    3. Brush the ham with the glaze from step 1.
    4. Repeat step 9.
    ```

    It also reports a step that repeats itself or a later one, a skip backwards, and a result from a step that
    is still to come. A step "of" another document is left alone.
    """

    severity = Severity.WARNING
    kinds = (DocumentKind.INSTRUCTIONS,)
    needs = (Answer.FLOW,)

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for index, step in enumerate(analysis.document.steps):
            text = folded(step.plain.text)
            for reference in _REFERENCE.finditer(text):
                is_link = re.search(r"\]\((?!#)", step.text) or reference.start() == 0
                if is_link or (
                    _ELSEWHERE.match(text, reference.end()) and not _REPEAT.search(text[: reference.start()])
                ):
                    continue
                source, written = (
                    step.plain_source(*reference.span()),
                    step.plain.text[slice(*reference.span())],
                )
                steps = _numbered(analysis, index)
                if not steps:
                    yield self.not_checked(
                        source, f'The steps have no numbers, so "{written}" is not checked.'
                    )
                    continue
                labels = [label.lstrip("#") for label in re.findall(_LABEL, reference["labels"])]
                if fault := _fault(analysis, index, text[: reference.start()], labels, steps):
                    complaint, related = fault
                    sources = [analysis.sources[one] for one in related]
                    yield self.finding(
                        source, f'"{written}" {complaint}. Correct the number.', related=sources
                    )


def _numbered(analysis: Analysis, sentence: int) -> dict[str, list[int]]:
    """Returns the sentences of each label. Those of the sentence's own procedure hide the others'."""
    own: dict[str, list[int]] = {}
    others: dict[str, list[int]] = {}
    for index, source in enumerate(analysis.sources):
        if source.label:
            steps = own if source.section == analysis.sources[sentence].section else others
            steps.setdefault(source.label.lower().rstrip("."), []).append(index)
    return others | own


def _fault(
    analysis: Analysis, sentence: int, before: str, labels: list[str], steps: dict[str, list[int]]
) -> tuple[str, list[int]] | None:
    def sentences_of(label: str) -> list[int]:
        # "Step 3" has 3.1 and 3a in it, and "3a" may be an unlabelled part of step 3.
        inner = (one for one in steps if re.fullmatch(rf"{re.escape(label)}(?:\.\d.*|[a-z])?", one))
        outer = re.sub(r"(?:\.\d+|[a-z])$", "", label)
        return (
            [at for one in inner for at in steps[one]]
            or steps.get(outer, [])
            or [at for one in steps if one.endswith(f".{label}") for at in steps[one]]
        )

    if missing := [label for label in labels if not sentences_of(label)]:
        # An item of the numbered list may have been read as a supply or a note.
        if re.search(rf"^\s*{re.escape(missing[0])}[.)]\s", analysis.document.text, re.MULTILINE):
            return None
        last = max(steps, key=lambda label: steps[label][-1])
        return f"refers to step {missing[0]}, but there is none, and the last is {last}", []
    first, last_named = sentences_of(labels[0]), sentences_of(labels[-1])
    is_later = min(last_named) > sentence
    if len(labels) == 2 and min(first) > max(last_named) and not re.search(r"reverse", before):
        return "runs backwards", []
    if _REPEAT.search(before) and (is_later or min(first) == sentence):
        return "repeats a step that is still to come" if is_later else "repeats itself", []
    if _SKIP.search(before) and max(first) <= sentence and (sentence in first or "skip" in before):
        return "does not lead forwards", []
    if (
        _PAST.search(before)
        and not _SKIP.search(before)
        and (min(first) > sentence or min(first) == sentence)
    ):
        return "looks back to a step that has not been done", []
    if len(labels) == 1 and (thing := _THING.search(before)) and max(first) < sentence:
        return _wrong_source(analysis, sentence, thing[1].strip(), first)
    return None


def _wrong_source(
    analysis: Analysis, sentence: int, thing: str, named: list[int]
) -> tuple[str, list[int]] | None:
    """A step that does not name a thing may still work on it, so the flow graph must agree."""
    assert analysis.replay
    words, replay = set(name_of(thing)) - set(stems("mixture mix")), analysis.replay
    naming = [
        index for index in range(sentence) if words and words.issubset(stems(analysis.sentences[index]))
    ]
    if not naming or any(words.intersection(stems(analysis.sentences[index])) for index in named):
        return None
    results = [
        effect.result
        for action, effect in zip(replay.actions, replay.effects, strict=True)
        if action.span.sentence in named
    ]
    if any(replay.actions[one].span.sentence in naming for result in results for one in result.history):
        return None
    return f'does not have "{thing}", which is in {analysis.numbering.name(naming[-1])}', naming[-1:]
