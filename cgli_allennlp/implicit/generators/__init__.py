"""Propose references for a gap. Importing a file registers its generators."""

from cgli_allennlp.implicit.generators import baselines, context, language_model  # noqa: F401
from cgli_allennlp.implicit.generators.base import CandidateGenerator

__all__ = ["CandidateGenerator"]
