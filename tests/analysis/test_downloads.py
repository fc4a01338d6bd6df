"""A base model that cannot be had is one message with its fix. The hub here is a mock on this machine."""

import errno
import hashlib
import io
import json
import socket
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from allennlp.models import load_archive
from huggingface_hub import close_session, constants, file_download

from cgli_allennlp.modules.checkpoints import load_checkpoint
from cgli_allennlp.modules.transformer import Transformer
from tests.support import ARCHIVES, CPU, EXPERIMENT, ROOT, TINY_LAYERS, call, run, train

NAME, COMMIT = "someone/tiny", "5" * 40


@pytest.fixture
def hub(tiny_bert, tmp_path, monkeypatch):
    """Serves the tiny checkpoint as NAME, and breaks off in the middle of the files in `cut`."""
    state = SimpleNamespace(cut=set(), asked=[], cache=tmp_path / "cache")

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            file = Path(tiny_bert, self.path.rpartition("/")[2])
            state.asked.append(self.path)
            is_known = NAME in self.path
            content = file.read_bytes() if is_known and file.is_file() else b""
            self.send_response(200 if content else 404)
            self.send_header("X-Error-Code", "EntryNotFound" if is_known else "RepoNotFound")
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(content[: 100 if file.name in state.cut else None])

        do_GET = do_HEAD

        def log_message(self, *_): ...

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        settings = {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(state.cache),
            "HF_HUB_OFFLINE": False,
        }
        for key, value in settings.items():
            monkeypatch.setattr(constants, key, value)
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", address)
        monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda _: None))
        monkeypatch.setenv("NO_PROXY", "*")
        # Whatever the libraries ask for, nothing but the mock may be reached.
        look_up = socket.getaddrinfo
        monkeypatch.setattr(
            socket, "getaddrinfo", lambda *_, **__: look_up(*server.server_address, type=socket.SOCK_STREAM)
        )
        close_session()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield state
        server.shutdown()
        close_session()


@pytest.fixture
def message(tmp_path):
    """Returns what `cgli analyze` says of a bundle whose base model is NAME."""
    path = tmp_path / "bundle.tar.gz"
    with tarfile.open(ARCHIVES / "propara.tar.gz") as source, tarfile.open(path, "w:gz") as target:
        for member in source:
            content = source.extractfile(member)
            if member.name == "config.json":
                config = json.load(content)
                config["model"]["transformer"] = {"name": NAME, "revision": COMMIT, "bundled": True}
                text = json.dumps(config).encode()
                content, member.size = io.BytesIO(text), len(text)
            target.addfile(member, content)

    def analyze():
        options = ["--propara-model", path, "--no-references", "--no-conflicts"]
        shown = call("cgli", "analyze", ROOT / "samples/rain.txt", *options, status=2).stderr
        assert shown.count("error:") == 1 and "Traceback" not in shown
        return shown.splitlines()[-1]

    return analyze


@pytest.mark.parametrize("file", ["config.json", "model.safetensors"])
def test_an_interrupted_download(file, hub, message):
    hub.cut = {file}
    shown = message()
    assert "Check your connection, and try again" in shown and "free space" not in shown
    assert f"`hf download {NAME} --revision {COMMIT}`" in shown
    hub.cut = set()
    assert load_checkpoint(NAME, COMMIT, load_weights=True).span_head


def test_no_network(hub, message, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert f"copy the cache from where `hf download {NAME} --revision {COMMIT}` ran" in message()


@pytest.mark.parametrize("file", ["config.json", "model.safetensors"])
def test_a_truncated_file_in_the_cache(file, hub, message):
    load_checkpoint(NAME, COMMIT, load_weights=True)
    (cached,) = hub.cache.rglob(f"snapshots/*/{file}")
    content = cached.read_bytes()
    cached.write_bytes(content[: len(content) // 2])
    command = message().split("`")[1]
    assert command == f"hf download {NAME} config.json model.safetensors --revision {COMMIT} --force-download"


@pytest.mark.parametrize("has_config", [False, True])
def test_a_refused_connection_is_tried_once(has_config, hub, message, monkeypatch):
    if has_config:
        load_checkpoint(NAME, COMMIT, load_weights=False)
    attempts = []
    # It is bound and never listens, so it refuses every connection.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))

        def look_up(*_, **__):
            attempts.append(closed.getsockname())
            return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", closed.getsockname())]

        monkeypatch.setattr(socket, "getaddrinfo", look_up)
        close_session()
        assert "Check your connection, and try again" in message()
    assert len(attempts) == 1


@pytest.mark.parametrize(("pins", "asked"), [({NAME: COMMIT}, COMMIT), ({"someone/else": "6" * 40}, "main")])
def test_a_pin_holds_only_for_its_own_name(pins, asked, hub):
    assert Transformer(NAME, pins).origin == (NAME, COMMIT)
    assert hub.asked[0] == f"/{NAME}/resolve/{asked}/config.json"


def test_a_run_records_its_commit_and_its_bundle_keeps_it(hub, tmp_path):
    folder = tmp_path / "run"
    train(folder, CPU, TINY_LAYERS | {"model.transformer": {"name": NAME}, "trainer.num_epochs": 1})
    recorded = json.loads((folder / "transformer/base_model.json").read_text())
    assert recorded == {"name": NAME, "commit": COMMIT}
    hub.asked.clear()
    call("cgli", "bundle", folder / "model.tar.gz", "-o", tmp_path / "small.tar.gz")
    assert load_archive(tmp_path / "small.tar.gz").config["model"]["transformer"]["revision"] == COMMIT
    assert not [path for path in hub.asked if "/main/" in path]


@pytest.mark.usefixtures("bundled_analyzer")
def test_a_check_asks_the_hub_nothing_once_the_base_is_cached(request, tmp_path):
    environment = {"HF_HUB_CACHE": constants.HF_HUB_CACHE, "HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "0"}
    hub = request.getfixturevalue("hub")
    environment["HF_ENDPOINT"] = constants.ENDPOINT
    run("cgli", "check", "--no-cache", ROOT / "samples/traybake.md", status=1, env=environment)
    assert hub.asked == []


def test_a_full_disk(hub, message, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(file_download, "http_get", full)
    assert f"the cache {hub.cache} cannot hold it" in message()


def test_a_misspelt_name_in_a_config(hub, tmp_path):
    overrides = json.dumps({"model.transformer": {"name": "someone/tinny"}})
    shown = call("allennlp", "train", EXPERIMENT, "-s", tmp_path / "run", "-o", overrides, status=1).stderr
    assert "model.transformer.name, which may also be a folder" in shown.splitlines()[-1]
