"""Mines on all cores, in order, with only a few articles in memory."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from functools import cache
from multiprocessing import get_context

from allennlp.common import Params

from cgli_allennlp.implicit.coreference import Coreference
from cgli_allennlp.implicit.mining.insertions import Mined, insertions, mined_reference
from cgli_allennlp.implicit.mining.sources import History, Task
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import parse_object
from cgli_allennlp.plugin.toolkit import load_plugins

_TASKS_PER_WORKER = 8


@dataclass(frozen=True)
class Settings:
    """Holds what each worker needs to build its coreference resolver."""

    # A JSON object, as in a config.
    coreference: str = "{}"
    packages: tuple[str, ...] = ()


@dataclass
class Harvest:
    """Holds what one task gave."""

    mined: list[Mined] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    error: str | None = None


def harvests(tasks: Iterable[Task], settings: Settings, workers: int) -> Iterator[Harvest]:
    """Mines each of `tasks` with `settings`, on as many processes as `workers`, and yields in order."""
    # A mistake in the settings is reported once, from here.
    _coreference(settings)
    if workers == 1:
        yield from (_harvest(task, settings) for task in tasks)
        return
    waiting: deque[Future[Harvest]] = deque()
    # Forking is unsafe once torch or a progress bar has started threads.
    pool = ProcessPoolExecutor(workers, get_context("spawn"))
    try:
        for task in tasks:
            waiting.append(pool.submit(_harvest, task, settings))
            if len(waiting) >= workers * _TASKS_PER_WORKER:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    except BrokenProcessPool:
        raise InputError(
            f"one of the {workers} workers was killed, perhaps for lack of memory. Use fewer --workers."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _coreference(settings: Settings) -> Coreference:
    load_plugins(settings.packages)
    return Coreference.from_params(Params(parse_object(settings.coreference)))


def _harvest(task: Task, settings: Settings) -> Harvest:
    if isinstance(task, InputError):
        return Harvest(error=str(task))
    harvest = Harvest()
    try:
        pairs = list(task.pairs()) if isinstance(task, History) else task
    except InputError as error:
        return Harvest(error=str(error))
    for pair in pairs:
        harvest.counts["revised sentences"] += 1
        harvest.counts["short insertions"] += any(insertions(pair.original, pair.revised))
        if mined := mined_reference(pair, _coreference(settings)):
            harvest.mined.append(mined)
    return harvest
