"""Mined references as JSON objects, and the paper's statistics of them (section 4.2)."""

import re
from collections import Counter, defaultdict

from cgli_allennlp.implicit.formats.json_records import MarkedText
from cgli_allennlp.implicit.formats.splits import ArticleSplits
from cgli_allennlp.implicit.mining.insertions import Mined
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.shapes import dump


class MinedGap(MarkedText):
    article: str
    split: str
    reference: str
    original: str
    """The sentence before it was revised."""
    insertion: str
    offset: int


class DataSet:
    def __init__(self, splits: ArticleSplits) -> None:
        self._splits = splits
        self._per_article: Counter[str] = Counter()
        self.statistics: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, mined: Mined) -> JsonObject:
        article = mined.source.article
        split = self._splits.of(article)
        self._per_article[article] += 1
        for name, value in (
            ("Split", split),
            ("Words inserted", len(re.findall(r"\w\S*", mined.insertion))),
            ("Words in the reference", mined.cloze.length),
            ("Sentences to the antecedent", _capped(mined.distance, 3)),
            ("Earlier mentions", _capped(mined.mentions, 4)),
        ):
            self.statistics[name][str(value)] += 1
        return dump(
            MinedGap.around(
                mined.cloze,
                id=f"{article.removesuffix('.txt')}-{self._per_article[article]}".removeprefix("-"),
                article=article,
                split=split,
                reference=mined.reference,
                original=mined.source.original,
                insertion=mined.insertion,
                offset=mined.offset,
            )
        )


def _capped(count: int, most: int) -> str:
    return str(count) if count < most else f"{most} or more"
