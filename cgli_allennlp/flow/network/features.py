"""Describes in numbers how an action relates to each supply, each result at hand and each container."""

from collections.abc import Iterable, Sequence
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
_EQUIPMENT_FEATURES = 9
PLACE_FEATURES = 16 + _EQUIPMENT_FEATURES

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


def row_of(**features: float | list[float] | list[bool] | tuple[float, ...]) -> Row:
    """Returns the features in order. Their names are for the reader, and their order is in the weights."""
    row: Row = []
    for one in features.values():
        if isinstance(one, (list, tuple)):
            row += one
        else:
            row.append(one)
    return list(map(float, row))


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
        """Returns the supplies and the results that the next action can take."""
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

    def is_named(self, action: int, supply: int, least: float) -> bool:
        """Says whether a mention of the action may name a supply, or its name is in the sentence."""
        said = {self.words.stems[word] for word in self.words.in_sentence(self.verbs[action].sentence)}
        return self._naming[self.owned[action], supply].max(initial=0) >= least or not said.isdisjoint(
            self._supply_stems[supply]
        )

    def _supplies(self, action: int) -> list[Row]:
        count, own, used = len(self._supply_stems), self.owned[action], self.replay.used
        if not count:
            return []

        def named(mentions: Iterable[int]) -> np.ndarray:
            return self._naming[list(mentions)].max(0, initial=0)

        numbered, sentence = list(enumerate(self.mentions)), self.verbs[action].sentence
        new = [one for one in own if self.mentions[one].kind == MentionKind.NEW]
        now, newly = named(own), named(new)
        before = named(index for index, one in numbered if one.action < action)
        after = named(index for index, one in numbered if one.action > action)
        nearby = named(
            index for index, one in numbered if one.span.sentence == sentence and one.action != action
        )
        said = {self.words.stems[word] for word in self.words.in_sentence(sentence)}
        spans = [self.mentions[one].span for one in own]
        amounts = {word for span in spans for word in names.amount_words(self.words.instructions, span)}
        number = max((counted(self.words, self.words.within(span)) for span in spans), default=0)
        unused = [supply for supply in range(count) if supply not in used]
        names_group = any(self._naming[one].max() < 0.5 or self._naming[one].sum() > 1.5 for one in new)
        return [
            row_of(
                named=now[supply],
                named_as_new=newly[supply],
                named_again=now[supply] * is_used,
                named_as_further_portion=newly[supply] * is_used,
                named_first=now[supply] * (not is_used),
                is_used=is_used,
                named_elsewhere=(before[supply], after[supply], nearby[supply]),
                is_in_sentence=stems[-1] in said,
                is_unclaimed_in_sentence=stems[-1] in said and not is_used and nearby[supply] < 0.5,
                is_divided=_DIVIDED in names.stems(self.words.instructions.supplies[supply]),
                named_as_remainder=now[supply] * bool(amounts & names.REMAINDERS),
                is_left_over=is_left_over,
                could_be_in_group=is_left_over and names_group,
                could_be_in_the_rest=is_left_over and bool(amounts & (names.REMAINDERS | names.WHOLES)),
                is_among_the_counted=names_group and supply in unused[:number],
                is_next_in_list=supply in unused[:1],
                has_mentions=bool(own),
                neighbours_named=(
                    now[supply - 1] if supply else 0,
                    now[supply + 1] if supply + 1 < count else 0,
                ),
            )
            for supply, stems in enumerate(self._supply_stems)
            for is_used, is_left_over in [(supply in used, supply not in used and after[supply] < 0.5)]
        ]

    def _reference(self, mention: int, result: Result, history: list[int]) -> Row:
        """Says how well a mention fits a result."""
        stems = self._stems[mention]
        listed = [one for one in result.contents if one < len(self._supply_stems)]
        earlier = [self._stems[one] for one in history if self.mentions[one].kind != MentionKind.EQUIPMENT]
        said = {stem for words in (*earlier, *(self._supply_stems[one] for one in listed)) for stem in words}
        named = self._naming[mention, listed].max(initial=0)
        is_referring = self.mentions[mention].kind in _REFERRING
        return row_of(
            names_a_supply_in_it=named,
            refers_to_a_supply_in_it=named * is_referring,
            refers_to_a_thing_in_it=not result.contents.isdisjoint(self._things[mention]) and is_referring,
            repeats_a_name=stems in earlier,
            repeats_a_head=any(stems[-1] == words[-1] for words in earlier),
            repeats_a_recent_head=any(stems[-1] == words[-1] for words in earlier[-2:]),
            modifier_is_in_it=not said.isdisjoint(stems[:-1]),
            recalls_its_first_thing=bool(earlier) and not set(earlier[0]).isdisjoint(stems),
            recalls_a_verb=any(self._verb_stems[step] in stems for step in result.history),
            likeness=self._likeness[mention, history].max(initial=0),
        )

    def _result(self, action: int, rank: int, results: list[Result], history: list[int]) -> Row:
        """Describes a result, and how it relates to the action's equipment and sentence."""
        result, sentence, things = results[rank], self.verbs[action].sentence, self.replay.things
        holder, last = things.at(result.place), self.replay.actions[result.touched]
        kinds = [self.mentions[one].kind for one in self.owned[action]]
        equipment = [one for one in self.owned[action] if self.mentions[one].kind == MentionKind.EQUIPMENT]
        named = {thing for one in equipment for thing in self._things[one]}
        filled = [one for one in results if one.contents]
        said = {self.words.stems[word] for word in self.words.in_sentence(sentence)}
        return row_of(
            recency=one_hot(rank, 0, 1, 2),
            sentences_since=one_hot(sentence - last.span.sentence, 0, 1, 2, 4),
            size=one_hot(len(result.contents), 0, 1, 3),
            is_previous=result.touched == action - 1,
            is_remainder=result.is_remainder,
            is_latest_filled=filled[:1] == [result],
            is_one_filled=len(filled) == 1,
            is_largest=len(result.contents) == max(len(one.contents) for one in results),
            has_place=holder is not None,
            its_place_is_named=holder in named,
            is_latest_there=holder in named and all(things.at(one.place) != holder for one in results[:rank]),
            another_place_is_named=holder is not None and bool(named) and holder not in named,
            shares_equipment=any(thing in named for one in history for thing in self._things[one]),
            has_fresh_equipment=any(
                names.is_fresh(self.words.instructions, self.mentions[one].span) for one in equipment
            ),
            is_in_sentence=any(names.head(things[one].name) in said for one in result.contents),
            mention_kinds=[kind in kinds for kind in (MentionKind.NEW, *_REFERRING)],
            last_kind=[last.kind == kind for kind in ActionKind if kind != ActionKind.CHANGE],
            is_near_end=action >= len(self.verbs) - 2,
        )

    def _unmade(self, mention: int, results: list[Result]) -> Row:
        stems = self._stems[mention]
        unused = (words for supply, words in enumerate(self._supply_stems) if supply not in self.replay.used)
        later = zip(self.mentions[mention + 1 :], self._stems[mention + 1 :], strict=True)
        return row_of(
            largest_at_hand=one_hot(max((len(one.contents) for one in results), default=0), 0, 1, 3),
            names_an_unused_supply=any(not set(words).isdisjoint(stems) for words in unused),
            is_made_later=any(
                one.kind == MentionKind.PRODUCT and words[-1] == stems[-1] for one, words in later
            ),
            was_named_before=any(words[-1] == stems[-1] for words in self._stems[:mention]),
            is_a_supply=self.mentions[mention].kind == MentionKind.KNOWN,
        )

    def places(self, takes: Sequence[int], brings_in: bool) -> Places:
        """Returns where the next action can leave its result, given the results that it `takes`."""
        action, things = len(self.replay.actions), self.replay.things
        taken = self.replay.results_of(takes)
        holders = [things.at(one.place) for one in taken]
        nearest = self._nearest_equipment(action, holders)
        occupied = {
            things.at(one.place) for one in self.replay.at_hand.values() if one.contents and one not in taken
        }
        earlier = [things.at(one.place) for one in self.replay.actions]
        has_own = any(self.mentions[one].action == action for one in nearest.values())
        options: list[int | None] = [None, *nearest]
        bases, rows = [], []
        for rank, thing in enumerate(options):
            there = [one for one, holder in zip(taken, holders, strict=True) if holder == thing]
            base = self._base(action, there)
            row = row_of(
                is_unnamed=thing is None,
                is_unnamed_for_new=thing is None and not taken,
                is_still_unnamed=thing is None and holders.count(None) == len(holders),
                holds_a_taken_result=bool(there),
                holds_the_only_one=bool(there) and len(taken) == 1,
                holds_one_and_has_no_rival=bool(there) and not has_own,
                holds_the_largest=any(
                    len(one.contents) == max(len(other.contents) for other in taken) for one in there
                ),
                holds_the_latest=any(one.touched == max(other.touched for other in taken) for one in there),
                holds_the_unsaid_one=bool(there) and base is None and len(taken) > 1,
                holds_the_last_named=base is not None and base == self.owned[action][-1] and len(taken) > 1,
                gets_supplies=bool(there) and brings_in,
                action_names_equipment=has_own,
                has_a_holder=any(holders),
                is_occupied=thing in occupied,
                was_a_place=thing in earlier,
                was_the_last_place=thing in earlier[-1:],
                mention=[0.0] * _EQUIPMENT_FEATURES
                if thing is None
                else self._equipment(action, nearest[thing], rank),
            )
            bases.append(base)
            rows.append(row)
        return Places(action, options, [None, *nearest.values()], bases, rows)

    def _nearest_equipment(self, action: int, holders: list[int | None]) -> dict[int, int]:
        """Returns the equipment that could hold the action's result, each with its nearest mention."""
        nearest: dict[int, int] = {}
        equipment = [
            (one.action > action, abs(one.action - action), index)
            for index, one in enumerate(self.mentions)
            if one.kind == MentionKind.EQUIPMENT and self._things[index]
        ]
        for *_, index in sorted(equipment):
            is_near = self.mentions[index].span.sentence <= self.verbs[action].sentence + 2
            if self._things[index][0] in holders or (is_near and len(nearest) < _MOST_OPTIONS):
                nearest.setdefault(self._things[index][0], index)
        return nearest

    def _equipment(self, action: int, index: int, rank: int) -> Row:
        mention = self.mentions[index]
        return row_of(
            is_own=mention.action == action,
            is_later=mention.action > action,
            is_in_sentence=mention.span.sentence == self.verbs[action].sentence,
            is_fresh=names.is_fresh(self.words.instructions, mention.span),
            is_unlisted=self.replay.things[self._things[index][0]].kind == ThingKind.EQUIPMENT,
            nearness=one_hot(rank, 1, 2, 3),
        )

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
