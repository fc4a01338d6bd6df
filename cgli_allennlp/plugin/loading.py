"""Opens a model's archive for people who did not train it."""

from pathlib import Path
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.models import Archive, load_archive

from cgli_allennlp.host.features.archives import archived_config, every_archive_checked
from cgli_allennlp.host.features.start_up import collector_paused
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.modules.checkpoints import quiet_loading
from cgli_allennlp.plugin.devices import check_device
from cgli_allennlp.plugin.toolkit import load_plugins, load_task
from cgli_allennlp.pretrained import model_path


class ModelError(InputError):
    """A model could not be loaded, which is no fault of the input at hand."""


def open_archive(path: Path, cuda_device: int) -> Archive:
    """Loads the archive at `path` onto the GPU `cuda_device`, or onto the CPU for -1."""
    if path == model_path(path.parent.name):
        load_task(path.parent.name)
    else:
        load_plugins()
    try:
        check_device(cuda_device, "cuda_device", "-1")
        with collector_paused(), quiet_loading(), every_archive_checked():
            return load_archive(path, cuda_device=cuda_device)
    except (ConfigurationError, InputError) as error:
        raise ModelError(str(error)) from None


def archive_config(path: Path) -> dict[str, Any]:
    """Reads the config of an archive, or of a run's folder, without unpacking the weights."""
    if (config := archived_config(path)) is None:
        raise ModelError(f"{path}: this is not a whole model archive. Name a model.tar.gz.")
    return config
