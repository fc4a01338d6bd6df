"""The words that show that a step does away with a thing. The flow model finds others, as a guess."""

import re

from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.things import is_material
from cgli_allennlp.flow.types import ActionKind
from cgli_allennlp.flow.verbs import clause_of, has_verb
from cgli_allennlp.text.word_lists import word_list

_THING = r"(?:[\w'-]+ ){0,5}"
_AWAY = r"(?<!right )(?<!straight )away\b(?! from)"
_WASTE, _BINS, _ANIMALS = ("|".join(word_list(f"checks.{name}")) for name in ("waste", "bins", "animals"))
# "The drain cleaner" is no drain.
_NOUN_ENDS = r"\b(?=\s*(?:$|[^\w\s]|(?:and|or|then|when|once|after|before|with|as|to|for|at|in|by|now)\b))"
_DISPOSAL = re.compile(
    "|".join(
        [
            r"\b(?:discard\b|dispose of|get rid of|do away with)",
            r"^(?:bin|trash|compost|ditch|scrap) (?:the|your|all|it|them)\b",
            # Cooks also dump things into a bowl.
            r"^dump (?:out )?(?:the|your|all|it|them)\b(?!.*\b(?:in|into|on|onto|over|to|back)\b)",
            rf"\b(?:throw|toss|chuck) {_THING}(?:{_AWAY}|out\b(?! (?:on|onto|of|over|into)\b))",
            rf"\b(?:pour|tip|flush|wash) {_THING}{_AWAY}",
            rf"\b(?:in|into|onto|down|to) (?:the|a|your) (?:\w+ )?(?:{_WASTE})(?: (?:{_BINS}))?{_NOUN_ENDS}",
            # A "storage bin" keeps things.
            rf"\b(?:in|into) the (?:recycling |kitchen )?bin{_NOUN_ENDS}",
            r"\bdown the sink\b|^dump .*\b(?:in|into) the sink\b",
            rf"^(?:feed|give) .*\bto (?:the|a|your) (?:\w+ )?(?:{_ANIMALS})s?{_NOUN_ENDS}",
        ]
    )
)
_FORBIDDEN = re.compile(r"(?:\b(?:not|never|avoid|instead of|rather than)|n['\u2019]t)\b[^,;)]*")
_KEEPING = re.compile(r"\b(?:aside|side|reserv\w+|keep\w*|sav(?:e|ing)|retain\w*|later|collect\w*)\b")
_CONSUMING = word_list("checks.consuming")
# "Eat the soup hot" says how to serve it, and some may be left.
_SERVING = re.compile(r"^(?:eat|drink) .*\b(?:hot|warm|cold|chilled|fresh|\w+ly|with|within|while|as is)\b")


def says_disposal(text: str) -> bool:
    return _DISPOSAL.search(_FORBIDDEN.sub("", text.lower())) is not None


def is_plain_disposal(replay: Replay, action: int) -> bool:
    clause = clause_of(replay, action)
    return says_disposal(clause) or (has_verb(replay, action, _CONSUMING) and not _SERVING.match(clause))


def is_disposal(replay: Replay, action: int) -> bool:
    sentence = replay.instructions.sentences[replay.actions[action].span.sentence]
    is_guessed = replay.actions[action].kind == ActionKind.DISCARD and not _KEEPING.search(sentence.lower())
    # The model also takes "Empty the flask" and "Release the pump" for throwing those away.
    is_guessed &= all(map(is_material, replay.objects_of(action)))
    return is_guessed or is_plain_disposal(replay, action)
