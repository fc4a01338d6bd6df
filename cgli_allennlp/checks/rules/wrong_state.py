from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.checks.conflict_rule import ConflictRule
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.flow.names import head, stems
from cgli_allennlp.text.conflicts import Contradiction, Reason
from cgli_allennlp.text.word_lists import word_tables

# Steps undo these without a word: a blender is switched on, a sealed jar is opened, and chocolate sets.
_PASSING_STATES = ("running", "open", "solid")


@Rule.register("wrong-state")
class WrongState(ConflictRule):
    """A thing is needed while it is off, unplugged, sealed, broken or melted.

    ```markdown
    1. Unplug the oven.
    2. Pour the batter into a tin.
    3. Bake the cake in the oven.
    ```

    In instructions, the verbs in `text/english.toml` suggest a pair of steps, and the TRIP model must agree
    that they clash. So a state that is worded with other verbs is missed. It is an error where the later step
    names a thing that is unplugged or broken. Otherwise, and in a story, it is a warning.
    """

    def covers(self, reason: Reason) -> bool:
        return not reason.is_gone

    def is_evident(self, analysis: Analysis, conflict: Contradiction) -> bool:
        name, use = analysis.entities[conflict.reason.entity].name, analysis.sentences[conflict.sentences[1]]
        # "The heat" is whichever burner a step needs.
        is_one_thing = head(name) not in stems("heat flame fire stove hob burner")
        is_known_state = any(
            conflict.reason.attribute == one["reason"][0] for one in word_tables("states").values()
        )
        # A hose that is disconnected has lost no power.
        is_only_disconnected = stems("disconnect")[0] in stems(analysis.sentences[conflict.sentences[0]])
        return (
            is_one_thing
            and is_known_state
            and not is_only_disconnected
            and head(name) in stems(use)
            and conflict.reason.attribute not in _PASSING_STATES
        )
