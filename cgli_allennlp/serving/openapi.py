"""What OpenAPI says of each route that runs a model."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import TypeAdapter

from cgli_allennlp.analysis.record import AnalysisRecord
from cgli_allennlp.flow.formats.json_records import FlowGraph
from cgli_allennlp.implicit.formats.json_records import FilledGap, FoundGaps, GapInput, UnmarkedInput
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.records import DocumentInput, InstructionsInput, PassageInput, Record
from cgli_allennlp.io.shapes import Shape, Strings
from cgli_allennlp.propara.formats.json_records import Grid
from cgli_allennlp.trip.formats.json_records import ONE_OR_TWO, JudgedStories

_REFERENCE = "#/components/schemas/{model}In"
_REFUSALS = {
    400: "The Host header names another machine, or the request broke off.",
    408: "The request's body took too long to arrive.",
    413: "The request is over `--max-bytes`, or needs more than `--max-seconds` of computing.",
    422: "The input is bad.",
    500: "A model could not be loaded, or the server has a fault.",
    503: "The queue is full, or the server is stopping.",
}


class Error(Shape):
    error: str
    """The cause, and what to do about it."""


class Health(Shape):
    status: Literal["ok"]
    version: str
    waiting: int
    """How many requests are waiting or running."""


class AnalysisRequest(DocumentInput):
    add_entities: Strings = ()
    """Things to track besides those that are found or given."""


class StoriesRequest(Record):
    stories: Annotated[tuple[PassageInput, ...], ONE_OR_TWO]
    """Of two stories, the answer says which is the plausible one."""


class _Route(NamedTuple):
    summary: str
    request: Any
    response: Any


_ROUTES = {
    "analyze": _Route("Analyse a document", AnalysisRequest, AnalysisRecord),
    "propara": _Route("Track the entities of a process", PassageInput, Grid),
    "trip": _Route("Judge whether stories could happen", StoriesRequest | PassageInput, JudgedStories),
    "implicit_references": _Route(
        "Find or fill what is left unsaid", GapInput | UnmarkedInput, FilledGap | FoundGaps
    ),
    "flow": _Route("Read instructions as a flow graph", InstructionsInput, FlowGraph),
}


def route_description(name: str, example: JsonObject) -> dict[str, Any]:
    """Returns FastAPI's arguments for the route whose path ends in `name`, with `example` as its request."""
    route = _ROUTES[name]
    schema = _request_schema(route)
    del schema["$defs"]
    content = {"application/json": {"schema": schema, "example": example}}
    return {
        "name": name,
        "summary": route.summary,
        "response_model": route.response,
        "responses": {status: {"model": Error, "description": cause} for status, cause in _REFUSALS.items()},
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
    }


def with_request_schemas(document: JsonObject) -> JsonObject:
    """Adds the requests' schemas to an OpenAPI `document`. FastAPI has only those that it parses itself."""
    for route in _ROUTES.values():
        definitions = _request_schema(route)["$defs"]
        document["components"]["schemas"] |= {f"{name}In": one for name, one in definitions.items()}
    return document


def _request_schema(route: _Route) -> JsonObject:
    """A shape that is both taken and returned has a schema for each, so their names differ."""
    return {"$defs": {}} | TypeAdapter(route.request).json_schema(ref_template=_REFERENCE)
