"""Groups the mentions of a flow graph into the things that they name."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from cgli_allennlp.flow import names
from cgli_allennlp.flow.types import Instructions, Mention, MentionKind
from cgli_allennlp.text.spans import Span


def is_material(mention: Mention) -> bool:
    """Says whether a mention names something that its action works on, and no tool or product."""
    return mention.kind not in (MentionKind.EQUIPMENT, MentionKind.PRODUCT)


class ThingKind(StrEnum):
    """Says where a thing comes from, or that it is equipment."""

    LISTED = "listed"
    # A material or part that the steps bring in, and that no list has.
    UNLISTED = "unlisted"
    EQUIPMENT = "equipment"
    RESULT = "result"


@dataclass
class Thing:
    """Holds one supply, piece of equipment or named result, with all its mentions."""

    name: str
    kind: ThingKind
    mentions: list[Mention] = field(default_factory=list)

    @property
    def is_equipment(self) -> bool:
        """Says whether it is a tool or a container, listed or not, which is never part of a mixture."""
        return bool(self.mentions) and all(one.kind == MentionKind.EQUIPMENT for one in self.mentions)


class Things(list[Thing]):
    """Lists the supplies first, in their order, and then every other thing as it is first named."""

    def __init__(self, instructions: Instructions, mentions: Sequence[Mention]) -> None:
        super().__init__(Thing(names.supply_name(line), ThingKind.LISTED) for line in instructions.supplies)
        self._instructions = instructions
        self._named: dict[Span, tuple[int, ...]] = {}
        self._by_head: dict[tuple[int, str], list[int]] = {}
        for mention in mentions:
            self._named[mention.span] = self._resolve(mention)
            for index in self._named[mention.span]:
                self[index].mentions.append(mention)

    def named_by(self, span: Span) -> tuple[int, ...]:
        """Returns the things that a mention names. A group names several, and a pronoun none."""
        return self._named.get(span, ())

    def at(self, place: Span | None) -> int | None:
        """Returns the piece of equipment that an action's place names."""
        return next(iter(self.named_by(place)), None) if place else None

    def _resolve(self, mention: Mention) -> tuple[int, ...]:
        text = self._instructions.text(mention.span)
        if mention.supplies:
            return mention.supplies
        if text.lower() in names.PRONOUNS:
            return ()
        same_head = self._by_head.setdefault((self._instructions.section(mention.span), names.head(text)), [])
        index = self._earlier(mention, text, same_head[::-1])
        if index is None:
            index = len(self)
            self.append(Thing(text, _FIRST_KIND[mention.kind]))
        else:
            same_head.remove(index)
        same_head.append(index)
        return (index,)

    def _earlier(self, mention: Mention, text: str, latest_first: list[int]) -> int | None:
        agreeing = [index for index in latest_first if names.names_same_thing(text, self[index].name)]
        is_fresh = names.is_fresh(self._instructions, mention.span)
        if mention.kind == MentionKind.EQUIPMENT:
            # "The prepared pan" is the last pan, whatever that was called, and "a pan" is another one.
            found = [] if is_fresh else [*agreeing, *self._of_kind(latest_first, ThingKind.EQUIPMENT)]
        elif mention.kind == MentionKind.NEW:
            found = [] if is_fresh else self._of_kind(agreeing, ThingKind.UNLISTED)
        elif mention.kind == MentionKind.KNOWN:
            found = [*agreeing, *self._of_kind(latest_first, ThingKind.UNLISTED)]
        else:
            found = agreeing
        return next(iter(found), None)

    def _of_kind(self, indices: list[int], kind: ThingKind) -> list[int]:
        return [index for index in indices if self[index].kind == kind]


_FIRST_KIND = {
    MentionKind.NEW: ThingKind.UNLISTED,
    MentionKind.KNOWN: ThingKind.RESULT,
    MentionKind.RESULT: ThingKind.RESULT,
    MentionKind.PRODUCT: ThingKind.RESULT,
    MentionKind.EQUIPMENT: ThingKind.EQUIPMENT,
}
