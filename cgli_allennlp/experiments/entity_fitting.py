"""Fits the entity finder to ProPara's participants: `python -m cgli_allennlp.experiments.entity_fitting`."""

import json
from collections import Counter
from collections.abc import Sequence

from tqdm import tqdm

from cgli_allennlp.host.environment import data_folder
from cgli_allennlp.modules.entity_finder import Participants
from cgli_allennlp.propara.formats import read_paragraphs
from cgli_allennlp.propara.types import Paragraph
from cgli_allennlp.text.participants import WEIGHTS, thing_features
from cgli_allennlp.text.passage import aliases
from cgli_allennlp.text.syntax import parse
from cgli_allennlp.text.things import things_in
from cgli_allennlp.text.words import WORD, root

_THRESHOLD = 0.4
_LEAST_OCCURRENCES = 2


def heads_of(name: str) -> set[str]:
    """The last word of each alias, or the last before "of"."""
    return {
        root(word) for alias in aliases(name.lower()) for word in WORD.findall(alias.split(" of ")[0])[-1:]
    }


def head_word_scores(found: Sequence[Sequence[str]], gold: Sequence[Sequence[str]]) -> dict[str, float]:
    """A name is right if it shares a head word with one on the other side. Pooled over texts."""

    def share(names: Sequence[Sequence[str]], others: Sequence[Sequence[str]]) -> float:
        hits = [
            any(heads_of(name) & heads_of(other) for other in theirs)
            for own, theirs in zip(names, others, strict=True)
            for name in own
        ]
        return sum(hits) / len(hits)

    precision, recall = share(found, gold), share(gold, found)
    return {"precision": precision, "recall": recall, "f1": 2 * precision * recall / (precision + recall)}


def fit(paragraphs: Sequence[Paragraph]) -> dict[str, float]:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    rows, labels = [], []
    for index, paragraph in enumerate(tqdm(paragraphs, "parsing")):
        things = things_in(list(map(parse, paragraph.sentences)))
        heads = {head for entity in paragraph.entities for head in heads_of(entity.name)}
        # Users' texts often have no title, so every other paragraph loses its prompt.
        rows += thing_features(things, len(paragraph.sentences), paragraph.prompt * (index % 2))
        labels += [thing.head in heads for thing in things]
    counts, vectorizer = Counter(name for row in rows for name in row), DictVectorizer()
    common = [
        {name: value for name, value in row.items() if counts[name] >= _LEAST_OCCURRENCES} for row in rows
    ]
    model = LogisticRegression(C=0.1, fit_intercept=False, max_iter=1000).fit(
        vectorizer.fit_transform(common), labels
    )
    return {
        name: round(float(weight), 3)
        for name, weight in zip(vectorizer.feature_names_, model.coef_[0], strict=True)
    }


def main() -> None:
    folder = data_folder() / "propara"
    weights = fit(read_paragraphs(folder / "grids.v1.train.tsv"))
    WEIGHTS.write_text(json.dumps({"threshold": _THRESHOLD, "weights": weights}, separators=(",", ":")))
    paragraphs = read_paragraphs(folder / "grids.v1.dev.tsv")
    for use_prompt in (True, False):
        found = [Participants()(one.sentences, one.prompt * use_prompt) for one in paragraphs]
        print(
            "dev, with" + "out" * (not use_prompt),
            "prompts",
            head_word_scores(found, [one.passage.entities for one in paragraphs]),
        )


if __name__ == "__main__":
    main()
