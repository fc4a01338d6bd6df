"""Runs the app under uvicorn, and stops it within seconds of a signal."""

import asyncio
import os
import socket
import threading
from types import FrameType
from typing import Any

# Requests in progress have this long to finish, and are then refused.
_GRACE_SECONDS = 2
# A client that does not read its answer is waited for until then.
_CLOSING_SECONDS = 3
# Work that cannot be interrupted, such as a download, ends with the process. Docker waits for 10.
_EXIT_SECONDS = 6


def run_until_stopped(app: Any, listener: socket.socket) -> None:
    """Serves `app`, which `create_app` has made, on the socket `listener` until SIGTERM or Ctrl-C."""
    import uvicorn

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            super().handle_exit(sig, frame)
            last_resort = threading.Timer(_EXIT_SECONDS, os._exit, [128 + sig])
            last_resort.daemon = True
            last_resort.start()

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            asyncio.get_running_loop().call_later(_GRACE_SECONDS, app.state.worker.stop)
            await super().shutdown(sockets)

    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=_CLOSING_SECONDS)
    Server(config).run([listener])
