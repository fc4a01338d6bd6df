"""Imports AllenNLP's unmodified source files with our patches around them."""

from collections.abc import Sequence
from contextlib import ExitStack
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from cgli_allennlp.host.compat import imports, libraries, training, weights  # noqa: F401  (these fill PATCHES)
from cgli_allennlp.host.features import (  # noqa: F401
    archives,
    distributed,
    errors,
    evaluation,
    fine_tuning,
    integration,
    precision,
    prediction,
    recovery,
    run_folder,
    schedulers,
    start_up,
    trust,
)
from cgli_allennlp.host.registry import PATCHES, Patch, patches_for


def all_patches() -> list[Patch]:
    """Lists the patches that AllenNLP needs and then the features, without importing AllenNLP."""
    return list(PATCHES.values())


class PatchingLoader(SourceFileLoader):
    """Loads one of AllenNLP's source files inside its patches."""

    def exec_module(self, module: ModuleType) -> None:
        """Runs the code of `module` between the two halves of each of its patches."""
        with ExitStack() as stack:
            for patch in patches_for(self.name):
                stack.enter_context(patch.around_import(module))
            super().exec_module(module)


def patched_spec(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    """Returns how to load the module `name` from the folders in `path`, or None if it has no patch."""
    if not patches_for(name):
        return None
    spec = PathFinder.find_spec(name, path)
    if spec is not None and spec.origin is not None:
        spec.loader = PatchingLoader(name, spec.origin)
    return spec
