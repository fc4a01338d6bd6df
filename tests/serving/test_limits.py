"""No request holds the server for long: not one that is costly, stalled, abandoned or in a signal's way."""

import multiprocessing
import os
import re
import signal
import socket
import time
from types import SimpleNamespace

import pytest
import torch

from cgli_allennlp import Analyzer
from cgli_allennlp.plugin.loading import ModelError
from cgli_allennlp.serving import model_process, worker
from tests.serving.support import PATIENCE, begin, refusal, send, serving
from tests.support import TINY_MODELS, forked, wait_for

STEPS = {
    "layers": lambda: torch.nn.Identity()(0),
    "one long call": lambda: re.match("(a+)+b", "a" * 60),
    "download": lambda: time.sleep(0.01),
    "death": lambda: os._exit(9),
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


@pytest.mark.parametrize("step", ["layers", "one long call"])
def test_running_work_is_dropped_when_its_client_leaves(step, analyzer, has_begun):
    with serving(analyzer, max_seconds=10 * PATIENCE) as address:
        connection = begin(address, {"repeat": step})
        assert has_begun.wait(PATIENCE)
        expected = analyzer.analyze(SOUP).to_json()
        connection.close()
        assert send("POST", f"{address}/analyze", json=SOUP).json() == expected


def test_a_request_that_needs_too_long_is_refused(analyzer):
    with serving(analyzer, max_seconds=0) as address:
        status, error = refusal(begin(address, SOUP))
        assert status == 413 and "raise --max-seconds" in error
        page = send("POST", address, data={"text": SOUP["text"]})
        assert page.status_code == 413 and "Boil the leek.</textarea>" in page.text


@pytest.mark.parametrize(("step", "status"), [("one long call", 413), ("death", 500)])
def test_a_new_process_takes_the_place_of_one_that_is_ended(step, status, analyzer, has_begun):
    analyzer.analyze(SOUP)
    others = set(multiprocessing.active_children())
    with serving(analyzer, max_seconds=1) as address:
        assert refusal(begin(address, {"repeat": step}))[0] == status
        assert send("POST", f"{address}/analyze", json=SOUP).json()["id"] == "soup"
        assert len(set(multiprocessing.active_children()) - others) == 1
    assert set(multiprocessing.active_children()) <= others


def test_loading_a_model_does_not_count(analyzer, monkeypatch):
    def load_slowly(_):
        end = time.process_time() + 0.6
        while time.process_time() < end:
            pass
        return SimpleNamespace(predict_json=lambda record: record)

    monkeypatch.setattr(analyzer.models, "load_named", lambda: None)
    monkeypatch.setattr(analyzer.models, "predictor", load_slowly)
    with serving(analyzer, max_seconds=0.3) as address:
        assert send("POST", f"{address}/predict/flow", json=SOUP).json() == SOUP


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


@pytest.mark.parametrize("step", ["layers", "download"])
def test_sigterm_ends_work_a_queue_and_a_stalled_upload(step, has_begun, monkeypatch, tmp_path):
    monkeypatch.setattr("cgli_allennlp.serving.server._GRACE_SECONDS", 0)
    monkeypatch.setattr(model_process, "_START_METHOD", "fork")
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
