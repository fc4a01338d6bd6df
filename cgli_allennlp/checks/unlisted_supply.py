"""The rule `unlisted-supply`."""

from collections.abc import Iterator

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.flow import names
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.things import ThingKind
from cgli_allennlp.flow.types import Mention
from cgli_allennlp.text.word_lists import word_set

_TAKEN_FOR_GRANTED = frozenset(map(names.head, word_set("checks.unlisted")))


@Rule.register("unlisted-supply")
class UnlistedSupply(Rule):
    """Reports each material that a step brings in, and that the list of supplies lacks."""

    severity = Severity.WARNING
    least_confidence = 0.6

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        replay = analysis.replay
        if not replay or not replay.instructions.supplies:
            return
        for section in dict.fromkeys(supply.source.section for supply in analysis.supplies):
            lines = [supply.text for supply in analysis.supplies if supply.source.section == section]
            firsts = [thing.mentions[0] for thing in replay.things if thing.kind == ThingKind.UNLISTED]
            missing = [
                mention
                for mention in firsts
                if replay.instructions.section(mention.span) == section
                and (mention.confidence or 1) >= self.least_confidence
                and not _is_part_of_another(replay, mention)
                and not _is_accounted_for(replay.instructions.text(mention.span), lines)
            ]
            # A list that lacks this much, such as a list of tools, was never meant to be whole.
            for mention in missing if len(missing) <= max(len(lines) / 2, 1) else ():
                message = (
                    f'"{replay.instructions.text(mention.span)}" is used, but is not in the list of supplies.'
                )
                yield self.finding(analysis.source_at(*mention.span[:2]), message, mention.confidence)


def _is_part_of_another(replay: Replay, mention: Mention) -> bool:
    """The juice of a listed lemon needs no line of its own."""
    following = replay.instructions.sentences[mention.span.sentence][mention.span.end :]
    return following.startswith((" of ", " from "))


def _is_accounted_for(name: str, lines: list[str]) -> bool:
    own = names.stems(name)
    is_listed = any(
        names.head(name) in names.stems(line) and _agrees(own, names.stems(line)) for line in lines
    )
    return is_listed or not _TAKEN_FOR_GRANTED.isdisjoint(own)


def _agrees(own: tuple[str, ...], line: tuple[str, ...]) -> bool:
    """ "Brown sugar" is not in a list that has only "white sugar"."""
    return len(own) == 1 or not set(own[:-1]).isdisjoint(line) or line[:1] == own[-1:]
