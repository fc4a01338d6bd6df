"""One bad line or file costs only itself, whatever is wrong with it."""

import gzip
import os
from pathlib import Path

import pytest

from cgli_allennlp.documents.document import Failure
from cgli_allennlp.documents.reading import read_documents
from cgli_allennlp.io.limits import LINE_CHARACTERS

GOOD = '{"text": "Mix the cr\u00e8me."}\n'


def outcomes(path):
    return [one.error if isinstance(one, Failure) else one.text for one in read_documents(path)]


@pytest.mark.parametrize(
    ("bad", "encoding", "cause"),
    [
        ("\udc81", "utf-8-sig", "not UTF-8"),
        ("\0", "utf-8", "not UTF-8"),
        ("\ud800 ", "utf-16", "not UTF-8"),
        ("x" * (2 * LINE_CHARACTERS + 5), "utf-8", "over 10,000,000 characters"),
    ],
    ids=["byte", "nul", "surrogate", "long"],
)
def test_the_lines_around_an_unreadable_one_are_read(bad, encoding, cause, tmp_path):
    errors = "surrogateescape" if encoding != "utf-16" else "surrogatepass"
    (tmp_path / "a.jsonl").write_text(f"{GOOD}{bad}\n{GOOD}{{oops", encoding, errors)
    first, second, third, fourth = outcomes(tmp_path / "a.jsonl")
    assert first == third == "Mix the cr\u00e8me."
    assert "a.jsonl, line 2: " in second and cause in second
    assert "line 4: this is not JSON" in fourth


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GOOD.encode("utf-16") + b"{", "line 2: this is not UTF-8"),
        (gzip.compress(GOOD.encode() * 1000)[:-8], "this compressed file is damaged"),
    ],
    ids=["utf-16", "gzip"],
)
def test_a_file_that_was_cut_short_says_so(content, cause, tmp_path):
    (tmp_path / "a").write_bytes(content)
    *read, last = outcomes(tmp_path / "a")
    assert set(read) == {"Mix the cr\u00e8me."} and cause in last


def test_a_binary_file_is_one_error(tmp_path):
    (tmp_path / "a.jsonl").write_text(GOOD * 3, "utf-16-le")
    (error,) = outcomes(tmp_path / "a.jsonl")
    assert "not a text file" in error


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_a_file(encoding, tmp_path):
    (tmp_path / "a.jsonl").write_text(f"{' ' * 99}\n" * 20_000 + GOOD, encoding)
    assert outcomes(tmp_path / "a.jsonl") == ["Mix the cr\u00e8me."]


def test_a_stream_that_starts_in_ascii_is_utf_8(tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress((f"{' ' * 99}\n" * 20_000 + GOOD).encode()))
    assert outcomes(tmp_path / "a.jsonl.gz") == ["Mix the cr\u00e8me."]


def test_windows_1252_is_one_warning(tmp_path, caplog):
    (tmp_path / "a.jsonl").write_text(GOOD * 3, "cp1252")
    assert outcomes(tmp_path / "a.jsonl") == ["Mix the cr\u00e8me."] * 3
    assert caplog.text.count("Windows-1252") == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_json_lines_are_recognised_in_a_pipe(encoding):
    reading, writing = os.pipe()
    os.write(writing, (GOOD * 2).encode(encoding))
    os.close(writing)
    assert outcomes(Path(f"/dev/fd/{reading}")) == ["Mix the cr\u00e8me."] * 2
    os.close(reading)
