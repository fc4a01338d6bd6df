"""The base of the stages."""

from cgli_allennlp.analysis.draft import Draft
from cgli_allennlp.analysis.models import Models
from cgli_allennlp.analysis.result import DocumentKind
from cgli_allennlp.analysis.settings import Settings


class Stage:
    """Adds one kind of result to drafts, under `settings`. It asks `models` only for what a draft needs."""

    name: str
    # The kinds of document that pass through it.
    kinds: frozenset[DocumentKind] = frozenset(DocumentKind)

    def __init__(self, models: Models, settings: Settings) -> None:
        self.models, self.settings = models, settings

    def takes(self, draft: Draft) -> bool:
        """Says whether it has anything to do for this draft."""
        return draft.kind in self.kinds

    def __call__(self, drafts: list[Draft]) -> list[Draft]:
        """Returns a new draft for each. Override this if a batch can share work, and `run` otherwise."""
        return list(map(self.run, drafts))

    def run(self, draft: Draft) -> Draft:
        """Returns one `draft` with this stage's result added."""
        raise NotImplementedError
