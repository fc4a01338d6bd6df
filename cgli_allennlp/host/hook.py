"""Runs at every Python start, from cgli_allennlp.pth, and does nothing until AllenNLP is imported."""

import sys

# Even `typing` costs milliseconds, so the annotations' names exist for type checkers alone.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec


class PatchingFinder:
    """Sends the import of each of AllenNLP's modules that has patches to our loader."""

    def find_spec(
        self, name: str, path: "Sequence[str] | None" = None, target: object = None
    ) -> "ModuleSpec | None":
        """Returns how to load the module `name` with its patches, or None to leave it to Python."""
        if name.partition(".")[0] not in ("allennlp", "allennlp_models"):
            return None
        from cgli_allennlp.host.loader import patched_spec

        return patched_spec(name, path)


def install() -> None:
    """Adds the finder to Python's import system."""
    # A virtual environment can run its .pth files twice.
    if not any(isinstance(finder, PatchingFinder) for finder in sys.meta_path):
        sys.meta_path.insert(0, PatchingFinder())
