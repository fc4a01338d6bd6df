"""The rule `wrong-state`."""

from cgli_allennlp.checks.conflict_rule import ConflictRule
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.text.conflicts import Reason


@Rule.register("wrong-state")
class WrongState(ConflictRule):
    """Reports a thing that is needed while it is off, unplugged, sealed, broken or the like."""

    def covers(self, reason: Reason) -> bool:
        return not reason.is_gone
