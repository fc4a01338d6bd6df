"""Downloads from a server on this machine that is busy, or that stalls."""

import os
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from cgli_allennlp.experiments.data_sets import fetch
from cgli_allennlp.io.errors import InputError
from tests.experiments.test_data_sets import CONTENT, FILE
from tests.support import start, wait_for


@pytest.fixture
def server():
    """Answers with each of its `statuses` in turn. With none left, it stalls in the middle of a file."""
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status = served.statuses.pop(0) if served.statuses else None
            self.send_response(status or 200)
            self.send_header("Content-Length", str(len(CONTENT) + (status is None)))
            self.end_headers()
            self.wfile.write(CONTENT)
            if status is None:
                finished.wait()

    served = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    served.statuses, served.url = [], f"http://127.0.0.1:{served.server_port}"
    threading.Thread(target=served.serve_forever, args=(0.01,)).start()
    yield served
    finished.set()
    served.shutdown()
    served.server_close()


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=seconds.append))
    return seconds


def test_a_busy_server_is_asked_again_after_longer_and_longer_waits(server, waits, tmp_path):
    server.statuses = [429, 503, 200]
    fetch([FILE], tmp_path, server.url)
    assert (tmp_path / FILE.name).read_bytes() == CONTENT and waits == [1, 2]


@pytest.mark.parametrize(("status", "expected"), [(404, []), (503, [1, 2, 3, 4])])
def test_a_lasting_failure_is_named(status, expected, server, waits, tmp_path):
    server.statuses = [status] * 5
    with pytest.raises(InputError, match=f"HTTP {status}"):
        fetch([FILE], tmp_path, server.url)
    assert waits == expected


def test_ctrl_c_does_not_wait_for_a_stalled_server_and_leaves_no_file(server, tmp_path):
    with start(
        "cgli",
        *("data", "propara", "--mirror", server.url, "--to", tmp_path / "data"),
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_for(lambda: sum(path.is_file() for path in tmp_path.glob("*/**/*")) == 8, process)
        process.send_signal(signal.SIGINT)
        # Waiting for the downloads would take their whole timeout, of 30 seconds.
        assert process.wait(20) == 130
    assert not list(tmp_path.iterdir())
