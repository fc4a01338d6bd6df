"""A path that names a part of a file, such as `www.json#dev`."""

from pathlib import Path

SPLITS = ("train", "dev", "test")


def split_selection(path: Path | str) -> tuple[str, str]:
    """Returns the file in `path`, and the part that follows "#". A file that exists is taken whole."""
    file, mark, selection = str(path).rpartition("#")
    return (file, selection) if mark and not Path(path).exists() else (str(path), "")
