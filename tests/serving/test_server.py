"""`cgli serve`, on a free port of this machine."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest

from cgli_allennlp import Analyzer
from tests.serving.support import send
from tests.support import TINY_MODELS, TINY_OPTIONS, call, start, wait_for

QUEUE = 20


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The real command, in a folder with a module that no process may import."""
    folder = tmp_path_factory.mktemp("server")
    (folder / "signal.py").write_text("raise SystemExit('code from the folder has run')")
    options, log = ["--port", 0, "--max-bytes", 5000, "--queue", QUEUE, *TINY_OPTIONS], folder / "log"
    with log.open("w") as errors, start("cgli", "serve", *options, cwd=folder, stderr=errors) as process:
        try:
            wait_for(lambda: re.search("Serving on .*\n", log.read_text()), process)
            yield SimpleNamespace(address=log.read_text().split()[-1], process=psutil.Process(process.pid))
        finally:
            process.terminate()


@pytest.fixture
def address(server):
    return server.address


@pytest.mark.skipif(sys.platform != "linux", reason="reads what a process has mapped")
def test_only_the_models_process_has_torch_and_a_new_one_follows_it(server):
    assert not any("torch" in mapped.path for mapped in server.process.memory_maps())
    (models,) = (one for child in server.process.children() for one in child.children())
    models.kill()
    models.wait()
    assert send("POST", f"{server.address}/analyze", json={"text": "Boil the leek."}).ok


def test_an_archive_that_cannot_load_is_known_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr("cgli_allennlp.serving.model_process._START_METHOD", "fork")
    (tmp_path / "cut.tar.gz").write_text("cut")
    shown = call("cgli", "serve", "--port", 0, "--flow-model", tmp_path / "cut.tar.gz", status=2).stderr
    assert "cut.tar.gz: this is not a whole model archive" in shown


def test_it_listens_on_this_machine_alone(address):
    assert address.startswith("http://127.0.0.1:")
    assert send("GET", f"{address}/health").json()["status"] == "ok"
    assert send("GET", f"{address}/health", headers={"Host": "elsewhere.example"}).status_code == 400


def test_every_documented_example_works(address):
    paths = {
        path: methods["post"]
        for path, methods in send("GET", f"{address}/openapi.json").json()["paths"].items()
        if "post" in methods
    }
    predictors = ("flow", "propara", "trip", "implicit_references")
    assert set(paths) == {"/analyze", *(f"/predict/{name}" for name in predictors)}
    for path, route in paths.items():
        example = route["requestBody"]["content"]["application/json"]["example"]
        assert send("POST", address + path, json=example).json()["id"] == example["id"]


def test_twenty_clients_each_get_their_own_answer(address):
    records = [
        {"id": number, "text": f"Put {number} eggs in a pan. Move the pan."} for number in range(QUEUE)
    ]
    with ThreadPoolExecutor(QUEUE) as clients:
        answers = list(
            clients.map(lambda record: send("POST", f"{address}/analyze", json=record).json(), records)
        )
    alone = Analyzer(**TINY_MODELS)
    assert answers == [result.to_json() for result in alone.analyze_many(records, batch_size=1)]


def test_the_queue_is_bounded(address):
    record = {"text": "Put the eggs in a pan. " * 10}
    with ThreadPoolExecutor(3 * QUEUE) as clients:
        statuses = set(
            clients.map(
                lambda _: send("POST", f"{address}/analyze", json=record).status_code, range(3 * QUEUE)
            )
        )
    assert statuses == {200, 503}


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b"x" * 6000, 413, "over 5,000 bytes"),
        (iter([b"x" * 3000] * 2), 413, "over"),
        (b"{", 422, "not JSON"),
        (b"{}", 422, '"text"'),
        (b'{"id": NaN, "text": "Mix."}', 422, '"id" is'),
        (b'{"id": -1e999, "text": "Mix."}', 422, '"id" is'),
        (b'{"text": "Mix.", "supplies": [""]}', 422, "supply 1 of 1 is blank"),
    ],
    ids=["large", "chunked", "broken", "empty", "NaN", "infinite", "blank supply"],
)
def test_refusals_say_why(address, body, status, message):
    response = send("POST", f"{address}/analyze", data=body)
    assert (response.status_code, message in response.json()["error"]) == (status, True)


def test_the_page_keeps_pasted_text_as_text(address):
    assert "<textarea" in send("GET", address).text
    page = send("POST", address, data={"text": "Mix the flour.</textarea><script>", "entities": "flour"}).text
    assert '<th scope="col">flour</th>' in page and "</textarea><script>" not in page
