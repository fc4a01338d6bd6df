"""The base of the output formats, and their table."""

from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import TextIO

from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.documents.document import Failure
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.suffixes import check_suffix
from cgli_allennlp.report import writers

_DEFAULT = "table"
# AllenNLP's `Registrable` would do, but reports must work without loading it.
_WRITERS: dict[str, type["Writer"]] = {}


class Writer:
    """Writes analyses in one output format. Subclass and register it to add a format.

    A subclass writes `write`. An output file with one of its `suffixes`, such as `(".csv",)`, gets this
    format unless the user names another.
    """

    # An output file with one of these suffixes gets this format, unless another is named.
    suffixes: tuple[str, ...] = ()

    @staticmethod
    def register(name: str) -> Callable[[type["Writer"]], type["Writer"]]:
        """Returns a decorator that makes a subclass the one that `--format` chooses by this `name`."""

        def add(writer: type["Writer"]) -> type["Writer"]:
            _WRITERS[name] = writer
            return writer

        return add

    def write(self, results: Iterable[Analysis | Failure], file: TextIO) -> None:
        """Writes each of the `results` to the open text `file`.

        Go through the results only once. They are made as they are asked for, and may not fit in memory.
        """
        raise NotImplementedError


def choose_writer(name: str | None, output: Path | None) -> Writer:
    """Returns the writer with this name, or else the one for the output's suffix."""
    for module in iter_modules(writers.__path__):
        import_module(f"{writers.__name__}.{module.name}")
    if not name:
        known = [suffix for writer in _WRITERS.values() for suffix in writer.suffixes]
        check_suffix(output, {".txt", *known}, "give --format")
    suffix = output.suffix.lower() if output else ""
    name = name or next((name for name, writer in _WRITERS.items() if suffix in writer.suffixes), _DEFAULT)
    if name not in _WRITERS:
        raise InputError(f'there is no output format "{name}". Choose from: {", ".join(sorted(_WRITERS))}.')
    return _WRITERS[name]()
