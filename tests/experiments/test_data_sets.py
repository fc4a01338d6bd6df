"""Downloads, against a server on this machine."""

import hashlib
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cgli_allennlp.experiments.data_sets import DataFile, catalogue, fetch
from cgli_allennlp.io.errors import InputError
from tests.support import run

CONTENT = b"a small data set\n"
FILE = DataFile("toy/a.txt", "owner/repo/abc123/a.txt", hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def serve(tmp_path):
    """Publishes {path: bytes}, and gives the server's address."""
    root = tmp_path / "served"
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root))
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()

    def publish(files):
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        return f"http://127.0.0.1:{server.server_port}"

    yield publish
    server.shutdown()
    server.server_close()


def test_a_file_is_downloaded_once(serve, tmp_path):
    fetch([FILE], tmp_path, serve({FILE.source: CONTENT}))
    fetch([FILE], tmp_path, serve({FILE.source: b"not asked for"}))
    assert (tmp_path / FILE.name).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("files", "message"), [({FILE.source: b"other"}, "not the pinned file"), ({}, "HTTP 404")]
)
def test_a_bad_download_leaves_nothing(files, message, serve, tmp_path):
    with pytest.raises(InputError, match=message):
        fetch([FILE], tmp_path, serve(files))
    assert not (tmp_path / "toy").exists()


def test_a_file_that_the_user_changed_is_kept(serve, tmp_path):
    (tmp_path / "toy").mkdir()
    (tmp_path / FILE.name).write_text("my edits")
    with pytest.raises(InputError, match="has been changed"):
        fetch([FILE], tmp_path, serve({FILE.source: CONTENT}))
    assert (tmp_path / FILE.name).read_text() == "my edits"


def test_a_file_without_a_checksum_warns(serve, tmp_path, caplog):
    fetch([DataFile(FILE.name, FILE.source, None)], tmp_path, serve({FILE.source: CONTENT}))
    assert "No checksum is known" in caplog.text and "abc123" in caplog.text
    assert (tmp_path / FILE.name).read_bytes() == CONTENT


def test_a_git_blob_id_pins_a_file(serve, tmp_path, caplog):
    # From `git hash-object`.
    file = DataFile(FILE.name, FILE.source, None, git_blob="9a8413388c9cab2700dcebf95fed7a9508c6a08b")
    with pytest.raises(InputError, match=r"not the pinned file.*git blob id"):
        fetch([file], tmp_path, serve({FILE.source: b"other"}))
    fetch([file], tmp_path, serve({FILE.source: CONTENT}))
    assert (tmp_path / FILE.name).read_bytes() == CONTENT and "No checksum" not in caplog.text


def test_every_listed_file_is_pinned():
    unchecked = [
        file for files in catalogue().values() for file in files if not (file.sha256 or file.git_blob)
    ]
    assert all(re.match(r"flow/(rfg|mstg|wikihow_fg)/test", file.name) for file in unchecked)
    assert all(re.search(r"/[0-9a-f]{40}/", file.source) for file in unchecked)


def test_the_command_downloads_or_imports_propara(shared, serve, tmp_path):
    real = {file: (shared / "data" / file.name).read_bytes() for file in catalogue()["propara"]}
    mirror = serve({file.source: content for file, content in real.items()})
    run("cgli", "data", "propara", "--mirror", mirror, env={"CGLI_DATA": str(tmp_path / "downloaded")})
    run("cgli", "data", "propara", "--from", shared / "data", "--to", tmp_path / "imported")
    for folder in ("downloaded", "imported"):
        assert all((tmp_path / folder / file.name).read_bytes() == content for file, content in real.items())


def test_the_command_names_what_is_missing(tmp_path):
    assert "Choose from: propara" in run("cgli", "data", "other", status=2).stderr
    result = run("cgli", "data", "propara", "--from", tmp_path, "--to", tmp_path / "data", status=2)
    assert "has no propara/grids.v1.train.json" in result.stderr
