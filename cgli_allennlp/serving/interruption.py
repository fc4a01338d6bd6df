"""Stops a running analysis from outside, without knowing anything of its models."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from torch.nn.modules.module import register_module_forward_pre_hook

from cgli_allennlp.serving.watchdog import watched
from cgli_allennlp.text.english import english

_COMPONENT = "cgli_interruption"
# The hooks serve every thread, and each thread has its own limits or none.
_limits: ContextVar[tuple[threading.Event, float] | None] = ContextVar("limits", default=None)


class Interrupted(Exception):
    """Ends work that nobody is waiting for."""


class OutOfTime(Exception):
    """Ends work that has used up its time."""


@contextmanager
def interruptible(is_unwanted: threading.Event, max_seconds: float) -> Iterator[None]:
    """Checks this thread's work before each layer of a network, before each parse, and often in between.

    # Parameters

    is_unwanted : Another thread sets this to raise `Interrupted` in this one.
    max_seconds : The processor time after which `OutOfTime` is raised. Waiting for a download takes none.
    """
    if not (parser := english()).has_pipe(_COMPONENT):
        parser.component(_COMPONENT, func=_checked)
        parser.add_pipe(_COMPONENT, first=True)
    wall, process = time.monotonic(), time.process_time()

    def reason_to_stop() -> type[Exception] | None:
        # Not every system lets one thread read another's processor time, which is below both of these.
        is_late = min(time.monotonic() - wall, time.process_time() - process) > max_seconds
        return Interrupted if is_unwanted.is_set() else OutOfTime if is_late else None

    token = _limits.set((is_unwanted, time.thread_time() + max_seconds))
    try:
        with register_module_forward_pre_hook(_check), watched(reason_to_stop):
            yield
    finally:
        _limits.reset(token)


def _check(*_: object) -> None:
    if limits := _limits.get():
        is_unwanted, deadline = limits
        if is_unwanted.is_set():
            raise Interrupted
        if time.thread_time() > deadline:
            raise OutOfTime


def _checked(document: Any) -> Any:
    _check()
    return document
