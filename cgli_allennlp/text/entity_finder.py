"""Chooses the entities to track, where the user names none."""

from collections.abc import Sequence

from allennlp.common import Registrable

from cgli_allennlp.text.participants import participants
from cgli_allennlp.text.things import names_of, things_in


class EntityFinder(Registrable):
    default_implementation = "participants"

    def __call__(self, sentences: Sequence[str], prompt: str = "") -> list[str]:
        """Names, each with its aliases after ";"."""
        raise NotImplementedError


@EntityFinder.register("participants")
class Participants(EntityFinder):
    """The things that are likely to be made, moved or used up."""

    def __call__(self, sentences: Sequence[str], prompt: str = "") -> list[str]:
        return names_of(participants(sentences, prompt))


@EntityFinder.register("all_things")
class AllThings(EntityFinder):
    """Tools and places too, since a contradiction may be about any of them."""

    def __call__(self, sentences: Sequence[str], prompt: str = "") -> list[str]:
        return names_of(things_in(sentences))
