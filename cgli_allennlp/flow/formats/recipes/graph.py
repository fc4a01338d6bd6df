"""Shares out CURD's commands, which belong to sentences, among RISeC's verbs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cgli_allennlp.flow import names
from cgli_allennlp.flow.formats.links import gap_after, with_divisions, without_overlaps
from cgli_allennlp.flow.formats.recipes import curd
from cgli_allennlp.flow.formats.recipes.mentions import Phrase, phrases_of
from cgli_allennlp.flow.formats.recipes.risec import Verb
from cgli_allennlp.flow.scoring import APPLIANCES, container_kind
from cgli_allennlp.flow.types import (
    Action,
    ActionKind,
    AnswerKey,
    Flow,
    Genre,
    Instructions,
    Mention,
    MentionKind,
    overlap,
)
from cgli_allennlp.text.gaps import FoundGap, Role
from cgli_allennlp.text.spans import Span

_GOALS = ("GOL", "LOC")
_CONTAINER_PHRASE = re.compile(
    r"\b(?:on|onto|in|into|to) (?:an? |the )?((?:[a-z]+ ){0,2}?[a-z]+)(?= (?:to|and|for|until) |[.,;])"
)
_RESULT_HEADS = {names.head(word) for word in ("mixture", "dough", "batter")}


class _Source(NamedTuple):
    """Names a supply as the list gives it, or an action's result."""

    is_supply: bool
    number: int


@dataclass
class _Chain:
    """Holds the commands of a sentence that work on one lot of food, and the verbs that say them."""

    items: set[str]
    inputs: set[_Source]
    # The items that it leaves, and those that it only divided off.
    outputs: set[str]
    put_aside: set[str]
    place: str | None
    is_separating: bool
    last_command: str
    verbs: list[int] = field(default_factory=list)


