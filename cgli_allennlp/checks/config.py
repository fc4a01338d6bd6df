"""Reads `cgli.toml`, or the table `[tool.cgli]` of a `pyproject.toml`."""

import os
import re
import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from more_itertools import always_iterable
from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, ConfigDict, Field

from cgli_allennlp.analysis.supplies.types import DEFAULT_PANTRY
from cgli_allennlp.checks.selection import Selection, rule_name
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.shapes import Shape, ShapeError, Strings, parse
from cgli_allennlp.io.text_files import numbered_lines, read_text

PYPROJECT = "pyproject.toml"
_OUR_TABLE = re.compile(r"^[ \t]*\[?[ \t]*(?:tool\.)?cgli[ \t]*[].=]", re.MULTILINE)


def _pattern(written: str) -> str:
    # Git would match nothing with "./drafts", which is how many people write a path.
    pattern = re.sub(r"^\./", "/", written)
    try:
        GitIgnoreSpec.from_lines([pattern])
    except (ValueError, re.error):
        raise InputError(f'"{written}" is not a pattern. Write it as in .gitignore.') from None
    return pattern


def _some_rules(names: Strings) -> Strings:
    if not names:
        raise InputError("this is empty, so nothing would be checked. Name a rule, or remove it.")
    return names


_RuleName = Annotated[str, AfterValidator(rule_name)]
_Pattern = Annotated[str, AfterValidator(_pattern)]


class ConfigFile(Shape):
    model_config = ConfigDict(extra="forbid")

    select: Annotated[tuple[_RuleName, ...], AfterValidator(_some_rules)] | None = Field(
        None, examples=[["unused-supply"]]
    )
    """The only rules to run. Without it, those that are on by default or have a `severity`."""
    ignore: tuple[_RuleName, ...] = Field((), examples=[["unused-supply"]])
    """Rules not to run."""
    severity: dict[_RuleName, Literal["error", "warning", "suggestion", "off"]] = Field(
        {}, examples=[{"unused-supply": "error"}]
    )
    """A severity for each rule: `error`, `warning`, `suggestion` or `off`."""
    exclude: tuple[_Pattern, ...] = Field((), examples=[["drafts/"]])
    """Patterns of paths not to check, even if you name them."""
    per_file_ignores: dict[_Pattern, tuple[_RuleName, ...]] = Field(
        {}, alias="per-file-ignores", examples=[{"old/": ["unused-supply"]}]
    )
    """Rules not to run on the paths that match each pattern."""
    pantry: Strings = Field(DEFAULT_PANTRY, examples=[["salt", "water", "butter"]])
    """Things that need no line in the list, in place of salt, pepper, water and oil."""
    synonyms: tuple[Strings, ...] | dict[str, str | Strings] = Field(
        (), examples=[[["aubergine", "eggplant"]]]
    )
    """Groups of names for one thing, or a table from a name to its others."""

    def config(self, root: Path) -> "Config":
        groups = self.synonyms
        if isinstance(groups, dict):
            groups = tuple((name, *always_iterable(others)) for name, others in groups.items())
        selection = Selection.of(self.select, self.ignore, self.severity)
        return Config(
            root,
            replace(selection, pantry=self.pantry, synonyms=groups),
            GitIgnoreSpec.from_lines(self.exclude),
            tuple((GitIgnoreSpec.from_lines([one]), names) for one, names in self.per_file_ignores.items()),
        )


@dataclass(frozen=True)
class Config:
    """Holds one config's settings. Its patterns are written as in `.gitignore`, and start from `root`."""

    root: Path
    selection: Selection = field(default_factory=Selection)
    exclude: GitIgnoreSpec = field(default_factory=lambda: GitIgnoreSpec([]))
    per_file_ignores: tuple[tuple[GitIgnoreSpec, Strings], ...] = ()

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
    tools: Any = table.get("tool")
    if isinstance(tools, dict) and "cgli" in tools:
        table = tools["cgli"]
    elif path.name == PYPROJECT:
        return None
    try:
        return parse(ConfigFile, table).config(root)
    except ShapeError as error:
        words = [key for key in (*error.keys, error.value) if isinstance(key, str)]
        with located(path, _line_of(words, text, ours.start() if ours else 0)):
            raise


def _line_of(words: list[str], text: str, start: int) -> int | None:
    """Finds each word after the one before, to give an error the line that tomllib does not keep."""
    found, first = None, text.count("\n", 0, start) + 1
    for word in words:
        whole = re.compile(rf"[^#]*(?<![\w-]){re.escape(word)}(?![\w-])")
        later = (at for at, line in numbered_lines(text) if at >= (found or first) and whole.match(line))
        found = next(later, found)
    return found
