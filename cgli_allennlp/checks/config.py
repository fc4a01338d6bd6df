"""Reads `cgli.toml`, or the table `[tool.cgli]` of a `pyproject.toml`."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from cgli_allennlp.checks.selection import Selection, rule_name, severity_named
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.text_files import numbered_lines, read_text

PYPROJECT = "pyproject.toml"
_KEYS = ("select", "ignore", "severity", "exclude", "per-file-ignores")
_OUR_TABLE = re.compile(r"^[ \t]*\[?[ \t]*(?:tool\.)?cgli[ \t]*[].=]", re.MULTILINE)


@dataclass(frozen=True)
class Config:
    """Holds one config's settings. Its patterns are written as in `.gitignore`, and start from `root`."""

    root: Path
    selection: Selection = field(default_factory=Selection)
    exclude: GitIgnoreSpec = field(default_factory=lambda: GitIgnoreSpec([]))
    per_file_ignores: tuple[tuple[GitIgnoreSpec, list[str]], ...] = ()

    def excludes(self, path: Path) -> bool:
        """Says whether `path` matches a pattern in `exclude`."""
        return self._matches(self.exclude, path)

    def ignored_in(self, path: Path) -> list[str]:
        """Returns the names of the rules that `per_file_ignores` turns off for `path`."""
        return [name for spec, names in self.per_file_ignores if self._matches(spec, path) for name in names]

    def _matches(self, spec: GitIgnoreSpec, path: Path) -> bool:
        path = absolute(path)
        name = path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else path.name
        return spec.match_file(f"{name}/" if os.path.isdir(path) else name)  # noqa: PTH112 It never raises.


def absolute(path: Path) -> Path:
    """Leaves symbolic links as they are, since a pattern names a file by where the user sees it."""
    return Path(os.path.normpath(path.absolute()))


def read_config(path: Path, root: Path) -> Config | None:
    """Returns None for a `pyproject.toml` that has no settings of ours."""
    text = read_text(path)
    ours = _OUR_TABLE.search(text)
    # Another tool's mistake is not ours to report.
    if path.name == PYPROJECT and not ours:
        return None
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: this is not valid TOML: {error}. Mend that line.") from None
    reader = _Reader(path, text, ours.start() if ours else 0)
    if path.name != PYPROJECT and not ours:
        return reader.config(table, root)
    tools = reader.table(table, "tool", "[tool.cgli]")
    if "cgli" in tools:
        return reader.config(reader.table(tools, "cgli", "[tool.cgli]"), root)
    return None if path.name == PYPROJECT else reader.config(table, root)


class _Reader:
    """Checks a config's keys and values, and names the line of a bad one."""

    def __init__(self, path: Path, text: str, start: int) -> None:
        self._path = path
        first = text.count("\n", 0, start) + 1
        self._lines = [(number, line) for number, line in numbered_lines(text) if number >= first]

    def config(self, table: dict[str, Any], root: Path) -> Config:
        for key in table:
            with self._at(key):
                if key not in _KEYS:
                    raise InputError(f'there is no setting "{key}". Choose from: {", ".join(_KEYS)}.')
        severities = self.table(table, "severity", 'severity = { unused-supply = "error" }')
        for name, level in severities.items():
            with self._at("severity", name):
                rule_name(name)
                severity_named(level)
        select = self._rules(table, "select") if "select" in table else None
        if select == []:
            with self._at("select"):
                raise InputError('"select" is empty, so nothing would be checked. Name a rule, or remove it.')
        by_file = self.table(table, "per-file-ignores", 'per-file-ignores = { "old/" = ["unused-supply"] }')
        return Config(
            root,
            Selection.of(select, self._rules(table, "ignore"), severities),
            self._patterns(self._strings(table, "exclude", "drafts/")),
            tuple((self._patterns([pattern]), self._rules(by_file, pattern)) for pattern in by_file),
        )

    def table(self, table: dict[str, Any], key: str, example: str) -> dict[str, Any]:
        value = table.get(key, {})
        with self._at(key):
            if not isinstance(value, dict):
                raise InputError(f'"{key}" is not a table. Write it as in: {example}')
        return value

    def _strings(self, table: dict[str, Any], key: str, example: str) -> list[str]:
        value = table.get(key, [])
        with self._at(key):
            if not isinstance(value, list) or not all(isinstance(one, str) for one in value):
                raise InputError(f'"{key}" is not a list of strings. Write it as in: ["{example}"]')
        return value

    def _rules(self, table: dict[str, Any], key: str) -> list[str]:
        names = self._strings(table, key, "unused-supply")
        for name in names:
            with self._at(key, name):
                rule_name(name)
        return names

    def _patterns(self, patterns: list[str]) -> GitIgnoreSpec:
        # Git would match nothing with "./drafts", which is how many people write a path.
        lines = [re.sub(r"^\./", "/", pattern) for pattern in patterns]
        for pattern, line in zip(patterns, lines, strict=True):
            try:
                GitIgnoreSpec.from_lines([line])
            except (ValueError, re.error):
                with self._at(pattern):
                    raise InputError(f'"{pattern}" is not a pattern. Write it as in .gitignore.') from None
        return GitIgnoreSpec.from_lines(lines)

    @contextmanager
    def _at(self, *words: str) -> Iterator[None]:
        """Finds each word after the one before, to give an error the line that tomllib does not keep."""
        found = None
        for word in words:
            whole = re.compile(rf"[^#]*(?<![\w-]){re.escape(word)}(?![\w-])")
            later = (number for number, line in self._lines if number >= (found or 0) and whole.match(line))
            found = next(later, found)
        with located(self._path, found):
            yield
