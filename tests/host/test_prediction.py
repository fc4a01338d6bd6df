"""`allennlp predict` on files as people save them, and with bad lines."""

import json
import resource
import signal

import pytest

from cgli_allennlp.io.atomic import replacing
from tests.support import ARCHIVES, predict, read_jsonl, write_jsonl

ARCHIVE = ARCHIVES / "propara.tar.gz"
RECORDS = [
    {"id": number, "sentences": ["The caf\u00e9\u2019s ice melts."], "entities": ["ice"]}
    for number in range(2)
]
LINES = "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS)


@pytest.mark.parametrize(
    "content",
    [
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.encode("cp1252"),
        json.dumps(RECORDS).encode(),
        json.dumps(RECORDS, indent=2).encode(),
    ],
    ids=["bom", "utf-16", "cp1252", "array", "indented"],
)
def test_other_forms_give_the_same_predictions(content, tmp_path):
    clean = predict(ARCHIVE, write_jsonl(tmp_path / "clean.jsonl", RECORDS), tmp_path).read_text()
    (tmp_path / "other.json").write_bytes(content)
    assert predict(ARCHIVE, tmp_path / "other.json", tmp_path).read_text() == clean


def test_a_bad_line_is_reported_and_the_rest_are_predicted(tmp_path):
    path = write_jsonl(
        tmp_path / "in.jsonl",
        [RECORDS[0], {"id": "bad", "sentences": []}, {"id": "text", "text": "The ice melts."}],
    )
    first, bad, last = read_jsonl(predict(ARCHIVE, path, tmp_path, "--batch-size", 3, status=1))
    assert (first["id"], bad["id"], last["entities"][0]["name"]) == (0, "bad", "ice")
    assert 'in.jsonl, line 2: paragraph "bad": there are no sentences' in bad["error"]


def test_a_full_disk_leaves_the_old_file(tmp_path):
    (tmp_path / "out").write_text("old")
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError), replacing(tmp_path / "out") as partial:
            partial.write_text("new" * 1000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]
