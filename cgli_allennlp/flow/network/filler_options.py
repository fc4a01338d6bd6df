"""Lists the words that could fill an action's gap, and describes each in numbers."""

from collections import Counter
from dataclasses import dataclass

from cgli_allennlp.flow import names
from cgli_allennlp.flow.network.features import Features, Row, row_of
from cgli_allennlp.flow.network.layers import one_hot
from cgli_allennlp.flow.types import MentionKind
from cgli_allennlp.text.word_lists import word_list
from cgli_allennlp.text.words import FUNCTION_WORDS

USUAL_NAMES = word_list("results.names")
FEATURES = 52

# Words are offered from this many sentences on either side, and mentions from twice as many.
_NEAR_SENTENCES = 3
_MOST_EARLIER_MENTIONS = 40
_MOST_LATER_ACTIONS = 12
_LONGEST_WORDS = 3
_NO_DISTANCE = 9


@dataclass(frozen=True)
class Options:
    """Holds the words that could fill one action's gap. The usual names come after the text's own words."""

    action: int
    words: list[int]
    stems: list[str]
    wordings: list[str]
    rows: list[Row]


def options_for(features: Features, action: int) -> Options:
    """Reads the replay once it has carried out the action."""
    gap, words = _Meant(features, action), features.words
    own = gap.offered_words()
    usual = list(map(names.head, USUAL_NAMES))
    return Options(
        action,
        [*own, *range(len(words), len(words) + len(usual))],
        [*(words.stems[word] for word in own), *usual],
        [*map(gap.wording, own), *USUAL_NAMES],
        [*(gap.row(words.stems[word], word) for word in own), *(gap.row(stem, None) for stem in usual)],
    )


