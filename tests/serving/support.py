"""Servers on a free port of this machine, and clients for them."""

import json
import socket
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from unittest import mock
from urllib.parse import urlsplit

import requests
import uvicorn

from cgli_allennlp.serving.model_process import ModelProcess
from cgli_allennlp.serving.server import create_app

# Only a test that fails ever waits this long.
PATIENCE = 120


@contextmanager
def serving(analyzer, host="127.0.0.1", max_bytes=5000, max_waiting=2, **options):
    """Yields the address of a server in this process, whose models' process has a copy of `analyzer`."""
    with mock.patch("cgli_allennlp.serving.model_process._START_METHOD", "fork"):
        models = ModelProcess(lambda: analyzer)
    app = create_app(models, host, max_bytes, max_waiting, **options)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    with closing(models), socket.create_server((host, 0), family=family) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://{name}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def send(method, url, **options):
    with requests.Session() as session:
        session.trust_env = False
        return session.request(method, url, timeout=PATIENCE, **options)


def begin(address, record, missing_bytes=0):
    """Sends a request, or all but its end, and returns the connection without waiting for the answer."""
    connection, body = HTTPConnection(urlsplit(address).netloc, timeout=PATIENCE), json.dumps(record)
    connection.request("POST", "/analyze", body, {"Content-Length": str(len(body) + missing_bytes)})
    return connection


def refusal(connection):
    response = connection.getresponse()
    return response.status, json.load(response)["error"]
