"""The words that show that a step does away with a thing. The flow model finds others, as a guess."""

import re

from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.types import ActionKind
from cgli_allennlp.flow.verbs import clause_of, has_verb
from cgli_allennlp.text.word_lists import word_list

_THING = r"(?:[\w'-]+ ){0,5}"
_DISPOSAL = re.compile(
    r"\b(?:discard\b|dispose of|get rid of|do away with|^(?:bin|trash|compost"
    r"|dump|ditch|scrap) (?:the|your|all|it|them)\b"
    rf"|(?:throw|toss|chuck) {_THING}(?:away|out)\b(?! (?:on|onto|of"
    rf"|over)\b)|(?:pour|tip|flush|wash) {_THING}away\b"
    rf"|(?:in|into|onto|down|to) (?:the|a|your) (?:\w+ )?(?:{'|'.join(word_list('checks.waste'))})\b"
    r"|down the sink|^(?:feed|give) .*\bto (?:the|a|your) )"
)
_KEEPING = re.compile(r"\b(?:aside|side|reserv\w+|keep\w*|sav(?:e|ing)|retain\w*|later|collect\w*)\b")
_CONSUMING = word_list("checks.consuming")


def says_disposal(text: str) -> bool:
    return _DISPOSAL.search(text.lower()) is not None


def is_plain_disposal(replay: Replay, action: int) -> bool:
    return says_disposal(clause_of(replay, action)) or has_verb(replay, action, _CONSUMING)


def is_disposal(replay: Replay, action: int) -> bool:
    sentence = replay.instructions.sentences[replay.actions[action].span.sentence]
    is_guessed = replay.actions[action].kind == ActionKind.DISCARD and not _KEEPING.search(sentence.lower())
    return is_guessed or is_plain_disposal(replay, action)