class RecipeGraph:
    """Builds the flow graph of one recipe from CURD's `recipe`, CookDial's `links` and RISeC's verbs."""

    def __init__(
        self, instructions: Instructions, recipe: curd.Recipe, links: dict[str, list[tuple[str, str]]]
    ) -> None:
        self._instructions, self._recipe, self._links = instructions, recipe, links
        self._sources = {
            item: {_Source(True, supply) for supply in recipe.contents.get(item, ())}
            for item in recipe.listed
        }
        self._verbs: list[Verb] = []
        self._phrases: list[list[Phrase]] = []
        self._actions: list[Action] = []
        self._contents: list[set[int]] = []

    def add(self, verbs: list[Verb], sentences: list[curd.Sentence]) -> None:
        """Adds the verbs of a sentence, or of a run of them, with CURD's labels for the same words."""
        handled, first = set().union(*(sentence.handled for sentence in sentences)), len(self._verbs)
        for verb in verbs:
            self._verbs.append(verb)
            self._phrases.append(phrases_of(verb, self._instructions, self._links, handled))
            self._actions.append(Action(verb.span))
            self._contents.append(set())
        chains = self._chains(sentences)
        current = chains[0] if chains else None
        inputs: dict[int, set[_Source]] = {}
        for index in range(first, len(self._verbs)):
            hinted = set().union(*(phrase.supplies or phrase.hints for phrase in self._phrases[index]))
            current = max(
                chains, key=lambda one: (len(self._held(one.inputs) & hinted), one is current), default=None
            )
            if current and self._handles_food(index, current):
                current.verbs.append(index)
        for chain in chains:
            spare = [
                index
                for index in range(first, len(self._verbs))
                if not any(index in one.verbs for one in chains)
            ]
            chain.verbs = chain.verbs or spare[-1:]
            inputs |= self._shared_out(chain)
        last = {chain.verbs[-1]: chain for chain in chains if chain.verbs}
        for index in range(first, len(self._verbs)):
            self._finish(
                index, inputs[index] if index in inputs else self._unlabelled_inputs(index), last.get(index)
            )
        for chain in chains:
            for item in chain.put_aside:
                self._sources[item] = {
                    one for one in chain.inputs if self._held({one}) & self._recipe.contents[item]
                }
            for item in chain.outputs:
                self._sources[item] = {_Source(False, chain.verbs[-1])} if chain.verbs else chain.inputs

    def flow(self, identifier: str, key: AnswerKey) -> Flow:
        """Returns the finished graph, with `identifier` as its id and with this answer `key`."""
        actions = with_divisions(self._actions)
        mentions = without_overlaps(self._mentions(), actions)
        gaps = tuple(self._gaps())
        return Flow(identifier, self._instructions, actions, mentions, gaps, key, genre=Genre.RECIPE)

    def _chains(self, sentences: list[curd.Sentence]) -> list[_Chain]:
        chains: list[_Chain] = []
        placed = {item: tool for sentence in sentences for item, tool in sentence.placed.items()}
        for command in (command for sentence in sentences for command in sentence.commands):
            joined = [chain for chain in chains if chain.items.intersection(command.inputs)]
            met = set().union(*(chain.items for chain in joined))
            inputs = (self._sources.get(item, set()) for item in set(command.inputs) - met)
            outputs = set().union(*(chain.outputs for chain in joined))
            put_aside = set().union(*(chain.put_aside for chain in joined)) - set(command.inputs)
            if command.name != "separate" and any(chain.is_separating for chain in joined):
                # The portions that the sentence does not go on with are still what they were.
                put_aside |= outputs - set(command.inputs)
            places = [placed.get(item) for item in command.outputs] + [chain.place for chain in joined]
            chain = _Chain(
                met | {*command.inputs, *command.outputs},
                set().union(*inputs, *(chain.inputs for chain in joined)),
                (outputs - put_aside - set(command.inputs)) | set(command.outputs or command.inputs),
                put_aside,
                next(filter(None, places), None),
                command.name == "separate" or any(chain.is_separating for chain in joined),
                command.name,
            )
            chains = [one for one in chains if not any(one is other for other in joined)] + [chain]
        return chains

    def _held(self, sources: set[_Source]) -> set[int]:
        return set().union(
            *({one.number} if one.is_supply else self._contents[one.number] for one in sources)
        )

    def _handles_food(self, index: int, chain: _Chain) -> bool:
        """Tells "cover the pan" from "preheat the oven" and "grease a tin"."""
        phrases = self._phrases[index]
        if (
            self._verbs[index].fillers is not None
            or not all(phrase.is_tool for phrase in phrases)
            or not phrases
        ):
            return True
        places = (self._actions[one.number].place for one in chain.inputs if not one.is_supply)
        holders = {names.head(self._instructions.text(place)) for place in places if place}
        return any(names.head(phrase.text) in holders for phrase in phrases) or bool(chain.verbs)

    def _shared_out(self, chain: _Chain) -> dict[int, set[_Source]]:
        """Gives each input of a chain to the verb that names it, and each verb's result to a later one."""
        inputs: dict[int, set[_Source]] = {index: set() for index in chain.verbs}
        for source in sorted(chain.inputs) if chain.verbs else ():
            inputs[max(chain.verbs, key=lambda index: self._evidence(index, source))].add(source)
        waiting: list[int] = []
        for index in chain.verbs:
            goes_on = self._verbs[index].fillers is not None or not inputs[index]
            taken = waiting if index == chain.verbs[-1] else waiting[-1:] if goes_on else []
            inputs[index] |= {_Source(False, earlier) for earlier in taken}
            waiting = [
                *(earlier for earlier in waiting if earlier not in taken),
                *([index] if inputs[index] else []),
            ]
        return inputs

    def _evidence(self, index: int, source: _Source) -> int:
        food = [phrase for phrase in self._phrases[index] if not phrase.is_tool]
        held, verb = self._held({source}), self._verbs[index]
        if source.is_supply:
            named = any(source.number in phrase.supplies for phrase in food)
            return 4 * named + any(not phrase.supplies for phrase in food)
        is_named = any(held & (phrase.supplies or phrase.hints) for phrase in food)
        is_omitted = self._actions[source.number].span in verb.antecedents
        looks_back = any(span.sentence < verb.span.sentence for span in verb.antecedents)
        return 2 * (is_named or is_omitted) + (looks_back or any(not phrase.supplies for phrase in food))

    def _unlabelled_inputs(self, index: int) -> set[_Source]:
        """Where CURD has no command for a verb, RISeC may still say whose result it takes."""
        spans = [action.span for action in self._actions[:index]]
        antecedents = [spans.index(span) for span in self._verbs[index].antecedents if span in spans]
        taken = {earlier for action in self._actions for earlier in action.takes}
        inputs = {_Source(False, earlier) for earlier in antecedents if earlier not in taken}
        for item, sources in self._sources.items():
            if sources & inputs:
                self._sources[item] = sources - inputs | {_Source(False, index)}
        return inputs

    def _finish(self, index: int, inputs: set[_Source], ended: _Chain | None) -> None:
        supplies = tuple(sorted(one.number for one in inputs if one.is_supply))
        takes = tuple(sorted(one.number for one in inputs if not one.is_supply))
        self._contents[index] = self._held(inputs)
        inherited = self._inherited_place(index, takes)
        place = self._own_place(index, inherited)
        if (
            ended
            and ended.place
            and (not place or container_kind(self._instructions.text(place)) != ended.place)
        ):
            place = self._mention_of(ended.place, index) or place
        kind: ActionKind | None
        if len(inputs) > 1:
            kind = ActionKind.COMBINE
        elif ended and ended.is_separating and len(ended.outputs) > 1:
            kind = ActionKind.SEPARATE
        elif inputs and place != inherited and any(phrase.role == "GOL" for phrase in self._phrases[index]):
            kind = ActionKind.MOVE
        else:
            # CURD has no command for discarding, and writes draining or adding water in many ways.
            is_plain = not inputs or (ended and ended.last_command in ("cook", "mix"))
            kind = (
                ActionKind.CHANGE if is_plain and all(one.is_tool for one in self._phrases[index]) else None
            )
        self._actions[index] = replace(
            self._actions[index], supplies=supplies, takes=takes, kind=kind, place=place
        )

    def _inherited_place(self, index: int, takes: tuple[int, ...]) -> Span | None:
        """Returns the place of the base: what the verb's goal names, or else what it does not name."""

        def rank(earlier: int) -> tuple[bool, bool, int]:
            naming = [
                one for one in self._phrases[index] if self._contents[earlier] & (one.supplies or one.hints)
            ]
            return any(one.role in (*_GOALS, "DIR") for one in naming), not naming, earlier

        placed = [earlier for earlier in takes if self._actions[earlier].place]
        return self._actions[max(placed, key=rank)].place if placed else None

    def _own_place(self, index: int, inherited: Span | None) -> Span | None:
        tools = [phrase for phrase in self._phrases[index] if phrase.is_tool]
        is_prepared = not self._contents[index] and self._verbs[index].fillers is None
        for phrase in tools:
            kind = container_kind(phrase.text)
            if (
                kind not in APPLIANCES
                and (phrase.role in _GOALS or (is_prepared and kind))
                and (kind or not inherited)
            ):
                return phrase.span
        return inherited

    def _mention_of(self, kind: str, index: int) -> Span | None:
        """Returns the latest mention of a kind of container, up to the end of the verb's sentence."""
        # RISeC marks nothing inside a clause such as "before removing to a wire rack".
        step, marked = self._verbs[index].span.sentence, [one.span for some in self._phrases for one in some]
        for words in _CONTAINER_PHRASE.finditer(self._instructions.sentences[step]):
            span = Span(step, *words.span(1))
            if container_kind(words[1].split()[-1]) == kind and not any(overlap(span, one) for one in marked):
                self._phrases[index].append(Phrase(span, words[1], True, "GOL", set(), set()))
        found = [
            phrase.span
            for phrases in self._phrases
            for phrase in phrases
            if phrase.is_tool and container_kind(phrase.text) == kind
        ]
        return max(found, default=None)

    def _mentions(self) -> Iterator[Mention]:
        seen: set[str] = set(names.stems(self._instructions.title))
        for index, (action, phrases) in enumerate(zip(self._actions, self._phrases, strict=True)):
            unnamed = set(action.supplies).difference(*(phrase.supplies for phrase in phrases))
            for phrase in phrases:
                supplies = phrase.supplies & set(action.supplies) or phrase.supplies
                if (
                    unnamed
                    and not phrase.is_tool
                    and not supplies
                    and names.head(phrase.text) not in _RESULT_HEADS
                ):
                    supplies, unnamed = unnamed, set()
                yield Mention(
                    phrase.span, self._kind(phrase, action, supplies, seen), index, tuple(sorted(supplies))
                )
                seen.add(names.head(phrase.text))

    def _kind(self, phrase: Phrase, action: Action, supplies: set[int], seen: set[str]) -> MentionKind:
        if phrase.is_tool:
            return MentionKind.EQUIPMENT
        if supplies:
            return (
                MentionKind.NEW if supplies & set(action.supplies) or not action.takes else MentionKind.KNOWN
            )
        if phrase.role == "PRD":
            return MentionKind.PRODUCT
        is_old = (
            names.head(phrase.text) in seen | _RESULT_HEADS or phrase.hints or phrase.text in names.PRONOUNS
        )
        is_definite = names.DEFINITE.intersection(names.amount_words(self._instructions, phrase.span))
        is_water = phrase.text.lower().endswith("water") and not is_old
        is_brought = is_water or not (is_old or is_definite or phrase.role != "PPT" or not action.supplies)
        return MentionKind.NEW if is_brought else MentionKind.RESULT

    def _gaps(self) -> Iterator[FoundGap]:
        for verb in self._verbs:
            if verb.fillers is not None:
                role = Role.OBJECT if Role.OBJECT in verb.roles else Role.GOAL
                yield gap_after(self._instructions, verb.span, verb.fillers or ["the mixture"], role)
