"""The rule `unlisted-supply`."""

from collections.abc import Iterator

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.analysis.result import Analysis, DocumentKind
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.flow import names
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.things import ThingKind
from cgli_allennlp.flow.types import Mention, MentionKind
from cgli_allennlp.flow.verbs import has_verb, is_hedged
from cgli_allennlp.text.word_lists import word_list, word_set

_TAKEN_FOR_GRANTED = frozenset(map(names.head, word_set("checks.unlisted")))
_PARTS = frozenset(map(names.head, word_set("checks.parts")))
_RESULT_NAMES = frozenset(map(names.head, word_set("results.names", "checks.made")))
_SERVING = word_list("checks.serving")


@Rule.register("unlisted-supply")
class UnlistedSupply(Rule):
    """Reports each material that a step brings in, and that the list of supplies lacks."""

    severity = Severity.WARNING
    kinds = (DocumentKind.INSTRUCTIONS,)
    least_confidence = 0.25

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        replay = analysis.replay
        if not replay or not replay.instructions.supplies:
            return
        for section in dict.fromkeys(supply.source.section for supply in analysis.supplies):
            lines = [supply.text for supply in analysis.supplies if supply.source.section == section]
            missing = [
                one
                for one in self._missing(replay, lines)
                if replay.instructions.section(one.span) == section
            ]
            # A list that lacks this much, such as a list of tools, was never meant to be whole.
            if len(missing) > max(len(lines) / 2, 1):
                named = ", ".join(f'"{replay.instructions.text(one.span)}"' for one in missing)
                message = (
                    f"The list of supplies seems not to be meant as a whole one, since it lacks {named}."
                )
                yield self.not_checked(analysis.source_at(*missing[0].span), message)
                continue
            for mention in missing:
                message = (
                    f'"{replay.instructions.text(mention.span)}" is used, but is not in the list of supplies.'
                )
                yield self.finding(analysis.source_at(*mention.span), message, mention.confidence)

    def _missing(self, replay: Replay, lines: list[str]) -> list[Mention]:
        """Returns the first mention of each missing thing."""
        firsts = (thing.mentions[0] for thing in replay.things if thing.kind == ThingKind.UNLISTED)
        unlisted = [one for one in firsts if (one.confidence or 1) >= self.least_confidence]
        namesakes = [one for thing in replay.things for one in thing.mentions if _is_namesake(replay, one)]
        found: dict[tuple[str, ...], Mention] = {}
        for mention in sorted([*unlisted, *namesakes], key=lambda one: one.span):
            name = replay.instructions.text(mention.span)
            is_granted = not _TAKEN_FOR_GRANTED.isdisjoint(names.stems(name))
            if not (is_granted or _is_listed(name, lines) or _is_no_supply(replay, mention)):
                found.setdefault(names.stems(name), mention)
        return list(found.values())


def _is_namesake(replay: Replay, mention: Mention) -> bool:
    """For want of a better line, the model links "oyster sauce" to the soy sauce of another mention."""
    words = replay.instructions.text(mention.span).lower().split()
    kinds = {stem for word in words[:-1] if not word.endswith(("ed", "en")) for stem in names.stems(word)}
    if mention.kind != MentionKind.NEW or not kinds or not mention.supplies:
        return False
    for supply in mention.supplies:
        line = set(names.stems(replay.instructions.supplies[supply]))
        others = (names.stems(replay.instructions.text(one.span)) for one in replay.things[supply].mentions)
        is_claimed = any(len(other) > 1 and line.issuperset(other) for other in others)
        if not is_claimed or not line.isdisjoint(kinds) or names.head(words[-1]) not in line:
            return False
    return True


def _is_no_supply(replay: Replay, mention: Mention) -> bool:
    """Tells an alternative, an aside, a serving suggestion, a part of something else, or the dish itself."""
    sentence, (_, start, end) = replay.instructions.sentences[mention.span.sentence], mention.span
    before, name = sentence[:start], names.head(sentence[start:end])
    is_aside = (
        before.count("(") > before.count(")") or before.endswith(" or ") or is_hedged(replay, mention.action)
    )
    is_result = name in _RESULT_NAMES and len(names.stems(sentence[start:end])) == 1
    return (
        is_aside
        or is_result
        or has_verb(replay, mention.action, _SERVING)
        or sentence[end:].startswith((" of ", " from "))
    )


def _is_listed(name: str, lines: list[str]) -> bool:
    """A list with only white sugar has "sugar", but not "brown sugar". One with eggs has "egg yolks"."""
    own = names.stems(name)
    for line in lines:
        stems, listed = names.stems(line), names.stems(names.supply_name(line))
        agrees = len(own) == 1 or not set(own[:-1]).isdisjoint(stems) or listed == own[-1:]
        is_part = names.head(name) in _PARTS and not set(own[:-1]).isdisjoint(listed[-1:])
        if is_part or (agrees and names.is_among(names.head(name), stems)):
            return True
    return False
