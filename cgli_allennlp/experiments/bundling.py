"""Shrinks an archive to the weights that differ from its public base model's."""

import json
import shutil
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from allennlp.models.archival import CONFIG_NAME, load_archive

from cgli_allennlp.host.features.archives import ARCHIVED_FOLDER, extracted_archive, write_version
from cgli_allennlp.host.features.fine_tuning import STARTING_KEYS
from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.modules.base_models import find_base_model
from cgli_allennlp.modules.pretrained_network import Pretrained
from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.plugin.transformer_model import TransformerModel


def bundle(archive_path: Path, output: Path) -> None:
    if not archive_path.exists() or (archive_path.is_file() and not tarfile.is_tarfile(archive_path)):
        raise InputError(f"{archive_path}: this is not a model archive. Name a run's model.tar.gz.")
    with located(archive_path), extracted_archive(archive_path) as source:
        _bundle(Path(source), output)


def _bundle(source: Path, output: Path) -> None:
    archive = load_archive(source)
    if not isinstance(archive.model, TransformerModel):
        raise InputError("this is not one of this package's models. Only those can be bundled.")
    config = archive.config.as_dict(quiet=True)
    for key in STARTING_KEYS:
        # They name files on the trainer's machine, and a trained model has no use for them.
        config["model"].pop(key, None)
    unchanged: set[int] = set()
    for key, part in archive.model.pretrained_parts.items():
        settings = config["model"][key]
        settings.update(bundled=True, revision=_commit(part, settings))
        unchanged |= _unchanged_weights(part, settings)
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
        shutil.copytree(source / ARCHIVED_FOLDER, folder / ARCHIVED_FOLDER)
        if isinstance(main := archive.model.pretrained_parts.get("transformer"), Transformer):
            _keep_as_saved(main.tokenizer, folder / ARCHIVED_FOLDER / "tokenizer_config.json")
        write_version(folder)
        with replacing(output) as partial, tarfile.open(partial, "w:gz") as bundled:
            for path in sorted(folder.iterdir()):
                bundled.add(path, path.name, filter=_anonymous)


def _keep_as_saved(tokenizer: Any, settings: Path) -> None:
    """A tokenizer's own class would build it again from its vocabulary, which takes twice as long."""
    plain = {"tokenizer_class": "PreTrainedTokenizerFast", "model_input_names": tokenizer.model_input_names}
    settings.write_text(json.dumps(json.loads(settings.read_bytes()) | plain, indent=2))


def _commit(part: Pretrained, settings: dict[str, Any]) -> str | None:
    """The commit that the run started from. An archive with no record of it has only its config's word."""
    if part.origin.name == settings["name"]:
        return part.origin.commit
    return find_base_model(settings["name"], settings.get("revision")).commit


def _unchanged_weights(part: Pretrained, settings: dict[str, Any]) -> set[int]:
    base = part.base_weights(settings["name"], settings.get("revision"), settings.get("load_weights", True))
    unchanged = set()
    for name, weight in part.network.state_dict(keep_vars=True).items():
        # peft moves an adapted layer's own weights one level down.
        original = base.get(name.replace(".base_layer.", "."))
        if original is not None and not torch.equal(weight, original):
            raise InputError(
                f"its transformer's weights differ from those of {settings['name']}, so there is nothing "
                "to leave out. Train with adapters, as propara/cpu.jsonnet does."
            )
        if original is not None:
            unchanged.add(id(weight))
    return unchanged


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return None if member.name.endswith(".lock") else member
