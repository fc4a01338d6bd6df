"""Chooses the entities to track, where the user names none."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

from allennlp.common import Params, Registrable

from cgli_allennlp.io.components import CheckedResults
from cgli_allennlp.text.participants import participants
from cgli_allennlp.text.syntax import Parsed, parse
from cgli_allennlp.text.things import names_of, things_in


class EntityFinder(Registrable, CheckedResults):
    """Names the things that a text is about."""

    default_implementation = "participants"
    checked_method = "__call__"

    @classmethod
    def of(cls, choice: "EntityFinder | str | Mapping[str, Any]") -> "EntityFinder":
        """Returns the finder that `choice` is, or names, or describes with a "type" and keys."""
        if isinstance(choice, EntityFinder):
            return choice
        finder: EntityFinder = cls.from_params(
            Params(deepcopy(dict(choice))) if isinstance(choice, Mapping) else choice
        )
        return finder

    def __call__(self, sentences: Sequence[str], prompt: str = "") -> list[str]:
        """Returns the names of the entities in `sentences` and their `prompt`. Aliases follow a ";"."""
        raise NotImplementedError

    def from_parses(self, parses: Sequence[Parsed], prompt: str = "") -> list[str]:
        """Does the same for the `parses` of the sentences and their `prompt`, without parsing again."""
        return self([parsed.text for parsed in parses], prompt)


class _SyntaxFinder(EntityFinder):
    def __call__(self, sentences: Sequence[str], prompt: str = "") -> list[str]:
        return self.from_parses(list(map(parse, sentences)), prompt)


@EntityFinder.register("participants")
class Participants(_SyntaxFinder):
    """Finds the things that are likely to be made, moved or used up."""

    def from_parses(self, parses: Sequence[Parsed], prompt: str = "") -> list[str]:
        return names_of(participants(parses, prompt))


@EntityFinder.register("all_things")
class AllThings(_SyntaxFinder):
    """Finds tools and places too, since a contradiction may be about any of them."""

    def from_parses(self, parses: Sequence[Parsed], prompt: str = "") -> list[str]:
        return names_of(things_in(parses))
