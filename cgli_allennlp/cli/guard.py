"""Each path that a command takes declares whether it is read or written, and one guard compares them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, get_type_hints

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.overwriting import data_files, files_under, guard_outputs, model_files, protect_inputs

# A command's values, by the names of its parameters.
Arguments = Mapping[str, Any]


@dataclass(frozen=True)
class Reads:
    """Marks a parameter whose paths are read."""

    # Takes one of its paths, and gives the files behind it.
    files: Callable[[Path], Iterable[Path]] = files_under
    # Gives the files that are read though no argument names them.
    implied: Callable[[Arguments], Iterable[Path]] = lambda _: ()


@dataclass(frozen=True)
class Writes:
    """Marks a parameter that names an output."""

    # Takes its path, and gives the files that are replaced.
    files: Callable[[Path], Iterable[Path]] = lambda path: [path]


@dataclass(frozen=True)
class Fills:
    """Marks a parameter that names a folder to write in, with the patterns of what may be replaced there."""

    replaced: tuple[str, ...] = ()


Role = Reads | Writes | Fills

READS = Reads()
READS_DATA = Reads(data_files)
READS_MODEL = Reads(model_files)
WRITES = Writes()


def roles_of(command: Callable[..., Any]) -> dict[str, Role]:
    """Returns the marks in the `Annotated` types of a command's parameters."""
    return {
        name: mark
        for name, hint in get_type_hints(command, include_extras=True).items()
        for mark in getattr(hint, "__metadata__", ())
        if isinstance(mark, Role)
    }


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """Returns the command, made to check its outputs before it does anything else."""

    @wraps(command)
    def guarded_command(**arguments: Any) -> None:
        roles, outputs = roles_of(command), list[Path]()
        for name, role in roles.items():
            for path in paths_in(arguments[name]):
                if isinstance(role, Writes):
                    outputs += role.files(path)
                elif isinstance(role, Fills):
                    _check_folder(path)
                    replaced = (file for pattern in role.replaced for file in path.glob(pattern))
                    protect_inputs(replaced, _inputs(roles, arguments))
        guard_outputs(outputs, _inputs(roles, arguments))
        command(**arguments)

    return guarded_command


def paths_in(value: Any) -> list[Path]:
    """Returns the paths in an argument, which may be one path, a list of them or None."""
    return [Path(one) for one in (value if isinstance(value, list) else [value]) if one]


def _inputs(roles: Mapping[str, Role], arguments: Arguments) -> Iterator[Path]:
    for name, role in roles.items():
        if isinstance(role, Reads):
            for path in paths_in(arguments[name]):
                yield from role.files(path)
            yield from role.implied(arguments)


def _check_folder(path: Path) -> None:
    nearest = next(one for one in (path, *path.absolute().parents) if one.exists() or one.is_symlink())
    if not nearest.is_dir():
        raise InputError(f"{path}: {nearest} is not a folder. Name a folder, which need not exist yet.")
