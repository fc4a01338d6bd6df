"""Tells the things that take part in a process from those that are only its setting."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import exp, log1p
from pathlib import Path
from typing import Any

from cgli_allennlp.text.syntax import Parsed
from cgli_allennlp.text.things import Thing, things_in
from cgli_allennlp.text.words import WORD, root

WEIGHTS = Path(__file__).parent.parent / "pretrained/entities/weights.json"


def participants(sentences: Sequence[Parsed], prompt: str = "") -> list[Thing]:
    """Returns the things that take part, with at least the likeliest one if the text names any."""
    things, fitted = things_in(sentences), _fitted()
    chances = [
        1 / (1 + exp(-sum(fitted["weights"].get(name, 0) * value for name, value in features.items())))
        for features in thing_features(things, len(sentences), prompt)
    ]
    least = min(fitted["threshold"], max(chances, default=0))
    return [thing for thing, chance in zip(things, chances, strict=True) if chance >= least]


@cache
def _fitted() -> dict:
    return dict(json.loads(WEIGHTS.read_text(encoding="utf-8")))


def thing_features(things: Sequence[Thing], sentence_count: int, prompt: str) -> list[dict[str, float]]:
    """Returns the classifier's features for each of the `things`, by name."""
    asked = {root(word) for word in WORD.findall(prompt.lower())}
    most = max((len(thing.mentions) for thing in things), default=1)
    rows = []
    for thing in things:
        count, places = len(thing.mentions), [index for index, _ in thing.mentions]
        features = {
            "bias": 1.0,
            f"head {thing.head}": 1.5,
            f"ending {thing.mentions[0][1].token.lemma_.lower()[-3:]}": 0.5,
            f"mentions {min(count, 4)}": 1.0,
            "share of most": count / most,
            "in prompt": float(thing.head in asked),
            # Long how-tos are outside the training data's range.
            "things": log1p(min(len(things), 16)),
            "first": places[0] / sentence_count,
            "last": places[-1] / sentence_count,
            "in first sentence": float(places[0] == 0),
            "in last sentence": float(places[-1] == sentence_count - 1),
            "in adjacent sentences": float(any(place + 1 in places for place in places)),
        }
        roles = Counter(
            role for _, phrase in thing.mentions for role in _roles(phrase.token, phrase.determiner)
        )
        features |= {role: 0.5 + 0.5 * times / count for role, times in roles.items()}
        # The tagger's own vector says something of nouns that training never saw.
        vector: Any = sum(phrase.token.vector for _, phrase in thing.mentions) / count
        rows.append(features | {f"vector {index}": 0.15 * float(value) for index, value in enumerate(vector)})
    return rows


def _roles(noun: Any, determiner: str) -> list[str]:
    roles = [f"determiner {determiner}", f"tag {noun.tag_}"]
    roles += [f"child {child.dep_} {child.lower_ * (child.dep_ == 'prep')}" for child in noun.children]
    # "Mud" plays the same part in "sand and mud" and in "layers of mud" as "sand" and "layers" do.
    while noun.dep_ in ("conj", "appos") or (noun.head.lower_ == "of" and noun.head.head.pos_ == "NOUN"):
        is_part = noun.dep_ not in ("conj", "appos")
        roles.append(f"of {noun.head.head.lemma_.lower()}" if is_part else noun.dep_)
        if noun.head == noun:
            break
        noun = noun.head.head if is_part else noun.head
    is_oblique = noun.dep_ == "pobj"
    role = f"after {noun.head.lower_}" if is_oblique else noun.dep_
    verb = noun.head.head if is_oblique else noun.head
    return [*roles, role, f"{role} of {verb.lemma_.lower()}", f"{role} of a {verb.pos_}"]
