"""Learns from people's labels which nouns are measured and not counted, which are supplies, and which tools.

Run `cgli data flow`, and then `python -m cgli_allennlp.experiments.noun_fitting`.
"""

import json
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from cgli_allennlp.analysis.supplies.counting import SURELY_MEASURED
from cgli_allennlp.analysis.supplies.lines import bare_noun
from cgli_allennlp.analysis.supplies.matching import MAYBE_A_TOOL, SURELY_A_SUPPLY
from cgli_allennlp.flow.formats import read_flows
from cgli_allennlp.flow.types import MentionKind
from cgli_allennlp.host.environment import data_folder
from cgli_allennlp.modules.word_knowledge import NOUN_WEIGHTS, WordKnowledge
from cgli_allennlp.text.quantities.supply_line import read_supply
from cgli_allennlp.text.words import root

SEED = 13


def measured_nouns() -> dict[str, bool]:
    """A noun is counted if a tenth of its lines give a bare number, or if it is ever a plural."""
    is_counted: dict[str, list[bool]] = defaultdict(list)
    spellings: dict[str, set[str]] = defaultdict(set)
    for split in ("train", "dev"):
        for flow in read_flows(f"{data_folder()}/flow#recipes.{split}"):
            for line in map(read_supply, flow.instructions.supplies):
                if line.amounts and (noun := bare_noun(line)):
                    is_counted[root(noun)].append(line.unit is None)
                    spellings[root(noun)].add(noun)
    return {
        _singular(min(spellings[stem], key=lambda one: (len(one), one))): (
            float(np.mean(counted)) < 0.1 and all(_singular(one) == one for one in spellings[stem])
        )
        for stem, counted in sorted(is_counted.items())
    }


def nouns_of_kind(kind: MentionKind, parts: Sequence[str]) -> dict[str, bool]:
    """A noun is of this `kind` if its first mention in a text nearly always is."""
    is_of_kind: dict[str, list[bool]] = defaultdict(list)
    for flow in (one for part in parts for one in read_flows(f"{data_folder()}/flow#{part}.train")):
        latest_first = reversed(flow.mentions or ())
        firsts = {flow.instructions.text(one.span).lower().split()[-1]: one for one in latest_first}
        for noun, mention in firsts.items():
            if noun.isalpha():
                is_of_kind[noun].append(mention.kind == kind)
    return {noun: bool(np.mean(each) >= 0.7) for noun, each in sorted(is_of_kind.items())}


def _singular(noun: str) -> str:
    for plural, singular in (
        ("ies", "y"),
        ("oes", "o"),
        ("ches", "ch"),
        ("ss", "ss"),
        ("us", "us"),
        ("s", ""),
    ):
        if noun.endswith(plural):
            return noun.removesuffix(plural) + singular
    return noun


def _fitted(name: str, nouns: dict[str, bool], words: WordKnowledge, least: float) -> dict[str, object]:
    vectors, labels = np.stack([words.vector(noun).numpy() for noun in nouns]), np.array(list(nouns.values()))
    model = LogisticRegression(C=30, max_iter=1000)
    folds = StratifiedKFold(10, shuffle=True, random_state=SEED)
    is_sure = cross_val_predict(model, vectors, labels, cv=folds, method="predict_proba")[:, 1] >= least
    held_out = f"precision {labels[is_sure].mean():.0%}, recall {is_sure[labels].mean():.0%}"
    print(f"{name}: {len(nouns)} nouns. On those held out: {held_out}")
    model.fit(vectors, labels)
    return {"weights": model.coef_[0].round(3).tolist(), "bias": round(float(model.intercept_[0]), 3)}


def main() -> None:
    words = WordKnowledge()
    fitted = {
        "measured": _fitted("measured", measured_nouns(), words, SURELY_MEASURED),
        "supply": _fitted(
            "supply", nouns_of_kind(MentionKind.NEW, ("recipes", "british")), words, SURELY_A_SUPPLY
        ),
        "tool": _fitted(
            "tool", nouns_of_kind(MentionKind.EQUIPMENT, ("recipes", "british", "mstg")), words, MAYBE_A_TOOL
        ),
    }
    NOUN_WEIGHTS.write_text(json.dumps(fitted, separators=(",", ":")))


if __name__ == "__main__":
    main()
