"""Divides articles into train, dev and test."""

import re
import zlib
from pathlib import Path

from cgli_allennlp.host.environment import data_folder
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.text_files import numbered_lines, read_text

LISTS = {"dev": "dev_files.txt", "test": "test_files.txt"}


class ArticleSplits:
    """By wikiHowToImprove's lists in `folder`. With none, a tenth each goes to dev and test by name."""

    def __init__(self, folder: Path | None) -> None:
        if folder is not None and not self.are_in(folder):
            raise InputError(f"{folder} lacks {' or '.join(LISTS.values())}. Run `cgli data wikihow`.")
        self._listed = (
            None
            if folder is None
            else {
                _key(line): split
                for split, name in LISTS.items()
                for _, line in numbered_lines(read_text(folder / name))
            }
        )

    @staticmethod
    def are_in(folder: Path) -> bool:
        return all((folder / name).is_file() for name in LISTS.values())

    def of(self, article: str) -> str:
        if self._listed is not None:
            return self._listed.get(_key(article), "train")
        return {0: "dev", 1: "test"}.get(zlib.crc32(_key(article).encode()) % 10, "train")


def _key(article: str) -> str:
    return re.sub(r"(?i)\.txt$", "", article.strip()).replace(" ", "_")


def lists_near(path: Path) -> Path | None:
    """The folder of wikiHowToImprove's lists, if they are beside this file or in the data folder."""
    folders = (path.parent, path.parent.parent / "wikihow", data_folder() / "wikihow")
    return next(filter(ArticleSplits.are_in, folders), None)
