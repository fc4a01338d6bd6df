"""Gathers a file's faults, so that its author can mend them all at once."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.records import Identifier, id_key

logger = logging.getLogger(__name__)


class Fault(NamedTuple):
    """Says what is wrong, and with which item if that is known."""

    key: str | None
    message: str


class Faults:
    """Holds the faults found so far, in order."""

    def __init__(self) -> None:
        self.found: list[Fault] = []
        # The ids of the items that have one.
        self.keys: set[str] = set()

    def add(self, error: InputError | str, identifier: Identifier = None) -> None:
        """Records `error`, as a fault of the item with this `identifier` if there is one."""
        key = None if identifier is None else id_key(identifier)
        self.found.append(Fault(key, str(error)))
        if key is not None:
            self.keys.add(key)

    @contextmanager
    def of(self, identifier: Identifier = None) -> Iterator[None]:
        """Records an `InputError` raised inside as a fault of that item, and goes on after the block."""
        try:
            yield
        except InputError as error:
            self.add(error, identifier)

    def spare(self, identifier: Identifier) -> bool:
        """Says whether the item with this `identifier` has no fault so far."""
        return id_key(identifier) not in self.keys

    def check(self, advice: str = "") -> None:
        """Raises one `InputError` with a line for each fault, if there is any, and ends it with `advice`."""
        messages = list(dict.fromkeys(fault.message for fault in self.found))
        if len(messages) > 1:
            raise InputError("\n".join([*messages, f"That is {len(messages)} faults. {advice}".strip()]))
        if messages:
            raise InputError(f"{messages[0]} {advice}".strip())

    def leave_out(self, kept: int, kind: str, share: float = 0.5) -> None:
        """Warns of each irregular record of a data set, or refuses the file if they are over this `share`.

        `kept` counts the regular records, and `kind` is what a record is called.
        """
        total = kept + len(self.found)
        if len(self.found) > share * total:
            self.check()
        for fault in self.found:
            logger.warning("%s Until then this %s is left out.", fault.message, kind)
        if self.found:
            logger.warning("%d of %d %ss are left out.", len(self.found), total, kind)
