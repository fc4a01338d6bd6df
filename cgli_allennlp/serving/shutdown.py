"""Runs the app under uvicorn, and stops it within seconds of a signal."""

import asyncio
import socket
from typing import Any

# Requests in progress have this long to finish, and are then refused.
_GRACE_SECONDS = 2
# A client that does not read its answer is waited for until then.
_CLOSING_SECONDS = 3


def run_until_stopped(app: Any, listener: socket.socket) -> None:
    """Serves `app`, which `create_app` has made, on the socket `listener` until SIGTERM or Ctrl-C."""
    import uvicorn

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            asyncio.get_running_loop().call_later(_GRACE_SECONDS, app.state.worker.stop)
            await super().shutdown(sockets)

    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=_CLOSING_SECONDS)
    Server(config).run([listener])
