from cgli_allennlp.analysis.clashes.disposal import is_plain_disposal
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.checks.conflict_rule import ConflictRule
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.flow import names
from cgli_allennlp.flow.types import ActionKind
from cgli_allennlp.text.conflicts import Contradiction, Reason


@Rule.register("used-after-gone")
class UsedAfterGone(ConflictRule):
    """A thing is used after it was discarded or used up.

    ```markdown
    1. Strain the stock into a jug.
    2. Throw away the stock.
    3. Pour the stock over the rice.
    ```

    It also reports "the remaining butter" after "all of the butter". Nothing is reported if only a part was
    discarded, if discarding was optional, or if a later step makes, brings in or spins out a new one. It is
    an error where the words plainly throw the thing away, and no step between could have made more.
    Otherwise, and in a story, it is a warning.
    """

    def covers(self, reason: Reason) -> bool:
        return reason.is_gone

    def is_evident(self, analysis: Analysis, conflict: Contradiction) -> bool:
        replay, (cause, use) = analysis.replay, conflict.sentences
        assert replay
        name = analysis.entities[conflict.reason.entity].name
        actions = [(index, one.span.sentence, one.kind) for index, one in enumerate(replay.actions)]
        is_said = any(
            sentence == cause
            and is_plain_disposal(replay, index)
            and any(
                names.head(replay.instructions.text(one.span)) == names.head(name)
                for one in replay.objects_of(index)
            )
            for index, sentence, _ in actions
        )
        makes_more = any(cause < at < use and kind == ActionKind.COMBINE for _, at, kind in actions)
        return is_said and (not makes_more or names.is_listed(replay.instructions, name))
