"""Chooses an output format by its name, or else by the output's suffix."""

from pathlib import Path
from typing import ClassVar, Self

from cgli_allennlp.io.registry import Registered
from cgli_allennlp.io.suffixes import check_suffix


class OutputFormat(Registered):
    # The format for the terminal and for .txt files.
    default: ClassVar[str]
    suffixes: tuple[str, ...] = ()

    @classmethod
    def chosen(cls, name: str | None, output: Path | None) -> Self:
        if not name:
            by_suffix = {suffix: one.name for one in cls.registered().values() for suffix in one.suffixes}
            check_suffix(output, {".txt", *by_suffix}, "give --format")
            name = by_suffix.get(output.suffix.lower() if output else "", cls.default)
        return cls.by_name(name)()
