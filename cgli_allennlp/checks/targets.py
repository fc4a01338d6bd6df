"""Lists the files to check, each with its rules."""

import mimetypes
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from more_itertools import map_reduce

from cgli_allennlp.analysis.finding import NOT_CHECKED, Finding
from cgli_allennlp.checks.config import absolute
from cgli_allennlp.checks.discovery import CONFIG_NAMES, Configs
from cgli_allennlp.checks.other_pages import is_other_page
from cgli_allennlp.checks.outcomes import Failed, Skipped, SkipReason
from cgli_allennlp.checks.selection import Selection
from cgli_allennlp.documents.folders import list_folder, readable_name
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.text_files import STANDARD_INPUT


class Target(NamedTuple):
    """Names a file to check, with the rules to run on it."""

    path: Path
    selection: Selection
    # Whether a text with no steps is bad input, as it is where the user chose the file.
    needs_steps: bool
    # The file that standard input stands for.
    stdin_name: Path | None = None

    @property
    def file(self) -> str:
        """Returns what messages call the file."""
        return str(self.stdin_name or "<stdin>") if self.path == STANDARD_INPUT else str(self.path)


Listed = Target | Skipped | Failed


def skipped(path: Path, why: SkipReason, selection: Selection, others: int = 0) -> Skipped:
    """Gives the file a finding, which counts `others` of its kind too, unless `not-checked` is off."""
    severity = selection.not_checked_severity
    subject = f"This file and {others:,} more with its suffix were" if others else "This file was"
    message = f"{subject} passed over ({why})."
    finding = Finding(readable_name(str(path)), 1, 1, NOT_CHECKED, severity, message) if severity else None
    return Skipped(str(path), why, finding)


def list_targets(
    paths: Iterable[Path],
    configs: Configs,
    chosen: Selection,
    procedures_only: bool,
    stdin_name: Path | None = None,
) -> list[Listed]:
    """Lists each file once. It reads every config, so that a bad one is reported before a model loads."""

    def listed(path: Path, top: Path | None) -> Listed:
        if path == STANDARD_INPUT and stdin_name:
            if configs.exclude(stdin_name):
                return Skipped(str(stdin_name), SkipReason.EXCLUDED)
            return Target(path, configs.selection(stdin_name, chosen), top is None, stdin_name)
        if path == STANDARD_INPUT:
            return Target(path, configs.current().selection.overridden(chosen), needs_steps=top is None)
        if os.path.lexists(path) and configs.exclude(path):
            return Skipped(str(path), SkipReason.EXCLUDED)
        selection = configs.selection(path, chosen)
        if top and os.path.isfile(path) and is_other_page(path, top):  # noqa: PTH113 It never raises.
            return skipped(path, SkipReason.NO_PROCEDURE, selection)
        return Target(path, selection, needs_steps=top is None)

    found: dict[Path, Listed] = {}
    for path in paths:
        if not os.path.isdir(path) or configs.exclude(path):  # noqa: PTH112
            # A named file takes the place of the same file from a folder, which may have been passed over.
            found[absolute(path)] = listed(path, Path.cwd() if procedures_only else None)
            continue
        try:
            documents, others, failures = list_folder(path)
        except InputError as error:
            found[absolute(path)] = Failed(str(path), str(error))
            continue
        for failure in failures:
            if not configs.exclude(folder := Path(str(failure.id))):
                found[absolute(folder)] = Failed(str(folder), failure.error)
        for file in documents:
            found.setdefault(absolute(file), listed(file, path))
        for other in _of_other_kinds(others, configs, chosen):
            found.setdefault(absolute(Path(other.file)), other)
    return list(found.values())


def _of_other_kinds(files: list[Path], configs: Configs, chosen: Selection) -> Iterator[Skipped]:
    """Counts every file, and gives one finding for each suffix that is not a picture's or the like."""
    wanted = (file for file in files if file.name not in CONFIG_NAMES and not configs.exclude(file))
    for first, *rest in map_reduce(wanted, lambda file: file.suffix.lower()).values():
        if (mimetypes.guess_type(first)[0] or "").startswith(("image", "audio", "video", "font")):
            yield Skipped(str(first), SkipReason.NO_FORMAT)
        else:
            yield skipped(
                first, SkipReason.NO_FORMAT, configs.of(first).selection.overridden(chosen), len(rest)
            )
        yield from (Skipped(str(file), SkipReason.NO_FORMAT) for file in rest)
