"""Damaged files are read or refused. No reader fails in any other way."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgli_allennlp.documents.reading import read_documents
from cgli_allennlp.implicit.formats import read_gaps
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.report.stored import sections
from cgli_allennlp.trip.formats import read_examples
from tests.support import ARCHIVES, FIXTURES, ROOT

READERS = [
    (read_examples, FIXTURES / "trip/dev.jsonl"),
    (read_gaps, FIXTURES / "implicit_references/dev.jsonl"),
    (read_gaps, FIXTURES / "implicit_references/claire_data.tsv"),
    (lambda path: list(read_documents(path)), ROOT / "samples/bread.md"),
    (lambda path: list(read_documents(path)), FIXTURES / "propara/unseen.jsonl"),
    *((lambda path: list(sections(path)), path) for path in sorted(ARCHIVES.glob("*.jsonl"))),
]
VALUES = st.sampled_from(
    [None, True, -1, 10**30, 1.5, float("nan"), "", "\ud800", [], [[]], [None], {}, {"a": 1}, [{}], [0, 99]]
)


def check(read, content, suffix, folder):
    (folder / f"damaged{suffix}").write_bytes(content)
    with suppress(InputError):
        assert isinstance(read(folder / f"damaged{suffix}"), list)


@pytest.mark.parametrize(("read", "path"), READERS)
@given(
    place=st.floats(0, 1),
    removed=st.integers(0, 20),
    added=st.sampled_from([b"", b'"', b"\t", b"\n", b"\xff", b"[", b"9", b"\0", b"___"]),
)
def test_damaged_bytes(read, path, place, removed, added, tmp_path_factory):
    content = path.read_bytes()
    at = int(place * len(content))
    check(read, content[:at] + added + content[at + removed :], path.suffix, tmp_path_factory.getbasetemp())


@pytest.mark.parametrize(("read", "path"), [one for one in READERS if one[1].suffix == ".jsonl"])
@given(data=st.data(), value=VALUES)
def test_values_of_the_wrong_type(read, path, data, value, tmp_path_factory):
    parent = records = [json.loads(line) for line in path.read_text().splitlines()]
    for _ in range(data.draw(st.integers(2, 6))):
        if isinstance(parent, dict | list) and parent:
            holder, key = (
                parent,
                data.draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent)))),
            )
            parent = holder[key]
    holder[key] = value
    check(read, "\n".join(map(json.dumps, records)).encode(), ".jsonl", tmp_path_factory.getbasetemp())
