"""The one process that holds the server's models. Ending it stops any work, and a new one takes its place."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any, TypeVar

import psutil

from cgli_allennlp.io.errors import InputError

if TYPE_CHECKING:
    from cgli_allennlp.analyzer import Analyzer

Result = TypeVar("Result")

# A fork server imports the libraries once, and shares their memory with each process that it starts.
_START_METHOD = "spawn" if sys.platform == "win32" else "forkserver"
_POLL_SECONDS = 0.05
# Most work that nobody waits for ends by itself sooner than the models could be loaded again.
_UNWANTED_SECONDS = 1.0


class OutOfTime(Exception):
    pass


class NotLoaded(InputError):
    """A model could not be loaded, which is no fault of the request."""


class Crash(Exception):
    """Has the traceback of a fault in the process, or says how it died."""


class ModelProcess:
    """Calls functions with the analyzer that `build` makes in another process, for one thread at a time."""

    def __init__(self, build: Callable[[], "Analyzer"]) -> None:
        self._build = build
        self._is_ready = self._is_closed = False
        self._context: Any = multiprocessing.get_context(_START_METHOD)
        if _START_METHOD == "forkserver":
            self._context.set_forkserver_preload(["cgli_allennlp.analyzer"])
        # A new Python would otherwise import even `signal` from the current folder.
        os.environ.setdefault("PYTHONSAFEPATH", "1")
        self._lock = threading.Lock()
        self._start()

    def wait_until_ready(self) -> None:
        """Raises whatever kept the analyzer from being made, such as a damaged archive."""
        if not self._is_ready:
            _unpacked(self._connection.recv())
            self._is_ready = True

    def call(
        self, work: Callable[["Analyzer"], Result], max_seconds: float, is_unwanted: threading.Event
    ) -> Result:
        """Raises `OutOfTime` after `max_seconds` of computing, or soon after the work `is_unwanted`."""
        if self._is_ready and not self._process.is_alive():
            self._replace()
        try:
            self.wait_until_ready()
            self._connection.send(work)
            self._wait_for_answer(max_seconds, is_unwanted)
            answer = self._connection.recv()
        except (EOFError, OSError, psutil.NoSuchProcess):
            ended = self._process
            self._replace()
            raise Crash(f"the models' process ended with status {ended.exitcode}.") from None
        except (OutOfTime, NotLoaded, Crash):
            self._replace()
            raise
        result: Result = _unpacked(answer)
        return result

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._end()

    def _wait_for_answer(self, max_seconds: float, is_unwanted: threading.Event) -> None:
        process, wall, processor = psutil.Process(self._process.pid), 0.0, 0.0
        last = _clocks(process)
        # Waiting takes no processor time, and several threads take more of it than the request does.
        while (spent := min(wall, processor)) < max_seconds:
            if self._connection.poll(_POLL_SECONDS):
                return
            if is_unwanted.is_set():
                max_seconds = min(max_seconds, spent + _UNWANTED_SECONDS)
            now = _clocks(process)
            # If loading counted, a short limit would end every process before it had its models.
            if not self._is_loading.value:
                wall, processor = wall + now[0] - last[0], processor + now[1] - last[1]
            last = now
        raise OutOfTime

    def _start(self) -> None:
        self._connection, other_end = self._context.Pipe()
        self._is_ready, self._is_loading = False, self._context.RawValue("b")
        self._process = self._context.Process(
            target=_serve, args=(self._build, other_end, self._is_loading), daemon=True
        )
        self._process.start()
        other_end.close()

    def _end(self) -> None:
        self._process.kill()
        self._process.join()

    def _replace(self) -> None:
        """The old process ends first, so that the models are never in memory twice."""
        with self._lock:
            self._end()
            if not self._is_closed:
                self._start()


def _clocks(process: psutil.Process) -> tuple[float, float]:
    used = process.cpu_times()
    return time.monotonic(), used.user + used.system


def _unpacked(answer: Any) -> Any:
    if isinstance(answer, Exception):
        raise answer
    return answer


def _serve(build: Callable[[], "Analyzer"], connection: Connection, is_loading: Any) -> None:
    from cgli_allennlp.plugin.loading import ModelError
    from cgli_allennlp.text.english import english

    # Ctrl-C reaches this process too, and the server lets it finish its request.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr
    try:
        analyzer = build()
        # A user's archive that cannot load is better known now. A bundled model waits until it is needed.
        analyzer.models.load_named()
        english()
    except Exception as error:
        is_plain = isinstance(error, InputError | OSError)
        connection.send(NotLoaded(str(error)) if is_plain else Crash(traceback.format_exc()))
        return
    _flag_loading(analyzer.models, is_loading)
    answer: object = None
    # These mean that the server has gone.
    with suppress(EOFError, ConnectionError):
        while True:
            connection.send(answer)
            work = connection.recv()
            try:
                answer = work(analyzer)
            except InputError as error:
                answer = (NotLoaded if isinstance(error, ModelError) else InputError)(str(error))
            except Exception:
                answer = Crash(traceback.format_exc())


def _flag_loading(models: Any, is_loading: Any) -> None:
    load = models.predictor

    def predictor(task: str) -> Any:
        is_loading.value = True
        try:
            return load(task)
        finally:
            is_loading.value = False

    models.predictor = predictor
