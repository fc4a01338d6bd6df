"""No request holds the server for long: not one that is costly, stalled, abandoned or in a signal's way."""

import multiprocessing
import signal
import socket
import time

import pytest
import torch

from cgli_allennlp import Analyzer
from cgli_allennlp.plugin.loading import ModelError
from cgli_allennlp.serving import shutdown, worker
from cgli_allennlp.text.passage import aliases
from cgli_allennlp.text.syntax import parse
from tests.serving.support import PATIENCE, begin, refusal, send, serving
from tests.support import TINY_MODELS, forked, wait_for

STEPS = {
    "layers": lambda: torch.nn.Identity()(0),
    "parses": lambda: parse("Stir the soup."),
    "plain Python": lambda: aliases("water; " * 1000),
    "download": lambda: time.sleep(0.01),
}
SOUP = {"id": "soup", "text": "Boil the leek."}


@pytest.fixture
def has_begun(monkeypatch):
    """Makes the analysis of a record with "repeat" go on, and returns what is set once one has begun."""
    event, analyze = multiprocessing.get_context("fork").Event(), Analyzer.analyze

    def endless(self, record, **options):
        if "repeat" not in record:
            return analyze(self, record, **options)
        event.set()
        end = time.monotonic() + 2 * PATIENCE
        while time.monotonic() < end:
            STEPS[record["repeat"]]()
        raise AssertionError("nothing stopped this")

    monkeypatch.setattr(Analyzer, "analyze", endless)
    return event


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer(**TINY_MODELS)


@pytest.mark.parametrize("step", ["layers", "parses", "plain Python"])
def test_running_work_is_dropped_when_its_client_leaves(step, analyzer, has_begun):
    with serving(analyzer, max_seconds=10 * PATIENCE) as address:
        connection = begin(address, {"repeat": step})
        assert has_begun.wait(PATIENCE)
        # Work in other threads is not disturbed.
        expected = analyzer.analyze(SOUP).to_json()
        connection.close()
        assert send("POST", f"{address}/analyze", json=SOUP).json() == expected


def test_a_request_that_needs_too_long_is_refused(analyzer):
    with serving(analyzer, max_seconds=0) as address:
        status, error = refusal(begin(address, SOUP))
        assert status == 413 and "raise --max-seconds" in error
        page = send("POST", address, data={"text": SOUP["text"]})
        assert page.status_code == 413 and "Boil the leek.</textarea>" in page.text
    assert analyzer.analyze(SOUP).id == "soup"


def test_time_runs_out_between_the_models_too(analyzer, has_begun):
    with serving(analyzer, max_seconds=0.1) as address:
        assert refusal(begin(address, {"repeat": "plain Python"}))[0] == 413


def test_a_stalled_upload_is_refused(analyzer, monkeypatch):
    monkeypatch.setattr(worker, "UPLOAD_SECONDS", 0.05)
    with serving(analyzer) as address:
        assert refusal(begin(address, SOUP, missing_bytes=1))[0] == 408


@pytest.mark.parametrize(
    ("error", "message"), [(ModelError("no network."), "a model: no network."), (KeyError("secret"), "log")]
)
def test_the_servers_own_faults_are_not_blamed_on_the_input(error, message, analyzer, monkeypatch):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(analyzer, "analyze", fail)
    with serving(analyzer) as address:
        status, shown = refusal(begin(address, SOUP))
    assert status == 500 and message in shown and "secret" not in shown


@pytest.mark.parametrize(("step", "last_resort"), [("layers", 2 * PATIENCE), ("download", 3)])
def test_sigterm_ends_work_a_queue_and_a_stalled_upload(step, last_resort, has_begun, monkeypatch, tmp_path):
    monkeypatch.setattr(shutdown, "_GRACE_SECONDS", 0)
    monkeypatch.setattr(shutdown, "_EXIT_SECONDS", last_resort)
    log = tmp_path / "log"
    with forked("cgli", "serve", "--port", 0, "--max-seconds", 10 * PATIENCE, output=log) as server:
        wait_for(lambda: log.read_text().endswith("\n"), server)
        address = log.read_text().split()[-1]
        clients = [begin(address, SOUP, missing_bytes=1), begin(address, {"repeat": step})]
        assert has_begun.wait(PATIENCE)
        clients.append(begin(address, SOUP))
        wait_for(lambda: send("GET", f"{address}/health").json()["waiting"] == 2, server)
        server.terminate()
        assert set(map(refusal, clients)) == {(503, "the server is stopping. Try again once it is back.")}
        assert server.wait(PATIENCE) == 128 + signal.SIGTERM
    assert log.read_text() == f"Serving on {address}\n"


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.parametrize(
    "host", ["localhost", pytest.param("::1", marks=pytest.mark.skipif(not has_ipv6(), reason="needs IPv6"))]
)
def test_a_loopback_server_answers_only_to_this_machines_names(host, analyzer):
    ours, others = (
        ["[::1]:80", "127.0.0.1", "LOCALHOST:1"],
        ["elsewhere.example", "localhost.example", "[", ""],
    )
    with serving(analyzer, host) as address:
        assert send("GET", f"{address}/health").ok
        for name in (*ours, *others):
            status = send("GET", f"{address}/health", headers={"Host": name}).status_code
            assert status == (200 if name in ours else 400), name
