"""Reads requests within their limits, and runs the models for one at a time."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from cgli_allennlp.io.errors import InputError

Result = TypeVar("Result")


class Refusal(Exception):
    """Says why a request gets no answer, with the HTTP status for that."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.headers = {"Retry-After": "5"} if status == 503 else None


async def read_body(request: Any, max_bytes: int, complaint: str) -> bytes:
    """Returns a request's body, or refuses it with `complaint` as soon as it is too large."""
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


class Worker:
    """Runs the models for one request at a time, so that none disturbs another and /health still answers."""

    def __init__(self, max_waiting: int) -> None:
        self._thread, self._max_waiting = ThreadPoolExecutor(1), max_waiting
        self.waiting = 0

    async def run(self, request: Any, work: Callable[[], Result]) -> Result:
        """Does the work for a request whose body has been read, unless its client hangs up first."""
        if self.waiting >= self._max_waiting:
            raise Refusal(
                503, f"the server is busy, and its queue of {self.waiting} is full. Try again shortly."
            )
        self.waiting += 1
        answer = asyncio.wrap_future(self._thread.submit(work))
        # After the body, the only message left is that the client has gone.
        hung_up = asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait([answer, hung_up], return_when=asyncio.FIRST_COMPLETED)
            if not answer.done():
                raise Refusal(400, "the client has hung up.")
            return answer.result()
        except InputError as error:
            raise Refusal(422, str(error)) from None
        finally:
            answer.cancel()
            hung_up.cancel()
            self.waiting -= 1
