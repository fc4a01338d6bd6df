"""The documented path of `EntityFinder`. It has no neural part, so its code is in `text`."""

from cgli_allennlp.text.entity_finder import EntityFinder

__all__ = ["EntityFinder"]
