"""Keeps a web page from reaching a local server under a name of its own, which is called DNS rebinding."""

import socket
from contextlib import suppress
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit


def is_loopback(host: str) -> bool:
    """Says whether a server that listens on `host`, a name or an address, serves this machine alone."""
    addresses = socket.getaddrinfo(host or None, 0, flags=socket.AI_PASSIVE)
    return all(ip_address(address[0]).is_loopback for *_, address in addresses)


class HostCheck:
    """Passes a request to `app` only if its Host header is `host`, "localhost" or a loopback address.

    Starlette's own check misreads IPv6 addresses in some of the versions that FastAPI allows.
    """

    def __init__(self, app: Any, host: str) -> None:
        self._app, self._names = app, ("localhost", host.lower())

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        from fastapi.responses import JSONResponse

        app = self._app
        if scope["type"] == "http" and not self._allows(dict(scope["headers"]).get(b"host", b"")):
            error = "the Host header names another machine. Use localhost, or serve on another --host."
            app = JSONResponse({"error": error}, 400)
        await app(scope, receive, send)

    def _allows(self, header: bytes) -> bool:
        with suppress(ValueError):
            name = urlsplit(f"//{header.decode()}").hostname or ""
            return name in self._names or ip_address(name).is_loopback
        return False
