"""Ends a long stretch of this package's plain Python, such as the rules, in which no hook is ever called."""

import ctypes
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from traceback import walk_stack

_POLL_SECONDS = 0.05
# What these leave behind would spoil later requests.
_NEVER_INSIDE = ("importlib", "cgli_allennlp.plugin.loading")


@contextmanager
def watched(reason_to_stop: Callable[[], type[Exception] | None]) -> Iterator[None]:
    """Polls `reason_to_stop` from another thread, and raises what it returns in this one, as Ctrl-C would."""
    thread, lock, is_done = threading.get_ident(), threading.Lock(), threading.Event()

    def watch() -> None:
        while not is_done.wait(_POLL_SECONDS):
            with lock:
                if not is_done.is_set() and (error := reason_to_stop()) and _may_be_stopped(thread):
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread), ctypes.py_object(error)
                    )
                    return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        # With the lock, the error cannot arrive after this block.
        with lock:
            is_done.set()


def _may_be_stopped(thread: int) -> bool:
    """A library is never stopped in its own code, where it may be changing state that it keeps."""
    modules = [frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._current_frames()[thread])]
    is_ours = modules[0].startswith("cgli_allennlp.") and not modules[0].startswith(f"{__package__}.")
    return is_ours and not any(module.startswith(_NEVER_INSIDE) for module in modules)
