"""What every generator does."""

from collections.abc import Sequence

from allennlp.common import Registrable

from cgli_allennlp.implicit.view import GapView


class CandidateGenerator(Registrable):
    """Proposes references. A subclass implements `__call__`, and `propose` too if gaps can share work."""

    default_implementation = "language_model"

    def __call__(self, view: GapView) -> dict[str, float]:
        """Returns references for the gap in `view`, each with its score. A higher score is better."""
        raise NotImplementedError

    def propose(self, views: Sequence[GapView]) -> list[dict[str, float]]:
        """Returns what `__call__` does for each of the `views`."""
        return list(map(self, views))
