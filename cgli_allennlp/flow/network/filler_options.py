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
FEATURES = 33

# Words are offered from this many sentences on either side, and mentions from twice as many.
_NEAR_SENTENCES = 3
_MOST_EARLIER_MENTIONS = 40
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
    # Whether the graph lets each word be the name of the result. The others are there to be learned against.
    is_allowed: list[bool]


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
        list(map(gap.may_name, [*(words.stems[word] for word in own), *usual])),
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
        self._named_later = {self._head(one) for one in referring if mentions[one].action > action}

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
        )

    def may_name(self, stem: str) -> bool:
        """Rules out a minor ingredient, and a name that the result does not have yet, such as the title's."""
        mentions = self._features.mentions
        own = [mentions[one] for one in self._history if self._head(one) == stem]
        if not own:
            return stem in map(names.head, USUAL_NAMES) and stem not in self._title
        is_named = any(one.kind in (MentionKind.RESULT, MentionKind.PRODUCT) for one in own)
        is_holder = all(one.kind == MentionKind.EQUIPMENT for one in own)
        peers = [
            one for one in self._features.owned[own[-1].action] if mentions[one].kind != MentionKind.EQUIPMENT
        ]
        # As in "Add the spinach, and cook until wilted".
        is_just_added = len(peers) == 1 and stem in self._latest_first[:1]
        return is_named or is_holder or is_just_added or len(self._contents) <= 2 or stem in self._title

    def wording(self, word: int) -> str:
        words = self._features.words
        text = words.texts[word]
        if word in self._mention_at:
            whole = words.within(self._features.mentions[self._mention_at[word]].span)
            text = words.instructions.text(words.span(whole[-_LONGEST_WORDS:]))
        return text.lower() if text.istitle() or text.capitalize() == text else text

    def _head(self, mention: int) -> str:
        return names.head(self._features.words.instructions.text(self._features.mentions[mention].span))
