"""Lists the files to check, each with its rules."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from cgli_allennlp.checks.selection import Selection
from cgli_allennlp.documents.document import Failure
from cgli_allennlp.documents.folders import files_in
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.text_files import STANDARD_INPUT
from cgli_allennlp.linter.config import absolute
from cgli_allennlp.linter.discovery import Configs
from cgli_allennlp.linter.other_pages import is_other_page
from cgli_allennlp.report.findings.outcomes import Failed, Skipped, SkipReason


class Target(NamedTuple):
    """Names a file to check, with the rules to run on it."""

    path: Path
    selection: Selection
    # Whether a text with no steps is bad input, as it is where the user chose the file.
    needs_steps: bool

    @property
    def file(self) -> str:
        """Returns what messages call the file."""
        return "<stdin>" if self.path == STANDARD_INPUT else str(self.path)


Listed = Target | Skipped | Failed


def list_targets(
    paths: Iterable[Path], configs: Configs, chosen: Selection, procedures_only: bool
) -> list[Listed]:
    """Lists each file once. It reads every config, so that a bad one is reported before a model loads."""

    def listed(path: Path, top: Path | None) -> Listed:
        if path == STANDARD_INPUT:
            return Target(path, configs.current().selection.overridden(chosen), needs_steps=top is None)
        if os.path.lexists(path) and configs.exclude(path):
            return Skipped(str(path), SkipReason.EXCLUDED)
        if top and os.path.isfile(path) and is_other_page(path, top):  # noqa: PTH113 It never raises.
            return Skipped(str(path), SkipReason.NO_PROCEDURE)
        config = configs.of(path)
        selection = config.selection.overridden(chosen).without(config.ignored_in(path))
        return Target(path, selection, needs_steps=top is None)

    found: dict[Path, Listed] = {}
    for path in paths:
        if not os.path.isdir(path) or configs.exclude(path):  # noqa: PTH112
            # A named file takes the place of the same file from a folder, which may have been passed over.
            found[absolute(path)] = listed(path, Path.cwd() if procedures_only else None)
            continue
        for one in _files(path):
            if isinstance(one, Path):
                found.setdefault(absolute(one), listed(one, path))
            elif not configs.exclude(Path(one.file)):
                found[absolute(Path(one.file))] = one
    return list(found.values())


def _files(folder: Path) -> Iterator[Path | Failed]:
    try:
        for one in files_in(folder):
            yield Failed(str(one.id), one.error) if isinstance(one, Failure) else one
    except InputError as error:
        yield Failed(str(folder), str(error))
