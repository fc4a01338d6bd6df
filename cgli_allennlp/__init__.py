"""Procedural text understanding, as an AllenNLP plugin."""

# Python imports this file at every start (see host/hook.py), so it must import nothing.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgli_allennlp.analysis.result import Analysis
    from cgli_allennlp.analyzer import Analyzer
    from cgli_allennlp.documents.document import Failure

__all__ = ["Analysis", "Analyzer", "Failure"]
__version__ = "0.1.0"

_MODULES = {"Analysis": "analysis.result", "Analyzer": "analyzer", "Failure": "documents.document"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    if name == "Analyzer":
        import_module(f"{__name__}.host.setup.installation").require_toolkit()
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
