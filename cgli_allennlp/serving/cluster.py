"""Spreads documents over Ray Data workers. Ray is an extra, so it is imported only when it is used."""

import logging
import os
import pickle
import socket
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import chdir, suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from more_itertools import chunked

from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.documents.document import Document, Failure
from cgli_allennlp.host.environment import CPU, chosen_device, is_any_gpu
from cgli_allennlp.host.gpu import usable_device
from cgli_allennlp.host.setup.installation import SetupError
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.plugin.devices import default_device

logger = logging.getLogger(__name__)

LOCAL = "local"

_CONNECTION_SECONDS = 30
_DOCUMENTS_PER_TASK = 4
# Each worker holds four networks.
_BYTES_PER_WORKER = 4 * 2**30


class _Worker:
    """Ray makes one for each process, and makes it again if that process dies."""

    def __init__(
        self, settings: dict[str, Any], choices: dict[str, Any], packages: list[str], folder: Path
    ) -> None:
        self._settings, self._choices, self._packages = settings, choices, packages
        # A named package may be in the command's folder, which another node may lack.
        with suppress(OSError):
            os.chdir(folder)

    @cached_property
    def _analyzer(self) -> Any:
        """It is made late, since Ray would bury an error of the constructor in its own tracebacks."""
        from cgli_allennlp.analyzer import Analyzer
        from cgli_allennlp.plugin.toolkit import load_plugins

        load_plugins(self._packages)
        return Analyzer(**self._settings)

    def __call__(self, row: dict[str, bytes]) -> dict[str, bytes]:
        try:
            results: Any = list(self._analyzer.analyze_many(pickle.loads(row["documents"]), **self._choices))
        except InputError as error:
            results = str(error)
        return {"results": pickle.dumps(results)}


def analyze_on_ray(
    documents: Iterable[Document | Failure],
    address: str,
    settings: dict[str, Any],
    choices: dict[str, Any],
    packages: list[str],
) -> Iterator[Analysis | Failure]:
    """Yields the same results as one process gives, in the same order.

    # Parameters

    documents : What to analyse.
    address : "local" to start a cluster, or "auto" or "HOST:PORT" to join one.
    settings : The arguments of each worker's `Analyzer`, apart from its device.
    choices : The arguments of `Analyzer.analyze_many`.
    packages : The user's plugins, which each worker imports.
    """
    if not find_spec("ray"):
        raise SetupError("Ray is not installed. Run `pip install 'cgli-allennlp[ray]'`.")
    import pyarrow
    import ray

    settings = {key: value.resolve() if isinstance(value, Path) else value for key, value in settings.items()}
    for path in (value for value in settings.values() if isinstance(value, Path) and not value.exists()):
        raise InputError(f"{path}: there is no such model. Name a model.tar.gz that every node can read.")
    if address.startswith("ray://"):
        raise InputError("Ray Data cannot run over ray://. Run this on a node, with `--ray auto`.")
    _offer_chosen_gpus(address)
    local = {"include_dashboard": False} if address == LOCAL else {}
    try:
        # Ray would go on trying a wrong address for many minutes.
        if (server := urlsplit(f"//{address}")).port:
            socket.create_connection((server.hostname, server.port), _CONNECTION_SECONDS).close()
        # Ray puts the current folder first on its workers' path, and that folder may be anyone's.
        with chdir(sysconfig.get_path("stdlib")):
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR, **local)
    except (OSError, ValueError) as error:
        raise InputError(f'no Ray cluster answers at "{address}" ({error}). Check the address.') from None
    try:
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order, context.enable_progress_bars = True, False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        workers, gpus_each = _pool(ray.cluster_resources())
        # Ray shows each worker its own GPU as the first. A node's own CGLI_DEVICE plays no part.
        settings["cuda_device"] = 0 if gpus_each else CPU
        # They wait in Ray's object store, which spills to disk, and not in this process.
        tasks = [
            ray.put(pyarrow.table({"documents": [pickle.dumps(task)]}))
            for task in chunked(documents, _DOCUMENTS_PER_TASK)
        ]
        results = ray.data.from_arrow_refs(tasks).map(
            _Worker,
            fn_constructor_args=(settings, choices, packages, Path.cwd()),
            compute=ray.data.ActorPoolStrategy(size=max(1, min(workers, len(tasks)))),
            num_cpus=1,
            num_gpus=gpus_each,
        )
        for row in results.iter_rows():
            batch = pickle.loads(row["results"])
            if isinstance(batch, str):
                raise InputError(batch)
            yield from batch
    finally:
        ray.shutdown()


def _offer_chosen_gpus(address: str) -> None:
    """Hides all but a numbered GPU from a cluster that is yet to start. A running one chooses for itself."""
    is_numbered = chosen_device() not in (None, CPU) and not is_any_gpu()
    if address == LOCAL:
        device, visible = default_device(), os.environ.get("CUDA_VISIBLE_DEVICES")
        if is_numbered:
            os.environ["CUDA_VISIBLE_DEVICES"] = visible.split(",")[device] if visible else str(device)
    elif is_numbered:
        logger.warning("Ray chooses each worker's GPU, so the number in CGLI_DEVICE is not used.")


def _pool(resources: dict[str, float]) -> tuple[int, int]:
    """How many workers the cluster holds, and how many GPUs each takes."""
    workers = int(min(resources.get("CPU", 1), resources.get("memory", 0) // _BYTES_PER_WORKER))
    gpus = 0 if chosen_device() == CPU else int(resources.get("GPU", 0))
    if gpus and _device_of_a_worker() == CPU:
        gpus = 0
        logger.warning("The torch of Ray's workers cannot use the cluster's GPUs.")
    if not gpus and chosen_device() not in (None, CPU):
        raise InputError(
            "CGLI_DEVICE asks for a GPU, but the Ray cluster has none that works. Set CGLI_DEVICE=cpu."
        )
    return (min(workers, gpus), 1) if gpus else (workers, 0)


def _device_of_a_worker() -> int:
    """Ray counts the cards, whatever build of torch their nodes have."""
    import ray

    return int(ray.get(ray.remote(num_gpus=1)(lambda: usable_device()).remote()))
