"""Reads CURD (Tasse and Smith 2008), which gives each sentence of a recipe a list of commands."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from cgli_allennlp.flow.scoring import APPLIANCES, OPEN, container_kind
from cgli_allennlp.flow.types import UNKNOWN
from cgli_allennlp.io.errors import InputError

# A `separate` with one of these words makes portions. Any other sorts a mixture, and CURD does not say how.
_PORTIONS = re.compile("half|1/|remain|rest|cup|part|portion")
_TRANSFORMING = ("cook", "mix", "cut", "do", "separate")
_PLACING = ("put", "cook", "mix", "do")


class Command(NamedTuple):
    """Describes one command. An item is an ingredient or a mixture, and gets a new id when it changes."""

    name: str
    inputs: tuple[str, ...]
    # The same as `inputs`, where it makes no new item.
    outputs: tuple[str, ...]


@dataclass
class Sentence:
    """Holds one sentence of a recipe, with its commands and what they do to the supplies."""

    text: str
    commands: list[Command] = field(default_factory=list)
    # The supplies that it acts on, and those of which the labels cannot tell.
    handled: set[int] = field(default_factory=set)
    unsure: set[int] = field(default_factory=set)
    # The kind of container that holds each supply afterwards, and each item that it put in one.
    places: list[str] = field(default_factory=list)
    placed: dict[str, str] = field(default_factory=dict)


@dataclass
class Recipe:
    """Holds one recipe's supplies and sentences, and what is in each of its items."""

    supplies: list[str] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    # The supplies in each item.
    contents: dict[str, frozenset[int]] = field(default_factory=dict)
    # The items that are supplies as the list gives them.
    listed: set[str] = field(default_factory=set)


def letters(text: str) -> str:
    """Returns what is left of a text to compare, since the three data sets differ in spacing and marks."""
    return re.sub("[^a-z0-9]", "", text.lower())


def read(path: Path) -> Recipe:
    """Returns the recipe in the XML file at `path`."""
    try:
        lines = ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: this is not XML ({error}). Run `cgli data flow` again.") from None
    interpreter = _Interpreter()
    for line in lines:
        interpreter.follow(line.findtext("originaltext", "").strip(), line.findtext("annotation", "").strip())
    return interpreter.recipe


class _Interpreter:
    """Follows the commands, to learn what each item holds and where it is."""

    def __init__(self) -> None:
        self.recipe = Recipe()
        self._tools: dict[str, str | None] = {}
        self._places: dict[str, str] = {}
        self._at_hand: set[str] = set()
        self._sorted_somehow: set[str] = set()

    def follow(self, text: str, annotation: str) -> None:
        recipe, name = self.recipe, annotation.partition("(")[0].strip()
        unquoted = re.sub('"[^"]*"', "", annotation)
        items, tools = re.findall(r"ing\d+", unquoted), re.findall(r"\bt\d+", unquoted)
        if name == "create_ing" and not recipe.sentences and text not in recipe.supplies[-1:]:
            recipe.supplies.append(text)
        is_in_list = not recipe.sentences and text in recipe.supplies
        if not is_in_list and (not recipe.sentences or recipe.sentences[-1].text != text):
            recipe.sentences.append(Sentence(text))
        sentence = Sentence(text) if is_in_list else recipe.sentences[-1]
        if name == "create_ing":
            recipe.contents[items[0]] = frozenset([len(recipe.supplies) - 1] if is_in_list else [])
            self._at_hand.add(items[0])
        elif name == "create_tool":
            self._tools[tools[0]] = container_kind(annotation)
        elif items and name != "set":
            command = _command(name, items)
            self._transform(command, annotation, sentence)
            self._place(command, self._tools.get(tools[0]) if tools else None, sentence)
            sentence.commands.append(command)
        if is_in_list:
            recipe.listed.update(items)
        sentence.places = list(map(self._place_of, range(len(recipe.supplies))))

    def _transform(self, command: Command, annotation: str, sentence: Sentence) -> None:
        contents = self._contents(set(command.inputs))
        unsure = self._contents(self._sorted_somehow.intersection(command.inputs))
        sentence.handled |= contents
        sentence.unsure |= unsure
        if command.outputs is command.inputs or not command.outputs:
            return
        places = {self._places[item] for item in command.inputs if item in self._places}
        is_sorting = command.name == "separate" and len(contents) > 1 and not _PORTIONS.search(annotation)
        for item in command.outputs:
            self.recipe.contents[item] = contents
            self._places.pop(item, None)
            if places:
                self._places[item] = OPEN if len(places) > 1 else min(places)
            if unsure or is_sorting:
                self._sorted_somehow.add(item)
        self._at_hand = (self._at_hand - set(command.inputs)) | set(command.outputs)

    def _place(self, command: Command, tool: str | None, sentence: Sentence) -> None:
        # An oven or a fridge does not replace the pan.
        for item in () if tool in APPLIANCES else command.outputs or command.inputs:
            if command.name == "remove" and self._places.get(item) == tool:
                self._places[item] = OPEN
            elif command.name in _PLACING and tool:
                self._places[item] = sentence.placed[item] = tool

    def _contents(self, items: set[str]) -> frozenset[int]:
        return frozenset().union(*(self.recipe.contents.get(item, ()) for item in items))

    def _place_of(self, supply: int) -> str:
        holders = (item for item in self._at_hand if supply in self.recipe.contents[item])
        places = {self._places.get(item, UNKNOWN) for item in holders}
        return OPEN if len(places) > 1 else min(places, default=UNKNOWN)


def _command(name: str, items: list[str]) -> Command:
    if name == "combine":
        return Command(name, tuple(items[:-1]), tuple(items[-1:]))
    if name in _TRANSFORMING:
        return Command(name, tuple(items[:1]), tuple(items[1:]))
    unchanged = tuple(items)
    return Command(name, unchanged, unchanged)
