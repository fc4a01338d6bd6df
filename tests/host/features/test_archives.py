"""Archives last, and opening one is safe."""

import io
import json
import pickle
import sys
import tarfile
from pathlib import Path

import pytest
from allennlp.common.checks import ConfigurationError
from allennlp.models import load_archive

from cgli_allennlp.host.features.archives import extracted_archive
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.plugin.loading import open_archive
from tests.support import (
    ARCHIVES,
    CONFIGS,
    DEV,
    FIXTURES,
    ROOT,
    call,
)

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
    with pytest.raises(ConfigurationError, match="not a DatasetReader"):
        load_archive(with_config(tmp_path, lambda config: config.update(dataset_reader=reader)))
    with pytest.raises(InputError, match="json: this is not JSON"):
        load_archive(altered(tmp_path, "config.json", b"{model: importstr 'secret'}"))
    assert not marker.exists()


@pytest.fixture
def marker(tmp_path, monkeypatch):
    """The file that importing the module `note` makes. That module is on the path."""
    (tmp_path / "note.py").write_text(
        f"open({str(tmp_path / 'ran')!r}, 'w').close()\n"
        "from cgli_allennlp.propara.reader import ProParaReader\n"
        "class Thing(ProParaReader): ..."
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path / "ran"
    sys.modules.pop("note", None)


@pytest.mark.parametrize("thing", ["note.Thing", {"type": "note.Thing"}], ids=["bare", "typed"])
@pytest.mark.parametrize("slot", ["validation_dataset_reader", "model.encoder", "validation_data_loader"])
def test_a_class_that_is_not_loaded_is_not_imported(slot, thing, marker, tmp_path):
    def change(config):
        (config["model"] if "." in slot else config)[slot.rpartition(".")[2]] = thing

    path = with_config(tmp_path, change)
    shown = call("allennlp", "evaluate", path, DEV, status=1).stderr.splitlines()[-1]
    assert shown.startswith(f"error: {path}") and not marker.exists()
    assert '"note.Thing"' in shown and "--include-package" in shown


def test_fine_tuning_imports_nothing_for_its_source(marker, tmp_path):
    path = with_config(tmp_path, lambda config: config["model"].update(type="note.Thing"))
    options = ["-s", tmp_path / "run", "-o", json.dumps({"model.archive_file": str(path)})]
    shown = call("allennlp", "train", CONFIGS / "propara/fine_tune.jsonnet", *options, status=1).stderr
    assert "not a Model" in shown and not marker.exists()


def test_cgli_checks_an_archive_that_poses_as_another_packages(marker, tmp_path):
    parts = {key: {"type": "note.Thing"} for key in ("model", "dataset_reader", "validation_dataset_reader")}
    path = with_config(tmp_path, lambda config: config.update(parts))
    shown = call(
        "cgli",
        "analyze",
        ROOT / "samples/rain.txt",
        "--propara-model",
        path,
        "--no-references",
        "--no-conflicts",
        status=2,
    ).stderr
    assert "--include-package" in shown and not marker.exists()
    with pytest.raises(InputError, match="--include-package"):
        open_archive(path, -1)


def test_a_class_that_the_user_has_loaded_is_built(marker, tmp_path):
    import note

    path = with_config(tmp_path, lambda config: config.update(validation_dataset_reader="note.Thing"))
    assert type(load_archive(path).validation_dataset_reader) is note.Thing


def test_a_loaded_class_must_fit_its_slot(tmp_path):
    reader = {"type": "allennlp.training.callbacks.TensorBoardCallback"}
    with pytest.raises(ConfigurationError, match="not a DatasetReader"):
        load_archive(with_config(tmp_path, lambda config: config.update(dataset_reader=reader)))


@pytest.mark.parametrize("part", ["model", "dataset_reader"])
def test_a_config_chooses_no_folder_to_write_in(part, tmp_path):
    path = with_config(tmp_path, lambda config: config[part].update(serialization_dir=str(tmp_path / "made")))
    with pytest.raises(InputError, match="would write outside"):
        load_archive(path)
    assert not (tmp_path / "made").exists()


def cut_weights(tmp_path):
    with tarfile.open(ARCHIVE) as source:
        return altered(tmp_path, "weights.th", source.extractfile("weights.th").read(5000))


DAMAGE = {
    'its config.json has no "model"': lambda folder: altered(folder, "config.json", b"{}"),
    "its weights cannot be read": lambda folder: altered(folder, "weights.th"),
    "weights cannot be read": cut_weights,
    'has no "type"': lambda folder: with_config(folder, lambda config: config["model"].pop("type")),
    '"transformer" is required': lambda folder: with_config(
        folder, lambda config: config["model"].pop("transformer")
    ),
    "it has no vocabulary": lambda folder: altered(folder, "vocabulary/non_padded_namespaces.txt", None),
    "it has no weights.th": lambda folder: altered(folder, "weights.th", None),
    "Unexpected keys": lambda folder: with_config(
        folder, lambda config: config["model"].update(use_crf=False)
    ),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_damage_is_one_message_that_names_the_archive(cause, tmp_path):
    path = DAMAGE[cause](tmp_path)
    options = ["--propara-model", path, "--no-references", "--no-conflicts"]
    (shown,) = call("cgli", "analyze", ROOT / "samples/rain.txt", *options, status=2).stderr.splitlines()
    assert shown.startswith(f"error: {path}: ") and cause in shown


def test_weights_of_another_size_are_explained():
    with pytest.raises(InputError, match=r"flow\.tar\.gz: its weights do not fit.*size mismatch"):
        load_archive(ARCHIVES / "flow.tar.gz", overrides={"model.size": 32})


def test_a_bundle_names_its_missing_base_model(tmp_path):
    path = with_config(
        tmp_path, lambda config: config["model"]["transformer"].update(name="no/such-model", bundled=True)
    )
    with pytest.raises(InputError, match='needs its base model, "no/such-model"'):
        load_archive(path)
