"""The web page and the JSON API. FastAPI is an extra, so it is imported only when the app is made."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from cgli_allennlp import __version__
from cgli_allennlp.analyzer import Analyzer
from cgli_allennlp.io.json_lines import JsonObject, parse_object, string_list
from cgli_allennlp.io.text_files import decoded
from cgli_allennlp.serving.paste_page import PastePage
from cgli_allennlp.serving.worker import Refusal, Worker, read_body
from cgli_allennlp.tasks import TASKS

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_EXAMPLE = {"id": "1", "text": "Knead the dough. Bake for 20 minutes.", "add_entities": ["dough"]}


def create_app(analyzer: Analyzer, host: str, max_bytes: int, max_waiting: int) -> Any:
    from fastapi import FastAPI, Request, Response
    from fastapi.middleware.trustedhost import TrustedHostMiddleware
    from fastapi.responses import HTMLResponse

    def json_response(
        value: JsonObject, status: int = 200, headers: dict[str, str] | None = None
    ) -> Response:
        return Response(json.dumps(value), status, headers, "application/json")

    def analyze(record: JsonObject) -> JsonObject:
        added = string_list(record, "add_entities") if "add_entities" in record else ()
        return analyzer.analyze(record, add_entities=added).to_json()

    def predict(task: str, record: JsonObject) -> JsonObject:
        return dict(analyzer.models.predictor(task).predict_json(record))

    app, worker = FastAPI(title="cgli", version=__version__, redoc_url=None), Worker(max_waiting)
    too_large = f"the request is over {max_bytes:,} bytes. Send less, or raise --max-bytes."
    if host in _LOOPBACK[:2]:
        # Otherwise a web page could reach this server under a name of its own.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=_LOOPBACK)

    def add_route(path: str, example: JsonObject, work: Callable[[JsonObject], JsonObject]) -> None:
        async def answer(request: Request) -> Response:
            try:
                body = await read_body(request, max_bytes, too_large)
                return json_response(
                    await worker.run(request, lambda: work(parse_object(decoded(body, "the request"))))
                )
            except Refusal as refusal:
                return json_response({"error": str(refusal)}, refusal.status, refusal.headers)

        content = {"application/json": {"schema": {"type": "object"}, "example": example}}
        refusals: Any = {
            413: {"description": "Too large"},
            422: {"description": "Bad input"},
            503: {"description": "Busy"},
        }
        extra = {"requestBody": {"required": True, "content": content}}
        app.post(path, name=path.rpartition("/")[2], responses=refusals, openapi_extra=extra)(answer)

    add_route("/analyze", _EXAMPLE, analyze)
    for name, task in TASKS.items():
        add_route(f"/predict/{task.predictor}", task.example, partial(predict, name))
    # A user's archive that cannot load is better known now. A bundled model waits until it is needed.
    for name in filter(analyzer.models.is_given, TASKS):
        analyzer.models.predictor(name)

    @app.get("/health")
    async def health() -> JsonObject:
        return {"status": "ok", "version": __version__, "waiting": worker.waiting}

    page = PastePage(analyzer, worker, max_bytes)

    @app.get("/", include_in_schema=False)
    async def first_page(request: Request) -> Response:
        return HTMLResponse(page.first("example" in request.query_params))

    @app.post("/", include_in_schema=False)
    async def answered_page(request: Request) -> Response:
        return HTMLResponse(*await page.answer(request))

    return app
