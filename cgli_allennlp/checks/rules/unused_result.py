from collections.abc import Iterator

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.analysis.kinds import DocumentKind
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.flow import names
from cgli_allennlp.flow.describing import result_name
from cgli_allennlp.flow.replay import Replay, Result
from cgli_allennlp.flow.types import ActionKind, MentionKind
from cgli_allennlp.text.word_lists import word_set
from cgli_allennlp.text.words import root

_FINISHING = frozenset(map(root, word_set("checks.finishing")))


@Rule.register("unused-result")
class UnusedResult(Rule):
    """Reports each mixture that is prepared, and then never used, served or discarded."""

    severity = Severity.WARNING
    kinds = (DocumentKind.INSTRUCTIONS,)
    # Below this, a left-over result is nearly always a link that the model has missed.
    least_confidence = 0.65

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        replay = analysis.replay
        if not replay:
            return
        for section in dict.fromkeys(replay.instructions.sections):
            left = [
                one
                for one in replay.at_hand.values()
                if one.contents and replay.instructions.section(replay.actions[one.action].span) == section
            ]
            # The last thing that the steps work on is what they are for.
            for result in sorted(left, key=lambda one: (one.touched, one.action))[:-1]:
                mixing = [
                    index for index in result.history if replay.actions[index].kind == ActionKind.COMBINE
                ]
                is_sure = (replay.actions[result.action].left_over or 0) >= self.least_confidence
                if mixing and is_sure and _is_forgotten(replay, result):
                    action = replay.actions[max(mixing)]
                    message = f"No later step uses {result_name(replay, result)}."
                    yield self.finding(
                        analysis.sources[action.span.sentence],
                        message,
                        replay.actions[result.action].left_over,
                    )


def _is_forgotten(replay: Replay, result: Result) -> bool:
    last, sentences = replay.actions[result.action].span, replay.instructions.sentences
    listed = [thing for thing in result.contents if thing < len(replay.instructions.supplies)]
    if (
        result.is_remainder
        or len(listed) < 2
        or _FINISHING.intersection(names.stems(sentences[last.sentence]))
    ):
        return False
    if any(map(names.has_catch_all, sentences[last.sentence + 1 :])):
        return False
    # The model may miss a link, so a later step that names any of it counts as a use.
    later = [
        one for index in range(result.action + 1, len(replay.actions)) for one in replay.mentions_of(index)
    ]
    own = {
        names.head(replay.instructions.text(one.span))
        for index in result.history
        for one in replay.mentions_of(index)
    }
    return not any(
        (one.kind != MentionKind.NEW and result.contents.intersection(one.supplies))
        or (not one.supplies and names.head(replay.instructions.text(one.span)) in own)
        for one in later
    )