class _Meant:
    """Holds what the graph says of the result that a gap stands for."""

    def __init__(self, features: Features, action: int) -> None:
        self._features, self._action = features, action
        words, mentions, replay = features.words, features.mentions, features.replay
        self._sentence, own, taken = (
            features.verbs[action].sentence,
            features.owned[action],
            replay.effects[action].taken,
        )
        named = {thing for one in own for thing in replay.things.named_by(mentions[one].span)}
        # Of two results, the gap stands for the one that the action does not name.
        unnamed = [one for one in taken if one.contents.isdisjoint(named)] or taken
        steps = sorted({step for result in unnamed for step in result.history})
        self._history = [one for step in steps for one in features.owned[step]]
        self._contents = {thing for result in unnamed for thing in result.contents}
        self._holders = {replay.things.at(result.place) for result in unnamed}
        near = (
            index
            for index, one in enumerate(mentions)
            if abs(one.span.sentence - self._sentence) <= 2 * _NEAR_SENTENCES
        )
        offered = {*self._history[-_MOST_EARLIER_MENTIONS:], *near}
        self._mention_at = {words.within(mentions[one].span)[-1]: one for one in offered}
        materials = [one for one in self._history[::-1] if mentions[one].kind != MentionKind.EQUIPMENT]
        self._latest_first = list(map(self._head, materials))
        self._counts = Counter(self._latest_first)
        self._latest_names = [self._head(one) for one in materials if mentions[one].kind != MentionKind.NEW]
        self._title = [words.stems[word] for word in words.in_segment(0)]
        self._said = set(map(self._head, own))
        self._in_sentence = {words.stems[word] for word in words.in_sentence(self._sentence)}
        referring = (one for one in offered if mentions[one].kind in (MentionKind.KNOWN, MentionKind.RESULT))
        self._read_graph(materials)
        self._named_later = {self._head(one) for one in referring if mentions[one].action > action}

    def _read_graph(self, materials: list[int]) -> None:
        """Follows the result back to each thing's latest mention, and on to the names that it gets later."""
        mentions, replay = self._features.mentions, self._features.replay
        # For each head: its latest mention, and how many things have been added since.
        self._last_named = {
            self._head(one): (one, len(self._contents - replay.effects[mentions[one].action].result.contents))
            for one in materials[::-1]
        }
        self._next_named: dict[str, int] = {}
        for effect in replay.effects[self._action + 1 :][:_MOST_LATER_ACTIONS]:
            for result in (one for one in effect.taken if self._action in one.history):
                for one in self._features.owned[effect.result.action]:
                    is_inside = not result.contents.isdisjoint(replay.things.named_by(mentions[one].span))
                    is_meant = len(effect.taken) == 1 or is_inside or mentions[one].result == result.action
                    if is_meant and mentions[one].kind not in (MentionKind.NEW, MentionKind.EQUIPMENT):
                        self._next_named.setdefault(self._head(one), len(result.contents - self._contents))
        whole = replay.effects[self._action].result.contents
        self._share = len(whole) / max(len(replay.used), 1)
        self._is_main = self._action in replay.effects[-1].result.history
        self._in_text = set(self._features.words.stems)

    def offered_words(self) -> list[int]:
        words = self._features.words
        near = range(len(words.instructions.sentences))[
            max(self._sentence - _NEAR_SENTENCES, 0) : self._sentence + _NEAR_SENTENCES + 1
        ]
        verbs = {words.within(one).start for one in self._features.verbs if one.sentence in near}
        others = (
            word
            for group in (words.in_segment(0), *map(words.in_sentence, near))
            for word in group
            if word not in verbs
        )
        offered = {
            *self._mention_at,
            *(word for word in others if len(words.texts[word]) > 2 and words.texts[word].isalpha()),
        }
        return [
            word
            for word in sorted(offered)
            if words.texts[word].lower() not in FUNCTION_WORDS | names.PRONOUNS
        ]

    def row(self, stem: str, word: int | None) -> Row:
        """A usual name has no word."""
        features, words = self._features, self._features.words
        index = None if word is None else self._mention_at.get(word)
        mention = None if index is None else features.mentions[index]
        things = features.replay.things.named_by(mention.span) if mention else ()
        is_in_title, distance = word in words.in_segment(0), _NO_DISTANCE
        if word is not None and not is_in_title:
            distance = words.span(range(word, word + 1)).sentence - self._sentence
        return row_of(
            is_usual_name=word is None,
            is_in_title=is_in_title,
            shares_title_stem=(stem in self._title, stem in self._title[-1:]),
            kind=[mention is not None and mention.kind == kind for kind in MentionKind],
            is_own_mention=mention is not None and mention.action == self._action,
            is_in_history=index in self._history,
            is_in_result=not self._contents.isdisjoint(things),
            holds_result=not self._holders.isdisjoint(things),
            times_in_history=min(self._counts[stem], 3) / 3,
            is_latest=(stem in self._latest_first[:1], stem in self._latest_first[:3]),
            is_earliest=stem in self._latest_first[-1:],
            is_latest_name=stem in self._latest_names[:1],
            is_already_said=(stem in self._said, stem in self._in_sentence),
            is_named_later=stem in self._named_later,
            action_has_mentions=bool(self._said),
            distance=one_hot(distance, -3, -1, 0, _NO_DISTANCE - 1),
            result_size=one_hot(len(self._contents), 0, 1, 3),
            progress=(self._action / len(features.verbs), self._action >= len(features.verbs) - 2),
            **self._in_graph(stem),
        )

    def _in_graph(self, stem: str) -> dict[str, float | list[float]]:
        mentions, (latest, added) = self._features.mentions, self._last_named.get(stem, (None, 0))
        is_known, is_next = latest is not None, stem in self._next_named
        peers = [] if latest is None else self._features.owned[mentions[latest].action]
        refers_back = latest is not None and mentions[latest].kind != MentionKind.NEW
        return {
            "added_since": [is_known * one for one in one_hot(added, 0, 1, 3)],
            "last_referred_back": [refers_back, refers_back and not added],
            "named_among": is_known
            / max(sum(mentions[one].kind != MentionKind.EQUIPMENT for one in peers), 1),
            "is_only_thing": is_known and len(self._contents) == 1,
            "added_until_named": [is_next * one for one in one_hot(self._next_named.get(stem, 0), 0, 2)],
            "is_next_name": stem in list(self._next_named)[:1],
            "is_named_before_and_after": is_known and is_next,
            "is_in_text": stem in self._in_text,
            "has_other_names": [bool(self._latest_names), bool(self._next_named)],
            "share_of_all": self._share,
            "title_for_whole": [(stem in self._title[-1:]) * one for one in (self._share, self._is_main)],
        }

    def wording(self, word: int) -> str:
        words = self._features.words
        text = words.texts[word]
        if word in self._mention_at:
            whole = words.within(self._features.mentions[self._mention_at[word]].span)
            text = words.instructions.text(words.span(whole[-_LONGEST_WORDS:]))
        return text.lower() if text.istitle() or text.capitalize() == text else text

    def _head(self, mention: int) -> str:
        return names.head(self._features.words.instructions.text(self._features.mentions[mention].span))
