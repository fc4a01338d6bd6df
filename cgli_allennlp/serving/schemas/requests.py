"""The objects that the API takes."""

from typing import Annotated

from pydantic import ConfigDict, Field

from cgli_allennlp.implicit.types import Gap
from cgli_allennlp.io.limits import PER_DOCUMENT
from cgli_allennlp.serving.schemas.base import Identifier, Schema

_Line = Annotated[str, Field(min_length=1, max_length=PER_DOCUMENT["characters in one sentence"])]
_Lines = Annotated[list[_Line], Field(max_length=PER_DOCUMENT["entities"])]
_Sentences = Annotated[list[_Line], Field(min_length=1, max_length=PER_DOCUMENT["sentences"])]


def _with_one_of(*keys: str) -> ConfigDict:
    return ConfigDict(json_schema_extra={"anyOf": [{"required": [key]} for key in keys]})


class _Request(Schema):
    id: Identifier = None
    """The answer repeats this."""


class _Text(Schema):
    model_config = _with_one_of("text", "sentences")

    text: str = Field(default_factory=str, min_length=1)
    """Plain text or Markdown, which is split into a title, supplies and sentences."""
    sentences: _Sentences = Field(default_factory=list)
    """The steps, which are taken as they stand. Give these or `text`."""


class StoryInput(_Text):
    """A story, and the things in it whose states are wanted."""

    entities: _Lines | None = None
    """The things to track, with `;` between one thing's names. By default they are found in the text."""


class FlowRequest(_Request, _Text):
    """A set of instructions, such as a recipe."""

    title: str | None = None
    supplies: _Lines | None = None
    """The lines of its list of ingredients or parts."""


class AnalysisRequest(FlowRequest, StoryInput):
    """A document: instructions, a described process or a story."""

    add_entities: _Lines = Field(default_factory=list)
    """Things to track besides those that are found or given."""


class ProParaRequest(_Request, StoryInput):
    """A paragraph that describes a process."""

    prompt: str | None = None
    """The question or title that the paragraph answers."""


class TripRequest(_Request, StoryInput):
    """One story, given by `text` or `sentences`, or one or two in `stories`."""

    model_config = _with_one_of("stories", "text", "sentences")

    stories: list[StoryInput] = Field(default_factory=list, min_length=1, max_length=2)
    """Of two stories, the answer says which is the plausible one."""


class GapRequest(_Request, _Text):
    """A `sentence` with a marked gap to fill, or a `text` or `sentences` in which to find the gaps."""

    model_config = _with_one_of("sentence", "text", "sentences")

    sentence: str = Field(default_factory=str, pattern="___")
    """A sentence with `______` where its reference is left out."""
    context: str | None = None
    """The text before that sentence."""
    after: str | None = None
    """The text after that sentence."""
    title: str | None = None
    candidates: list[_Line] | None = None
    """The phrases to rank. By default the model proposes its own."""
    length: Annotated[int, Field(ge=1, le=10)] | None = None
    """The number of words in the reference, if that is known."""
    top_k: int = Field(Gap.top_k, ge=1, le=1000)
    """How many candidates to return for each gap."""
