"""Finds the file that a config names."""

from pathlib import Path
from typing import Any

from allennlp.common.file_utils import cached_path

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.selection import split_selection


def each_path(data_path: Any) -> list[Any]:
    """A config may list several paths wherever it takes one."""
    return list(data_path) if isinstance(data_path, list | tuple) else [data_path]


def local_path(path: str, data_set: str) -> str:
    """Keeps any `#part` at the end."""
    file, selection = split_selection(path)
    local = Path(cached_path(file)) if "://" in file else Path(file).expanduser()
    if not local.exists():
        raise InputError(
            f"{file}: there is no such file. Check the path. For the data set, run `cgli data {data_set}`, "
            "or set CGLI_DATA to the folder that has it."
        )
    return f"{local}#{selection}" if selection else str(local)
