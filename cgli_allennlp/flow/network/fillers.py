"""Chooses words for what an action leaves unsaid, by pointing at a word of the text or at a usual name."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from cgli_allennlp.flow import names
from cgli_allennlp.flow.network.encoder import Encoding
from cgli_allennlp.flow.network.features import Features, Row
from cgli_allennlp.flow.network.layers import IMPOSSIBLE, PairScorer, choice_loss, one_hot, padded
from cgli_allennlp.flow.things import ThingKind
from cgli_allennlp.flow.types import Filler, MentionKind
from cgli_allennlp.text.word_lists import word_list
from cgli_allennlp.text.words import FUNCTION_WORDS

_USUAL_NAMES = word_list("results.names")
# "The mixture" is true of nearly any result, and so tells the reader least.
_VAGUE = names.head(_USUAL_NAMES[0])
_FEATURES = 33
# Words that are not mentions are offered from this many sentences on either side.
_NEAR_SENTENCES = 3
_LONGEST_WORDS = 3
_FILLERS = 3


@dataclass(frozen=True)
class Options:
    """Holds the words that could fill one action's gap. The usual names come after the text's own words."""

    action: int
    words: list[int]
    stems: list[str]
    wordings: list[str]
    rows: list[Row]


class FillerChooser(nn.Module):
    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.usual_names = nn.Parameter(0.3 * torch.randn(len(_USUAL_NAMES), size))
        self.pointer = PairScorer(size, _FEATURES, 1, dropout)

    def forward(self, encoding: Encoding, actions: Tensor, options: list[Options]) -> Tensor:
        """Shape: (gaps, options)"""
        rows, mask = padded([one.rows for one in options], _FEATURES, actions)
        indices = torch.zeros_like(mask, dtype=torch.long)
        indices[mask] = indices.new_tensor([word for one in options for word in one.words])
        vectors = torch.cat([encoding.vectors, self.usual_names])[indices]
        logits = self.pointer(actions[[one.action for one in options]], vectors, rows, mask)
        return logits.squeeze(-1).masked_fill(~mask, IMPOSSIBLE)

    @staticmethod
    def loss(logits: Tensor, options: list[Options], accepted: list[tuple[Filler, ...]]) -> Tensor:
        """Any accepted head word is right, but the vague one only where the labels have no other."""
        is_right = torch.zeros_like(logits, dtype=torch.bool)
        for row, (one, fillers) in enumerate(zip(options, accepted, strict=True)):
            heads = {names.head(filler.text) for filler in fillers}
            heads = heads - {_VAGUE} or heads
            is_right[row, : len(one.stems)] = is_right.new_tensor([stem in heads for stem in one.stems])
        return choice_loss(logits, is_right)


def best_fillers(options: Options, probabilities: list[float], vague_weight: float) -> tuple[Filler, ...]:
    """Adds up the options that have one head word, and words each as its likeliest option does."""
    totals: dict[str, float] = defaultdict(float)
    wordings: dict[str, str] = {}
    for probability, stem, wording in sorted(
        zip(probabilities, options.stems, options.wordings, strict=False), reverse=True
    ):
        totals[stem] += probability * (vague_weight if stem == _VAGUE else 1)
        wordings.setdefault(stem, wording)
    whole = sum(totals.values())
    best = sorted(totals, key=totals.__getitem__, reverse=True)[:_FILLERS]
    return tuple(Filler(f"the {wordings[stem]}", totals[stem] / whole) for stem in best)


def options_for(features: Features, action: int) -> Options:
    """Reads the replay once it has carried out the action."""
    words, mentions, replay = features.words, features.mentions, features.replay
    verb, effect = features.verbs[action], replay.effects[action]
    own = features.owned[action]
    own_things = {thing for one in own for thing in replay.things.named_by(mentions[one].span)}
    # Of two results, the gap stands for the one that the action does not name.
    unnamed = [one for one in effect.taken if one.contents.isdisjoint(own_things)] or effect.taken
    history = [
        one
        for step in sorted({step for result in unnamed for step in result.history})
        for one in features.owned[step]
    ]
    materials = [one for one in history if mentions[one].kind != MentionKind.EQUIPMENT]
    contents = {thing for result in unnamed for thing in result.contents}
    holders = {replay.things.at(result.place) for result in unnamed}
    near = range(
        max(verb.sentence - _NEAR_SENTENCES, 0),
        min(verb.sentence + _NEAR_SENTENCES + 1, len(words.instructions.sentences)),
    )
    offered = {
        *history[-40:],
        *(
            index
            for index, one in enumerate(mentions)
            if abs(one.span.sentence - verb.sentence) <= 2 * _NEAR_SENTENCES
        ),
    }
    heads = {words.within(mentions[one].span)[-1]: one for one in offered}
    title, verbs = (
        words.in_segment(0),
        {words.within(one).start for one in features.verbs if one.sentence in near},
    )
    plain = [word for group in (title, *map(words.in_sentence, near)) for word in group if word not in verbs]
    chosen = sorted(
        {*heads, *(word for word in plain if len(words.texts[word]) > 2 and words.texts[word].isalpha())}
    )
    chosen = [word for word in chosen if words.texts[word].lower() not in FUNCTION_WORDS | names.PRONOUNS]

    def head_of(mention: int) -> str:
        return names.head(words.instructions.text(mentions[mention].span))

    in_history, latest = Counter(map(head_of, materials)), [head_of(one) for one in materials[::-1]]
    latest_made = [head_of(one) for one in materials[::-1] if mentions[one].kind != MentionKind.NEW]
    in_title, said = [words.stems[word] for word in title], set(map(head_of, own))
    in_sentence = {words.stems[word] for word in words.in_sentence(verb.sentence)}
    later = {
        head_of(one)
        for one in offered
        if mentions[one].action > action and mentions[one].kind in (MentionKind.KNOWN, MentionKind.RESULT)
    }
    stems = [*(words.stems[word] for word in chosen), *map(names.head, _USUAL_NAMES)]
    rows, wordings = [], []
    for position, stem in enumerate(stems):
        word = chosen[position] if position < len(chosen) else None
        mention = None if word not in heads else mentions[heads[word]]
        things = replay.things.named_by(mention.span) if mention else ()
        is_step = word is not None and word not in title
        distance = (
            words.span(range(word, word + 1)).sentence - verb.sentence if is_step and word is not None else 9
        )
        row = [
            word is None,
            word in title,
            stem in in_title,
            stem in in_title[-1:],
            *(mention is not None and mention.kind == kind for kind in MentionKind),
            mention is not None and mention.action == action,
            word is not None and heads.get(word) in history,
            not contents.isdisjoint(things),
            not holders.isdisjoint(things),
            min(in_history[stem], 3) / 3,
            stem in latest[:1],
            stem in latest[:3],
            stem in latest[-1:],
            stem in latest_made[:1],
            stem in said,
            stem in in_sentence,
            stem in later,
            bool(own),
            *one_hot(distance, -3, -1, 0, 8),
            *one_hot(len(contents), 0, 1, 3),
            action / len(features.verbs),
            action >= len(features.verbs) - 2,
        ]
        rows.append(list(map(float, row)))
        wordings.append(
            _wording(features, word, mention is not None and heads[word], position - len(chosen), contents)
        )
    return Options(
        action, [*chosen, *range(len(words), len(words) + len(_USUAL_NAMES))], stems, wordings, rows
    )


def _wording(
    features: Features, word: int | None, mention: int | bool, usual: int, contents: set[int]
) -> str:
    if word is None:
        things = [features.replay.things[one] for one in sorted(contents)]
        first = [thing.name.split()[-1].lower() for thing in things if thing.kind != ThingKind.EQUIPMENT][:1]
        return " ".join([*(first if usual == 0 and len(things) > 1 else ()), _USUAL_NAMES[usual]])
    own = (
        range(word, word + 1) if mention is False else features.words.within(features.mentions[mention].span)
    )
    text = (
        features.words.instructions.text(features.words.span(own[-_LONGEST_WORDS:]))
        if len(own) > 1
        else features.words.texts[word]
    )
    return text.lower() if text.istitle() or text.capitalize() == text else text
