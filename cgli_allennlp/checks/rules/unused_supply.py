"""The rule `unused-supply`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.analysis.result import Analysis, DocumentKind, Supply
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.flow import names
from cgli_allennlp.text.word_lists import word_set
from cgli_allennlp.text.words import root

_QUANTITY = re.compile(r"[\d./]+(?:\s|[a-z]{1,2}\s)")
_OPTIONAL = frozenset(map(root, word_set("checks.optional")))
_NEEDS_NO_STEP = _OPTIONAL | frozenset(map(root, word_set("checks.tool_headings")))


@Rule.register("unused-supply")
class UnusedSupply(Rule):
    """Reports each listed supply that no step uses."""

    severity = Severity.WARNING
    kinds = (DocumentKind.INSTRUCTIONS,)

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        if not analysis.replay or not analysis.replay.instructions.supplies:
            return
        # In a list that has tools too, a line with no quantity may be one.
        has_tools = any(thing.is_equipment for thing in analysis.replay.things[: len(analysis.supplies)])
        unused = [
            supply
            for supply, thing in zip(analysis.supplies, analysis.replay.things, strict=False)
            if not (supply.steps or any(len(mention.supplies) == 1 for mention in thing.mentions))
            and (not has_tools or _QUANTITY.match(supply.text))
            and not (_needs_no_step(analysis, supply) or _is_named(analysis, supply))
        ]
        listed = ", ".join(f'"{supply.text}"' for supply in unused)
        steps = zip(analysis.sentences, analysis.sources, strict=True)
        catch_all = next((source for sentence, source in steps if names.has_catch_all(sentence)), None)
        if unused and catch_all:
            message = f"This step takes supplies without naming them, so the use of {listed} is not checked."
            yield self.not_checked(catch_all, message)
        # No writer forgets this much. The model has missed a group, such as "the rest".
        elif len(unused) > max(len(analysis.supplies) / 3, 3):
            message = (
                f"No use was found for {len(unused)} supplies, too many to be slips. Check {listed} yourself."
            )
            yield self.not_checked(unused[0].source, message)
        else:
            for supply in unused:
                yield self.finding(supply.source, f'"{supply.text}" is listed, but no step uses it.')


def _needs_no_step(analysis: Analysis, supply: Supply) -> bool:
    """Tools, garnishes and options may go unmentioned, and so may a list that has no steps of its own."""
    heading = _heading(analysis, supply)
    has_steps = any(source.section == supply.source.section for source in analysis.sources)
    is_aside = _OPTIONAL.intersection(names.stems(supply.text)) or _NEEDS_NO_STEP.intersection(heading)
    # "Prepare the batter" uses all that is listed under "Batter".
    group = [one for one in analysis.supplies if _heading(analysis, one) == heading]
    is_in_named_group = (
        1 < len(group) < len(analysis.supplies) and sum(bool(one.steps) for one in group) < len(group) / 2
    )
    return bool(is_aside) or not has_steps or (is_in_named_group and not _said(analysis).isdisjoint(heading))


def _heading(analysis: Analysis, supply: Supply) -> tuple[str, ...]:
    above = (note for note in reversed(analysis.notes) if note.source.start < supply.source.start)
    return names.stems(next((note.text for note in above if note.kind == Kind.HEADING), ""))


def _said(analysis: Analysis) -> set[str]:
    stems = [stem for sentence in analysis.sentences for stem in names.stems(sentence)]
    # "Corn flour" is the list's "cornflour".
    return {*stems, *(first + second for first, second in pairwise(stems))}


def _is_named(analysis: Analysis, supply: Supply) -> bool:
    """The model may miss a use, so a name that stands anywhere in the steps counts as one."""
    said, own = _said(analysis), names.stems(names.supply_name(supply.text))
    others = {stem for one in analysis.supplies if one is not supply for stem in names.stems(one.text)}
    heads = {*own[-1:], *names.stems(re.split(r"[,(;]", supply.text)[0])[-1:]}
    return not own or said.issuperset(own) or any(names.is_among(head, said - others) for head in heads)
