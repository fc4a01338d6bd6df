"""Reads the dashes and the words that people write for "absent" and "unknown"."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from cgli_allennlp.propara.types import ABSENT, UNKNOWN, Action, Change, Entity
from cgli_allennlp.text.spelling import standard

logger = logging.getLogger(__name__)

_MEANINGS = {
    **dict.fromkeys(("none", "null", "nowhere", "nothing", "absent", "gone", "destroyed"), ABSENT),
    **dict.fromkeys(("nonexistent", "non-existent", "not exist", "does not exist", "doesn't exist"), ABSENT),
    **dict.fromkeys(("unknown", "unk", "not known", "unknown location", "unspecified", "unclear"), UNKNOWN),
}
# These could mean either, or "as before". ProPara's own files have the first two as places.
_UNCLEAR = {"nil", "somewhere", "n/a", "na", "nan", "same", "ditto", "unchanged", "no change"}
_MINUS_SIGNS = "\u2212\u2043\u2500\u02d7\u2796"
_OPENING_QUOTES, _CLOSING_QUOTES = '"\u201c', '"\u201d'


class StateWords:
    """Reads one file's states, and remembers those that its author should hear about."""

    def __init__(self) -> None:
        # Each word with what it was read as, which is None for a place.
        self._seen: Counter[tuple[str, str | None]] = Counter()

    def meant(self, text: str) -> str:
        """Returns the state that `text` stands for. In quotation marks, a word such as "none" is a place."""
        text = standard(text).strip()
        if _is_quoted_word(text):
            return text[1:-1]
        meaning = _meaning(text)
        if _is_doubtful(text) and not _is_dash(text):
            self._seen[text, meaning] += 1
        return meaning or text

    def literal(self, text: str) -> str:
        """Returns `text` as it stands, as the official scorers take it."""
        if _is_doubtful(text.strip()):
            self._seen[text.strip(), None] += 1
        return text

    def for_steps(self, steps: Sequence[Sequence[str]]) -> Callable[[str], str]:
        """Returns `literal`, unless more of the `steps` (action, before, after) are valid as they are meant.

        So whatever the official scorer accepts is read as it reads it.
        """
        as_written, as_meant = (
            sum(_is_valid(action, read(before), read(after)) for action, before, after in steps)
            for read in (str, lambda text: _meaning(text.strip()) or text)
        )
        return self.meant if as_meant > as_written else self.literal

    def entity(self, entity: Entity) -> Entity:
        """Returns the `entity` with each state as it is meant, and the actions that follow from those."""
        states = tuple(map(self.meant, entity.states))
        if states == entity.states:
            return entity
        return replace(entity, changes=Entity.from_states(entity.name, states).changes)

    def warn(self, source: Path | str) -> None:
        """Warns of the words that were met in this `source`."""
        read = [f'"{word}" as "{meaning}"' for word, meaning in self._seen if meaning]
        kept = [f'"{word}"' for word, meaning in self._seen if not meaning]
        if read:
            logger.warning(
                "%s: read %s. If such a word is a place, put it in quotation marks.", source, ", ".join(read)
            )
        if kept:
            logger.warning(
                "%s: %s is taken for a place, as the official scorers take it. If you mean absent or "
                'unknown, write "-" or "?" (in the sentence-level format, null or unk).',
                *(source, ", ".join(kept)),
            )


def written(state: str) -> str:
    """Returns the text that `StateWords.meant` reads as this `state`."""
    return f'"{state}"' if _is_doubtful(state) or _is_quoted_word(state) else state


def _is_dash(text: str) -> bool:
    return bool(text) and all(unicodedata.category(one) == "Pd" or one in _MINUS_SIGNS for one in text)


def _meaning(text: str) -> str | None:
    if _is_dash(text):
        return ABSENT
    return UNKNOWN if re.fullmatch("[?\uff1f]+", text) else _MEANINGS.get(_word(text))


def _is_doubtful(text: str) -> bool:
    if text in (ABSENT, UNKNOWN):
        return False
    return bool(_meaning(text)) or _word(text) in _UNCLEAR


def _is_quoted_word(text: str) -> bool:
    inner = text.lstrip(_OPENING_QUOTES).rstrip(_CLOSING_QUOTES)
    return _is_doubtful(inner) and text[0] in _OPENING_QUOTES and text[-1] in _CLOSING_QUOTES


def _word(text: str) -> str:
    return text.lower().replace("\u2019", "'").replace("_", " ").strip("()[]<>. ")


def _is_valid(action: str, before: str, after: str) -> bool:
    name = action.strip().upper()
    return name in Action.__members__ and Change(Action(name), before, after).is_valid()
