"""The base class and the registry of input formats."""

import re
from typing import ClassVar

from cgli_allennlp.documents.blocks import Page
from cgli_allennlp.io.registry import Registered


class DocumentFormat(Registered, kind="input format", built_in="cgli_allennlp.documents.formats"):
    """Turns a file into a `Page`. Subclass and register it to add an input format.

    A subclass writes `read`, and sets `suffixes` to the endings of its files' names, such as `(".md",)`. It
    may set `signature` to a pattern for its files' first bytes. It takes its suffixes over from the formats
    that were registered before it.
    """

    # The endings of its files' names, in lower case and with the dot.
    suffixes: ClassVar[tuple[str, ...]] = ()
    # How its files start, which identifies them in a pipe or under another name.
    signature: ClassVar[re.Pattern[bytes] | None] = None

    @classmethod
    def by_suffix(cls) -> dict[str, type["DocumentFormat"]]:
        """Returns the format that reads each suffix."""
        return {suffix: one for one in cls.registered().values() for suffix in one.suffixes}

    @classmethod
    def by_signature(cls, data: bytes) -> type["DocumentFormat"] | None:
        """Returns the format whose signature matches the start of `data`, or None if there is none."""
        return next(
            (one for one in cls.registered().values() if one.signature and one.signature.match(data)), None
        )

    def read(self, data: bytes, name: str) -> Page:
        """Returns the page in a file's `data`, or raises `InputError`. The file's `name` is for messages."""
        raise NotImplementedError
