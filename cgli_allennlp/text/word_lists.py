"""Reads the English word lists, which are all in english.toml."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


def word_list(name: str) -> tuple[str, ...]:
    """Returns the list with this dotted name, such as "pronouns.plural", in the file's order."""
    return tuple(_entry(name))


@cache
def word_set(*names: str) -> frozenset[str]:
    """Returns the words of all these lists."""
    return frozenset(word for name in names for word in _entry(name))


def word_map(name: str) -> dict[str, str]:
    """Returns a table that gives one word for another."""
    return dict(_entry(name))


def word_tables(name: str) -> dict[str, dict[str, list[str]]]:
    """Returns a table whose entries each hold several lists, such as "states"."""
    return dict(_tables()[name])


def _entry(name: str) -> Any:
    table, key = name.split(".")
    return _tables()[table][key]


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("english.toml").read_text(encoding="utf-8"))
