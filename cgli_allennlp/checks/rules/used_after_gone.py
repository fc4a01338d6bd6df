"""The rule `used-after-gone`."""

from cgli_allennlp.checks.conflict_rule import ConflictRule
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.text.conflicts import Reason


@Rule.register("used-after-gone")
class UsedAfterGone(ConflictRule):
    """Reports a thing that is used after it was discarded or used up."""

    def covers(self, reason: Reason) -> bool:
        return reason.is_gone
