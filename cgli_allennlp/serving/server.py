"""The web page and the JSON API. FastAPI is an extra, so it is imported only when the app is made."""

import asyncio
import json
import logging
import socket
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from cgli_allennlp import __version__
from cgli_allennlp.io.json_lines import JsonObject, parse_object
from cgli_allennlp.io.limits import REQUEST_SECONDS
from cgli_allennlp.io.records import checked_id
from cgli_allennlp.io.shapes import parse
from cgli_allennlp.io.text_files import decoded
from cgli_allennlp.serving.host_check import HostCheck, is_loopback
from cgli_allennlp.serving.model_process import ModelProcess
from cgli_allennlp.serving.openapi import AnalysisRequest, Health, route_description, with_request_schemas
from cgli_allennlp.serving.paste_page import PastePage
from cgli_allennlp.serving.worker import Refusal, Worker
from cgli_allennlp.tasks import TASKS

if TYPE_CHECKING:
    from cgli_allennlp.analyzer import Analyzer

logger = logging.getLogger(__name__)

Work = Callable[["Analyzer", JsonObject], JsonObject]

# Requests in progress have this long to finish, and are then refused.
_GRACE_SECONDS = 2
# A client that does not read its answer is waited for until then.
_CLOSING_SECONDS = 3
_EXAMPLE = {"id": "1", "text": "Knead the dough. Bake for 20 minutes.", "add_entities": ["dough"]}
_DESCRIPTION = (
    "Says what happens in a procedure, which steps clash and what is left unsaid. Indices start at 0, "
    "offsets count code points, and ranges exclude their end. Later releases may add keys."
)


def create_app(
    models: ModelProcess, host: str, max_bytes: int, max_waiting: int, max_seconds: float = REQUEST_SECONDS
) -> Any:
    """Returns the FastAPI app.

    # Parameters

    models : The process that holds the models.
    host : Where the app will listen. On a loopback address, it answers only to this machine's own names.
    max_bytes : The size of the largest request.
    max_waiting : How many requests may wait, with the one that is running.
    max_seconds : The processor time that one request may take.
    """
    from fastapi import Request, Response
    from fastapi.responses import HTMLResponse
    from fastapi_offline import FastAPIOffline

    app: Any = FastAPIOffline(title="cgli", description=_DESCRIPTION, version=__version__, redoc_url=None)
    worker = app.state.worker = Worker(models, max_waiting, max_seconds)
    too_large = f"the request is over {max_bytes:,} bytes. Send less, or raise --max-bytes."
    if is_loopback(host):
        app.add_middleware(HostCheck, host=host)

    def add_route(path: str, example: JsonObject, work: Work) -> None:
        async def answer(request: Request) -> Response:
            try:
                body = await worker.read(request, max_bytes, too_large)
                text = await worker.run(request, partial(_answer, work, body))
                return Response(text, media_type="application/json")
            except Refusal as error:
                refusal = error
            except Exception:
                logger.exception("a request to %s failed.", path)
                refusal = Refusal(500, "the analysis failed, and the server's log says why.")
            text = json.dumps({"error": str(refusal)})
            return Response(text, refusal.status, refusal.headers, "application/json")

        app.post(path, **route_description(path.rpartition("/")[2], example))(answer)

    add_route("/analyze", _EXAMPLE, _analyze)
    for name, task in TASKS.items():
        add_route(f"/predict/{task.predictor}", task.example, partial(_predict, name))

    @app.get("/health", summary="Say whether the server is up")
    async def health() -> Health:
        return Health(status="ok", version=__version__, waiting=worker.waiting)

    page = PastePage(worker, max_bytes)

    @app.get("/", include_in_schema=False)
    async def first_page(request: Request) -> Response:
        return HTMLResponse(page.first("example" in request.query_params))

    @app.post("/", include_in_schema=False)
    async def answered_page(request: Request) -> Response:
        return HTMLResponse(*await page.answer(request))

    app.openapi = partial(with_request_schemas, app.openapi())
    return app


def run_until_stopped(app: Any, listener: socket.socket) -> None:
    """Serves `app`, which `create_app` has made, on the socket `listener` until SIGTERM or Ctrl-C."""
    import uvicorn

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            asyncio.get_running_loop().call_later(_GRACE_SECONDS, app.state.worker.stop)
            await super().shutdown(sockets)

    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=_CLOSING_SECONDS)
    Server(config).run([listener])


def _answer(work: Work, body: bytes, analyzer: "Analyzer") -> str:
    return json.dumps(work(analyzer, _record(body)), allow_nan=False)


def _analyze(analyzer: "Analyzer", record: JsonObject) -> JsonObject:
    added = parse(AnalysisRequest, record).add_entities if "add_entities" in record else ()
    return analyzer.analyze(record, add_entities=added).to_json()


def _predict(task: str, analyzer: "Analyzer", record: JsonObject) -> JsonObject:
    return dict(analyzer.models.predictor(task).predict_json(record))


def _record(body: bytes) -> JsonObject:
    record = parse_object(decoded(body, "the request"))
    checked_id(record)
    return record
