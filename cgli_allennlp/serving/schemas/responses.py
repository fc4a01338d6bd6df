"""The objects that the API returns. Indices start at 0, and offsets count code points."""

from typing import Annotated, Literal

from pydantic import Field

from cgli_allennlp.analysis.finding import Severity
from cgli_allennlp.analysis.kinds import DocumentKind
from cgli_allennlp.flow.types import ActionKind, MentionKind
from cgli_allennlp.propara.types import Action
from cgli_allennlp.serving.schemas.base import Identifier, Schema

_Span = Annotated[list[int], Field(min_length=3, max_length=3)]
_SentencePair = Annotated[list[int], Field(min_length=2, max_length=2)]


class Error(Schema):
    """Why a request got no answer."""

    error: str
    """The cause, and what to do about it."""


class Health(Schema):
    """The state of the server."""

    status: Literal["ok"]
    version: str
    waiting: int
    """How many requests are waiting or running."""


class _Response(Schema):
    format_version: Literal[1]
    id: Identifier
    """The request's id, or null."""


class Candidate(Schema):
    """A phrase that could fill a gap."""

    text: str
    score: float | None
    """A higher score is better."""
    plausibility: float | None
    """The probability that the phrase fits, if the model gives one."""


class _Ranking(Schema):
    candidates: list[Candidate]
    """The best comes first."""
    ambiguous: bool
    readings: list[str]
    """The rival phrases, if the gap is ambiguous."""


class ImplicitReference(_Ranking):
    """A place where a sentence leaves something unsaid."""

    sentence: int
    offset: int
    """Where in the sentence the missing words would go."""


class FilledGap(_Ranking, _Response):
    """The phrases that could fill a marked gap."""

    context: str
    sentence: str
    title: str = ""
    after: str = ""
    length: int | None = None
    resolved: str | None
    """The sentence with the best candidate filled in."""


class FoundGaps(_Response):
    """The gaps of a text that marks none."""

    sentences: list[str]
    implicit_references: list[ImplicitReference]


class TrackedEntity(Schema):
    """What happens to one thing."""

    name: str
    states: list[str]
    """Its place before the first sentence and after each one: `-` if it does not exist, `?` if unknown."""
    spans: list[_Span | None]
    """For each state, the `[sentence, start, end]` of the words that name the place."""
    actions: list[Action]
    """What each sentence does to it."""
    confidence: list[float]
    """The probability of each action."""


class Conversion(Schema):
    """A step that turns some entities into others. Entities are given by their indices."""

    step: int
    destroyed: list[int]
    created: list[int]
    locations: list[str]


class Move(Schema):
    """A step that moves an entity."""

    entity: int
    step: int
    origin: str = Field(alias="from")
    to: str


class Summary(Schema):
    """The entities that a process uses up and makes, and its conversions and moves."""

    inputs: list[int]
    outputs: list[int]
    conversions: list[Conversion]
    moves: list[Move]


class Grid(_Response):
    """Whether each thing exists after each sentence, and where it is."""

    prompt: str = ""
    """The paragraph's question, or the document's title."""
    sentences: list[str]
    entities: list[TrackedEntity]
    summary: Summary


class Reason(Schema):
    """A state in which one sentence leaves an entity (`effect`), and the one that a later sentence needs."""

    entity: int
    attribute: str
    effect: str
    precondition: str


class StoryEntity(Schema):
    """The physical states of one thing, as values by attribute for each sentence."""

    name: str
    preconditions: list[dict[str, str]]
    """What each sentence needs to be true."""
    effects: list[dict[str, str]]
    """What each sentence makes true."""


class JudgedStory(Schema):
    """Whether a story could happen, and if not, why."""

    sentences: list[str]
    plausibility: float | None
    conflict: _SentencePair | None
    """The two sentences that clash."""
    conflict_confidence: float | None
    reason: Reason | None
    reason_confidence: float | None
    entities: list[StoryEntity]


class JudgedStories(_Response):
    """The judgement of one story, or of two."""

    plausible_story: int | None
    """Which of two stories is the plausible one."""
    conflict: _SentencePair | None
    """The sentences that clash in the other story."""
    stories: list[JudgedStory]


class Supply(Schema):
    """What happens to one ingredient or part."""

    text: str
    steps: list[int]
    """The sentences that act on it, alone or in a mixture."""
    places: list[str]
    """What holds it after each sentence: `?` if unknown, and `-` once it is discarded."""
    listed: bool
    """False if there was no list, and a step brings it in."""


class _Words(Schema):
    sentence: int
    start: int
    end: int


class FlowAction(_Words):
    """A verb, and what it works on."""

    kind: ActionKind | None
    supplies: list[int]
    """The supplies that it brings in."""
    takes: list[int]
    """The earlier actions whose results it takes."""
    divides: list[int]
    """Those of `takes` of which it leaves a part behind."""
    place: _Span | None
    """The `[sentence, start, end]` of what holds its result."""
    confidence: float | None
    """The probability that it handles exactly the right supplies."""
    place_confidence: float | None
    left_over: float | None
    """The probability that no later action takes its result."""


class Mention(_Words):
    """The words for a thing that an action works on or with."""

    kind: MentionKind
    action: int | None
    supplies: list[int]
    """The supplies that it names."""
    result: int | None
    """The earlier action whose result it names."""
    unmade: float | None
    """The probability that it names a result which no earlier action has left."""
    confidence: float | None


class FlowGraph(FoundGaps):
    """What each action of a set of instructions takes, and where its result is."""

    task: Literal["flow"]
    title: str = ""
    supplies: list[Supply]
    actions: list[FlowAction]
    mentions: list[Mention]


class Position(Schema):
    """A place in the request's text. Lines and columns count from 1."""

    line: int
    column: int


class Source(Position):
    """Where a sentence or a note stands in the request's text."""

    start: int
    end: int
    label: str | None
    """The writer's own number for the step."""
    section: int
    """Which of the document's procedures it belongs to."""
    end_line: int | None
    end_column: int | None


class Note(Source):
    """A part of the text that is not a step, such as its title or a supply."""

    kind: str
    text: str


class Conflict(Reason):
    """Two sentences that contradict each other, and why."""

    sentences: _SentencePair
    confidence: float
    message: str


class Finding(Position):
    """One thing that a rule of `cgli check` has to say."""

    file: str
    rule: str
    severity: Severity
    message: str
    confidence: float | None
    related: list[Position]
    source_start: int | None
    """The `start` of the step or supply that it is about."""
    end: Position | None


class Analysis(Grid, FoundGaps):
    """All that was found in a document. Only instructions have `task`, `supplies`, `actions`, `mentions`."""

    kind: DocumentKind
    sources: list[Source]
    """Where each sentence stands."""
    conflicts: list[Conflict]
    notes: list[Note]
    findings: list[Finding]
    task: Literal["flow"] | None = None
    supplies: list[Supply] = Field(default_factory=list)
    actions: list[FlowAction] = Field(default_factory=list)
    mentions: list[Mention] = Field(default_factory=list)
