"""Archives last, and opening one is safe."""

import io
import json
import pickle
import tarfile
from pathlib import Path

import pytest
from allennlp.models import load_archive

from cgli_allennlp.host.features.archives import extracted_archive
from cgli_allennlp.io.errors import InputError
from tests.support import ARCHIVES, FIXTURES, approximately, call, predict, read_jsonl, write_jsonl

ARCHIVE = ARCHIVES / "propara.tar.gz"


def altered(tmp_path, name, content=b"", **attributes):
    with tarfile.open(ARCHIVE) as source, tarfile.open(tmp_path / "model.tar.gz", "w:gz") as target:
        for member in source:
            if member.name != name:
                target.addfile(member, source.extractfile(member))
        if content is not None:
            member = tarfile.TarInfo(name)
            for key, value in {"size": len(content), **attributes}.items():
                setattr(member, key, value)
            target.addfile(member, io.BytesIO(content))
    return tmp_path / "model.tar.gz"


def with_config(tmp_path, change):
    with tarfile.open(ARCHIVE) as source:
        config = json.load(source.extractfile("config.json"))
    change(config)
    return altered(tmp_path, "config.json", json.dumps(config).encode())


@pytest.mark.parametrize("task", ["propara", "trip", "implicit_references", "flow"])
def test_a_version_1_archive_predicts_what_it_did(task, tmp_path):
    first = write_jsonl(tmp_path / "in.jsonl", read_jsonl(FIXTURES / task / "unseen.jsonl")[:1])
    (now,), (then,) = (
        read_jsonl(path)
        for path in (predict(ARCHIVES / f"{task}.tar.gz", first, tmp_path), ARCHIVES / f"{task}.jsonl")
    )
    assert {key: now[key] for key in then} == approximately(then)


def test_no_version_is_version_1_and_a_newer_one_is_refused(tmp_path):
    assert (
        load_archive(altered(tmp_path, "transformer/format.json", None)).model.default_predictor == "propara"
    )
    with pytest.raises(InputError, match="format_version 1, not 2"):
        load_archive(altered(tmp_path, "transformer/format.json", b'{"format_version": 2}'))


@pytest.mark.parametrize("kept", [0, 5000, -4])
def test_a_truncated_archive_gets_one_plain_line(kept, tmp_path):
    (tmp_path / "cut.tar.gz").write_bytes(ARCHIVE.read_bytes()[:kept])
    result = call("allennlp", "predict", tmp_path / "cut.tar.gz", FIXTURES / "propara/unseen.jsonl", status=1)
    assert result.stderr.endswith(
        "cut.tar.gz: this is not a whole model archive. Copy or download it again.\n"
    )


def test_nothing_is_written_outside(tmp_path):
    outside = tmp_path / "outside"
    for name, attributes in (
        (f"../../../../..{outside}", {}),
        (str(outside), {}),
        ("link", {"type": tarfile.SYMTYPE, "linkname": str(tmp_path)}),
        ("pipe", {"type": tarfile.FIFOTYPE}),
    ):
        with pytest.raises(InputError, match="outside its folder"):
            load_archive(altered(tmp_path, name, **attributes))
    assert not outside.exists()


def test_a_hard_link_reaches_only_the_archives_own_files(tmp_path):
    with extracted_archive(altered(tmp_path, "copy", type=tarfile.LNKTYPE, linkname="config.json")) as folder:
        assert Path(folder, "copy").read_bytes() == Path(folder, "config.json").read_bytes()
    (tmp_path / "mine").write_text("{}")
    with pytest.raises(InputError, match="not a whole model archive"):
        load_archive(altered(tmp_path, "copy", type=tarfile.LNKTYPE, linkname=str(tmp_path / "mine")))


def test_no_code_runs(tmp_path):
    marker = tmp_path / "ran"

    class Opens:
        def __reduce__(self):
            return open, (str(marker), "w")

    with pytest.raises(InputError, match="more than tensors"):
        load_archive(altered(tmp_path, "weights.th", pickle.dumps(Opens(), 2)))
    reader = {"type": "logging.FileHandler", "filename": str(marker)}
    with pytest.raises(InputError, match="not an AllenNLP component"):
        load_archive(with_config(tmp_path, lambda config: config.update(dataset_reader=reader)))
    with pytest.raises(InputError, match="json: this is not JSON"):
        load_archive(altered(tmp_path, "config.json", b"{model: importstr 'secret'}"))
    assert not marker.exists()


def test_a_bundle_names_its_missing_base_model(tmp_path):
    path = with_config(
        tmp_path, lambda config: config["model"]["transformer"].update(name="no/such-model", bundled=True)
    )
    with pytest.raises(InputError, match='needs its base model, "no/such-model"'):
        load_archive(path)
