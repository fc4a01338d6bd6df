"""What OpenAPI says of each route that runs a model."""

from typing import Any, NamedTuple

from pydantic.json_schema import models_json_schema

from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.serving.schemas import requests, responses

_REFERENCE = "#/components/schemas/{model}"
_REFUSALS = {
    400: "The Host header names another machine, or the request broke off.",
    408: "The request's body took too long to arrive.",
    413: "The request is over `--max-bytes`, or needs more than `--max-seconds` of computing.",
    422: "The input is bad.",
    500: "A model could not be loaded, or the server has a fault.",
    503: "The queue is full, or the server is stopping.",
}


class _Route(NamedTuple):
    summary: str
    request: Any
    response: Any


_ROUTES = {
    "analyze": _Route("Analyse a document", requests.AnalysisRequest, responses.Analysis),
    "propara": _Route("Track the entities of a process", requests.ProParaRequest, responses.Grid),
    "trip": _Route("Judge whether stories could happen", requests.TripRequest, responses.JudgedStories),
    "implicit_references": _Route(
        "Find or fill what is left unsaid", requests.GapRequest, responses.FilledGap | responses.FoundGaps
    ),
    "flow": _Route("Read instructions as a flow graph", requests.FlowRequest, responses.FlowGraph),
}


def route_description(name: str, example: JsonObject) -> dict[str, Any]:
    """Returns FastAPI's arguments for the route whose path ends in `name`, with `example` as its request."""
    route = _ROUTES[name]
    schema = {"$ref": _REFERENCE.format(model=route.request.__name__)}
    content = {"application/json": {"schema": schema, "example": example}}
    return {
        "name": name,
        "summary": route.summary,
        "response_model": route.response,
        "responses": {
            status: {"model": responses.Error, "description": cause} for status, cause in _REFUSALS.items()
        },
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
    }


def with_request_schemas(document: JsonObject) -> JsonObject:
    """Adds the requests' schemas to an OpenAPI `document`. FastAPI has only those that it parses itself."""
    models = [(route.request, "validation") for route in _ROUTES.values()]
    _, schemas = models_json_schema(models, ref_template=_REFERENCE)  # type: ignore[arg-type]
    document["components"]["schemas"] |= schemas["$defs"]
    return document
