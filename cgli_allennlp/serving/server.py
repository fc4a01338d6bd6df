"""The web page and the JSON API. FastAPI is an extra, so it is imported only when the app is made."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar
from urllib.parse import parse_qs

from cgli_allennlp import __version__
from cgli_allennlp.analyzer import Analyzer
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import JsonObject, parse_object, string_list
from cgli_allennlp.io.text_files import decoded
from cgli_allennlp.report.analysis import analysis_section
from cgli_allennlp.report.html import page
from cgli_allennlp.tasks import TASKS

Result = TypeVar("Result")

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_EXAMPLE = {"id": "1", "text": "Knead the dough. Bake for 20 minutes.", "add_entities": ["dough"]}


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Worker:
    """Runs the models for one request at a time, so that none disturbs another and /health still answers."""

    def __init__(self, max_bytes: int, max_waiting: int) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._max_bytes, self._max_waiting = max_bytes, max_waiting
        self.waiting = 0

    async def run(self, request: Any, work: Callable[[str], Result]) -> Result:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > self._max_bytes:
                raise Refusal(
                    413, f"the request is over {self._max_bytes:,} bytes. Send less, or raise --max-bytes."
                )
        if self.waiting >= self._max_waiting:
            raise Refusal(503, f"{self.waiting} requests are waiting. Try again shortly.")
        self.waiting += 1
        try:
            return await asyncio.wrap_future(
                self._thread.submit(lambda: work(decoded(bytes(body), "the request")))
            )
        except InputError as error:
            raise Refusal(422, str(error)) from None
        finally:
            self.waiting -= 1


def create_app(analyzer: Analyzer, host: str, max_bytes: int, max_waiting: int) -> Any:
    from fastapi import FastAPI, Request, Response
    from fastapi.middleware.trustedhost import TrustedHostMiddleware
    from fastapi.responses import HTMLResponse

    def json_response(value: JsonObject, status: int = 200) -> Response:
        headers = {"Retry-After": "5"} if status == 503 else None
        return Response(json.dumps(value), status, headers, "application/json")

    def analyze(record: JsonObject) -> JsonObject:
        added = string_list(record, "add_entities") if "add_entities" in record else ()
        return analyzer.analyze(record, add_entities=added).to_json()

    def predict(task: str, record: JsonObject) -> JsonObject:
        return dict(analyzer.models.predictor(task).predict_json(record))

    app, worker = FastAPI(title="cgli", version=__version__, redoc_url=None), Worker(max_bytes, max_waiting)
    if host in _LOOPBACK[:2]:
        # Otherwise a web page could reach this server under a name of its own.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=_LOOPBACK)

    def add_route(path: str, example: JsonObject, work: Callable[[JsonObject], JsonObject]) -> None:
        async def answer(request: Request) -> Response:
            try:
                return json_response(await worker.run(request, lambda body: work(parse_object(body))))
            except Refusal as refusal:
                return json_response({"error": str(refusal)}, refusal.status)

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

    @app.get("/", include_in_schema=False)
    async def empty_page() -> Response:
        return HTMLResponse(page([], _form("")))

    @app.post("/", include_in_schema=False)
    async def filled_page(request: Request) -> Response:
        form = _form("")

        def render(body: str) -> str:
            form.update(_form(body))
            names = [name.strip() for name in form["entities"].split(",") if name.strip()]
            return page([analysis_section(analyzer.analyze(form["text"], entities=names or None))], form)

        try:
            return HTMLResponse(await worker.run(request, render))
        except Refusal as refusal:
            return HTMLResponse(page([], form | {"error": str(refusal)}), refusal.status)

    return app


def _form(body: str) -> dict[str, str]:
    fields = parse_qs(body)
    return {name: fields.get(name, [""])[0] for name in ("text", "entities")} | {"error": ""}
