"""Shrinks an archive to the weights that differ from its public base model's."""

import json
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from allennlp.models.archival import CONFIG_NAME, load_archive

from cgli_allennlp.host.integration import ARCHIVED_FOLDER
from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.modules.checkpoints import hub_commit, load_checkpoint
from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.modules.transformer_model import TransformerModel


def bundle(archive_path: Path, output: Path) -> None:
    if not archive_path.is_file() or not tarfile.is_tarfile(archive_path):
        raise InputError(f"{archive_path}: this is not a model archive. Name a run's model.tar.gz.")
    archive = load_archive(archive_path)
    if not isinstance(archive.model, TransformerModel):
        raise InputError(
            f"{archive_path}: this is not one of this package's models. Only those can be bundled."
        )
    config = archive.config.as_dict(quiet=True)
    settings = config["model"]["transformer"]
    base = load_checkpoint(settings["name"], settings.get("revision"), settings.get("load_weights", True))
    settings.update(bundled=True, revision=hub_commit(settings["name"], settings.get("revision")))

    (transformer,) = (module for module in archive.model.modules() if isinstance(module, Transformer))
    base_weights, unchanged = base.network.state_dict(), set()
    for name, weight in transformer.network.state_dict(keep_vars=True).items():
        # peft moves an adapted layer's own weights one level down.
        original = base_weights.get(name.replace(".base_layer.", "."))
        if original is not None and not torch.equal(weight, original):
            raise InputError(
                f"{archive_path}: its transformer's weights differ from those of {settings['name']}, so "
                "there is nothing to leave out. Train with adapters, as propara/cpu.jsonnet does."
            )
        if original is not None:
            unchanged.add(id(weight))
    weights = {
        name: weight.detach().half() if weight.is_floating_point() else weight
        for name, weight in archive.model.state_dict(keep_vars=True).items()
        if id(weight) not in unchanged
    }

    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / CONFIG_NAME).write_text(json.dumps(config, indent=2))
        torch.save(weights, folder / "weights.th")
        archive.model.vocab.save_to_files(str(folder / "vocabulary"))
        if archive.meta:
            archive.meta.to_file(folder / "meta.json")
        with tarfile.open(archive_path) as source:
            members = [member for member in source if member.name.startswith(f"{ARCHIVED_FOLDER}/")]
            source.extractall(folder, members, filter="data")
        with replacing(output) as partial, tarfile.open(partial, "w:gz") as bundled:
            for path in sorted(folder.iterdir()):
                bundled.add(path, path.name, filter=_anonymous)


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return None if member.name.endswith(".lock") else member
