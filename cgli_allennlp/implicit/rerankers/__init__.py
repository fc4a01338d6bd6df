"""Score a gap's candidates again, with the text after the gap too. Importing a file registers its own."""

from cgli_allennlp.implicit.rerankers import combination, likelihood, scorer  # noqa: F401
from cgli_allennlp.implicit.rerankers.base import Choice, Reranker

__all__ = ["Choice", "Reranker"]
