"""Describes in numbers how an action relates to each supply, each result at hand and each container."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cgli_allennlp.flow import names
from cgli_allennlp.flow.network.encoder import Words
from cgli_allennlp.flow.network.layers import one_hot
from cgli_allennlp.flow.network.naming import counted
from cgli_allennlp.flow.replay import Replay, Result
from cgli_allennlp.flow.things import ThingKind
from cgli_allennlp.flow.types import ActionKind, Mention, MentionKind
from cgli_allennlp.text.spans import Span

SUPPLY_FEATURES = 21
REFERENCE_FEATURES = 10
RESULT_FEATURES = REFERENCE_FEATURES + 33
UNMADE_FEATURES = 8
PLACE_FEATURES = 25

# In a long text, an action chooses among this many results, and among as many containers.
_MOST_OPTIONS = 16
_REFERRING = (MentionKind.KNOWN, MentionKind.RESULT)
_DIVIDED = names.head("divided")

Row = list[float]


@dataclass(frozen=True)
class Choices:
    """Holds what one action can take, with a row of features for each."""

    action: int
    supplies: list[Row]
    results: list[Result]
    result_rows: list[Row]
    # The mentions in each result's history.
    result_mentions: list[list[int]]
    # For each mention that refers back: a row for each result, and the features of its naming none.
    references: dict[int, tuple[list[Row], Row]]


@dataclass(frozen=True)
class Places:
    """Holds where one action can leave its result. The first option is a place with no name."""

    action: int
    things: list[int | None]
    mentions: list[int | None]
    # For the place of a result that the action takes, the action's mention of that result.
    bases: list[int | None]
    rows: list[Row]


class Features:
    """Reads a replay as it stands before its next action."""

    def __init__(
        self,
        words: Words,
        verbs: Sequence[Span],
        mentions: Sequence[Mention],
        naming: np.ndarray,
        likeness: np.ndarray,
    ) -> None:
        """`naming` has shape (mentions, supplies), and `likeness` (mentions, mentions)."""
        self.words, self.verbs, self.mentions = words, verbs, mentions
        self.replay = Replay(words.instructions, mentions)
        self._naming, self._likeness = naming, likeness
        self._stems = [names.stems(words.instructions.text(one.span)) or ("",) for one in mentions]
        self._things = [self.replay.things.named_by(one.span) for one in mentions]
        self._verb_stems = [words.stems[words.within(verb).start] for verb in verbs]
        self._supply_stems = [
            names.stems(names.supply_name(line)) or ("",) for line in words.instructions.supplies
        ]
        self.owned: list[list[int]] = [[] for _ in verbs]
        for index, mention in enumerate(mentions):
            self.owned[mention.action].append(index)

    def choices(self) -> Choices:
        action = len(self.replay.actions)
        referring = [one for one in self.owned[action] if self.mentions[one].kind != MentionKind.EQUIPMENT]
        named = {thing for one in self.owned[action] for thing in self._things[one]}
        latest_first = sorted(self.replay.at_hand.values(), key=lambda one: (-one.touched, -one.action))
        results = (
            latest_first[:_MOST_OPTIONS]
            + [one for one in latest_first[_MOST_OPTIONS:] if one.contents & named][:4]
        )
        histories = [
            [one for step in sorted(result.history) for one in self.owned[step]] for result in results
        ]
        rows = {
            one: [self._reference(one, *pair) for pair in zip(results, histories, strict=True)]
            for one in referring
        }
        result_rows = [
            [
                *np.max([[0.0] * REFERENCE_FEATURES, *(rows[one][rank] for one in referring)], axis=0),
                *self._result(action, rank, results, history),
            ]
            for rank, history in enumerate(histories)
        ]
        references = {
            one: (rows[one], self._unmade(one, results))
            for one in referring
            if self.mentions[one].kind in _REFERRING
        }
        return Choices(action, self._supplies(action), results, result_rows, histories, references)

    def _supplies(self, action: int) -> list[Row]:
        count, own, used = len(self._supply_stems), self.owned[action], self.replay.used
        if not count:
            return []

        def named(mentions: Sequence[int]) -> np.ndarray:
            return self._naming[list(mentions)].max(0, initial=0)

        new = [one for one in own if self.mentions[one].kind == MentionKind.NEW]
        now, sentence = named(own), self.verbs[action].sentence
        before = named([index for index, one in enumerate(self.mentions) if one.action < action])
        after = named([index for index, one in enumerate(self.mentions) if one.action > action])
        nearby = named(
            [
                i
                for i, one in enumerate(self.mentions)
                if one.span.sentence == sentence and one.action != action
            ]
        )
        said = {self.words.stems[word] for word in self.words.in_sentence(sentence)}
        amounts = {
            word
            for one in own
            for word in names.amount_words(self.words.instructions, self.mentions[one].span)
        }
        number = max(
            (counted(self.words, self.words.within(self.mentions[one].span)) for one in own), default=0
        )
        unused = [supply for supply in range(count) if supply not in used]
        is_group = any(self._naming[one].max() < 0.5 or self._naming[one].sum() > 1.5 for one in new)
        newly, rows = named(new), []
        for supply, stems in enumerate(self._supply_stems):
            is_used, is_unnamed = supply in used, supply not in used and after[supply] < 0.5
            row = [
                now[supply],
                newly[supply],
                now[supply] * is_used,
                newly[supply] * is_used,
                now[supply] * (not is_used),
                is_used,
                before[supply],
                after[supply],
                nearby[supply],
                stems[-1] in said,
                stems[-1] in said and not is_used and nearby[supply] < 0.5,
                _DIVIDED in names.stems(self.words.instructions.supplies[supply]),
                now[supply] * bool(amounts & names.REMAINDERS),
                is_unnamed,
                is_unnamed and is_group,
                is_unnamed and bool(amounts & (names.REMAINDERS | names.WHOLES)),
                is_group and supply in unused[:number],
                supply in unused[:1],
                bool(own),
                now[supply - 1] if supply else 0,
                now[supply + 1] if supply + 1 < count else 0,
            ]
            rows.append(list(map(float, row)))
        return rows

    def _reference(self, mention: int, result: Result, history: list[int]) -> Row:
        """Says how well a mention fits a result."""
        stems, listed = (
            self._stems[mention],
            [one for one in result.contents if one < len(self._supply_stems)],
        )
        earlier = [self._stems[one] for one in history if self.mentions[one].kind != MentionKind.EQUIPMENT]
        said = {stem for words in (*earlier, *(self._supply_stems[one] for one in listed)) for stem in words}
        named = self._naming[mention, listed].max(initial=0)
        is_referring = self.mentions[mention].kind in _REFERRING
        row = [
            named,
            named * is_referring,
            not result.contents.isdisjoint(self._things[mention]) and is_referring,
            stems in earlier,
            any(stems[-1] == words[-1] for words in earlier),
            any(stems[-1] == words[-1] for words in earlier[-2:]),
            not said.isdisjoint(stems[:-1]),
            bool(earlier) and not set(earlier[0]).isdisjoint(stems),
            any(self._verb_stems[step] in stems for step in result.history),
            self._likeness[mention, history].max(initial=0),
        ]
        return list(map(float, row))

    def _result(self, action: int, rank: int, results: list[Result], history: list[int]) -> Row:
        """Describes a result, and how it relates to the action's equipment and sentence."""
        result, sentence, things = results[rank], self.verbs[action].sentence, self.replay.things
        holder, last = things.at(result.place), self.replay.actions[result.touched]
        kinds = [self.mentions[one].kind for one in self.owned[action]]
        equipment = [one for one in self.owned[action] if self.mentions[one].kind == MentionKind.EQUIPMENT]
        named = {thing for one in equipment for thing in self._things[one]}
        full = [one for one in results if one.contents]
        said = {self.words.stems[word] for word in self.words.in_sentence(sentence)}
        row = [
            *one_hot(rank, 0, 1, 2),
            *one_hot(sentence - last.span.sentence, 0, 1, 2, 4),
            *one_hot(len(result.contents), 0, 1, 3),
            result.touched == action - 1,
            result.is_rest,
            full[:1] == [result],
            len(full) == 1,
            len(result.contents) == max(len(one.contents) for one in results),
            holder is not None,
            holder in named,
            holder in named and all(things.at(one.place) != holder for one in results[:rank]),
            holder is not None and bool(named) and holder not in named,
            any(thing in named for one in history for thing in self._things[one]),
            any(names.is_fresh(self.words.instructions, self.mentions[one].span) for one in equipment),
            any(names.head(things[one].name) in said for one in result.contents),
            *(kind in kinds for kind in (MentionKind.NEW, *_REFERRING)),
            *(
                last.kind == kind
                for kind in (ActionKind.MOVE, ActionKind.COMBINE, ActionKind.SEPARATE, ActionKind.DISCARD)
            ),
            action >= len(self.verbs) - 2,
        ]
        return list(map(float, row))

    def _unmade(self, mention: int, results: list[Result]) -> Row:
        stems, own = self._stems[mention], self.mentions[mention]
        unused = (words for supply, words in enumerate(self._supply_stems) if supply not in self.replay.used)
        later = [
            one
            for index, one in enumerate(self.mentions)
            if index > mention and self._stems[index][-1] == stems[-1]
        ]
        row = [
            *one_hot(max((len(one.contents) for one in results), default=0), 0, 1, 3),
            any(not set(words).isdisjoint(stems) for words in unused),
            any(one.kind == MentionKind.PRODUCT for one in later),
            any(words[-1] == stems[-1] for words in self._stems[:mention]),
            own.kind == MentionKind.KNOWN,
        ]
        return list(map(float, row))

    def places(self, takes: Sequence[int], brings_in: bool) -> Places:
        action, things = len(self.replay.actions), self.replay.things
        taken = [self.replay.at_hand.get(one, self.replay.effects[one].result) for one in takes]
        holders = [things.at(one.place) for one in taken]
        verb = self.verbs[action]
        nearest: dict[int, int] = {}
        equipment = [
            i for i, one in enumerate(self.mentions) if one.kind == MentionKind.EQUIPMENT and self._things[i]
        ]
        for index in sorted(
            equipment, key=lambda i: (self.mentions[i].action > action, abs(self.mentions[i].action - action))
        ):
            thing, is_near = self._things[index][0], self.mentions[index].span.sentence <= verb.sentence + 2
            if thing in holders or (is_near and len(nearest) < _MOST_OPTIONS):
                nearest.setdefault(thing, index)
        options: list[int | None] = [None, *nearest]
        bases = [
            self._base(action, [one for one, holder in zip(taken, holders, strict=True) if holder == thing])
            for thing in options
        ]
        occupied = {
            things.at(one.place) for one in self.replay.at_hand.values() if one.contents and one not in taken
        }
        earlier = {things.at(one.place) for one in self.replay.actions}
        has_own = any(self.mentions[one].action == action for one in nearest.values())
        rows = []
        for rank, (thing, base) in enumerate(zip(options, bases, strict=True)):
            mention = None if thing is None else self.mentions[nearest[thing]]
            there = [one for one, holder in zip(taken, holders, strict=True) if holder == thing]
            row = [
                thing is None,
                thing is None and not taken,
                thing is None and holders.count(None) == len(holders),
                bool(there),
                bool(there) and len(taken) == 1,
                bool(there) and not has_own,
                any(len(one.contents) == max(len(other.contents) for other in taken) for one in there),
                any(one.touched == max(other.touched for other in taken) for one in there),
                bool(there) and base is None and len(taken) > 1,
                base is not None and base == self.owned[action][-1] and len(taken) > 1,
                bool(there) and brings_in,
                has_own,
                any(holders),
                thing in occupied,
                thing in earlier,
                thing == things.at(self.replay.actions[-1].place) if action else False,
                *(
                    [False] * 9
                    if mention is None
                    else [
                        mention.action == action,
                        mention.action > action,
                        mention.span.sentence == verb.sentence,
                        names.is_fresh(self.words.instructions, mention.span),
                        things[thing].kind == ThingKind.EQUIPMENT,
                        *one_hot(rank, 1, 2, 3),
                    ]
                ),
            ]
            rows.append(list(map(float, row)))
        return Places(action, options, [None, *nearest.values()], bases, rows)

    def _base(self, action: int, there: list[Result]) -> int | None:
        for mention in reversed(self.owned[action]):
            said = set(self._stems[mention])
            for result in there if self.mentions[mention].kind in _REFERRING else ():
                earlier = (self._stems[one] for step in result.history for one in self.owned[step])
                if result.contents.intersection(self._things[mention]) or any(
                    said.intersection(one) for one in earlier
                ):
                    return mention
        return None
