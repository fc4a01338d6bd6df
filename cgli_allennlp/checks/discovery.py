"""Finds each file's config as ruff does: the nearest one counts, and configs are not merged."""

import os
from pathlib import Path

from cgli_allennlp.checks.config import PYPROJECT, Config, absolute, read_config
from cgli_allennlp.checks.selection import Selection
from cgli_allennlp.io.errors import InputError

# In order of precedence within one folder.
CONFIG_NAMES = (".cgli.toml", "cgli.toml", PYPROJECT)


class Configs:
    """Reads each folder's config once. A `given` one is for all files, and starts from the current folder."""

    def __init__(self, given: Path | None) -> None:
        self._by_folder: dict[Path, Config | None] = {}
        self._given = read_config(given, Path.cwd()) if given else None
        if given and not self._given:
            raise InputError(f"{given}: this has no [tool.cgli] table. Add one, or leave out --config.")

    def current(self) -> Config:
        """Returns the current folder's config, which is also for any file that has none above it."""
        return self._nearest(Path.cwd()) or Config(Path.cwd())

    def of(self, path: Path) -> Config:
        """Returns the config that applies to the file at `path`."""
        return self._nearest(absolute(path).parent) or self.current()

    def selection(self, path: Path, chosen: Selection) -> Selection:
        """Returns the rules for a file, with the command line's `chosen` ones laid over its config's."""
        config = self.of(path)
        return config.selection.overridden(chosen).without(config.ignored_in(path))

    def exclude(self, path: Path) -> bool:
        """Asks from the top down, so that a config inside an excluded folder is never read."""
        above = () if self._given else map(self._in, reversed(absolute(path).parents))
        return any(config and config.excludes(path) for config in above) or self.of(path).excludes(path)

    def _nearest(self, folder: Path) -> Config | None:
        return self._given or next(filter(None, map(self._in, (folder, *folder.parents))), None)

    def _in(self, folder: Path) -> Config | None:
        if folder not in self._by_folder:
            files = filter(os.path.isfile, (folder / name for name in CONFIG_NAMES))
            configs = (read_config(file, folder) for file in files)
            self._by_folder[folder] = next(filter(None, configs), None)
        return self._by_folder[folder]
