"""Reads requests within their limits, and runs the models for one at a time."""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import UPLOAD_SECONDS
from cgli_allennlp.serving.model_process import ModelProcess, NotLoaded, OutOfTime

if TYPE_CHECKING:
    from cgli_allennlp.analyzer import Analyzer

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

_HEADERS = {408: {"Connection": "close"}, 503: {"Retry-After": "5"}}


class Refusal(Exception):
    """Says in `message` why a request gets no answer, with the HTTP `status` for that."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status, self.headers = status, _HEADERS.get(status)


class Worker:
    """Runs the models for one request at a time, so that none disturbs another and /health still answers.

    # Parameters

    models : The process that does the work.
    max_waiting : How many requests may wait, with the one that is running.
    max_seconds : The processor time that one request may take.
    """

    def __init__(self, models: ModelProcess, max_waiting: int, max_seconds: float) -> None:
        self._models = models
        self._thread, self._max_waiting, self._max_seconds = ThreadPoolExecutor(1), max_waiting, max_seconds
        self._is_stopped = asyncio.Event()
        self.waiting = 0

    def stop(self) -> None:
        """Refuses every request that is still uploading, waiting or running."""
        self._is_stopped.set()
        self._models.close()

    async def read(self, request: Any, max_bytes: int, complaint: str) -> bytes:
        """Returns the body of `request`, or refuses it with `complaint` as soon as it is over `max_bytes`."""
        late = Refusal(408, f"the request took over {UPLOAD_SECONDS} seconds to arrive. Send it again.")
        return await self._unless(_body(request, max_bytes, complaint), asyncio.sleep(UPLOAD_SECONDS), late)

    async def run(self, request: Any, work: Callable[["Analyzer"], Result]) -> Result:
        """Does `work` for a `request` whose body has been read, and drops it if the client hangs up."""
        if self.waiting >= self._max_waiting:
            raise Refusal(
                503, f"the server is busy, and its queue of {self.waiting} is full. Try again shortly."
            )
        self.waiting += 1
        is_unwanted = threading.Event()
        try:
            answer = asyncio.wrap_future(self._thread.submit(self._do, work, is_unwanted))
            # After the body, the only message left is that the client has gone.
            return await self._unless(answer, request.receive(), Refusal(400, "the client has hung up."))
        finally:
            is_unwanted.set()
            self.waiting -= 1

    def _do(self, work: Callable[["Analyzer"], Result], is_unwanted: threading.Event) -> Result:
        try:
            return self._models.call(work, self._max_seconds, is_unwanted)
        except OutOfTime:
            limit = f"{self._max_seconds:g} seconds of computing"
            raise Refusal(
                413, f"this needs over {limit}. Send it in parts, or raise --max-seconds."
            ) from None
        except NotLoaded as error:
            logger.error("%s", error)
            raise Refusal(500, f"the server could not load a model: {error}") from None
        except InputError as error:
            raise Refusal(422, str(error)) from None

    async def _unless(self, wanted: Awaitable[Result], event: Awaitable[Any], refusal: Refusal) -> Result:
        """Waits for `wanted`, but raises `refusal` if `event` comes first."""
        result = asyncio.ensure_future(wanted)
        futures = [result, *map(asyncio.ensure_future, (event, self._is_stopped.wait()))]
        try:
            await asyncio.wait(futures, return_when=asyncio.FIRST_COMPLETED)
            if self._is_stopped.is_set():
                raise Refusal(503, "the server is stopping. Try again once it is back.")
            if result.done():
                return result.result()
            raise refusal
        finally:
            for future in futures:
                future.cancel()


async def _body(request: Any, max_bytes: int, complaint: str) -> bytes:
    from starlette.requests import ClientDisconnect

    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > max_bytes:
                raise Refusal(413, complaint)
    except ClientDisconnect:
        raise Refusal(400, "the request broke off.") from None
    return bytes(body)
