"""Finds the gaps in unmarked text. Syntax proposes a place, and the language model says if it is one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch

from cgli_allennlp.implicit.model import ImplicitReferenceModel
from cgli_allennlp.implicit.network.continuations import Continuations, Request
from cgli_allennlp.implicit.readings import rival_readings
from cgli_allennlp.implicit.rerankers import Choice
from cgli_allennlp.implicit.rerankers.features import head_of
from cgli_allennlp.implicit.slots import Slot, open_slots
from cgli_allennlp.implicit.types import Cloze
from cgli_allennlp.implicit.view import GapView
from cgli_allennlp.text.gaps import Candidate, FoundGap
from cgli_allennlp.text.syntax import Parsed, parse
from cgli_allennlp.text.word_lists import word_list
from cgli_allennlp.text.words import WORD, root

# Neutral texts that end in a verb or a noun, and the words that would open its complement.
_PROBES = {
    "": ("The next thing to do is to {}", word_list("grammar.object_openers")),
    "of": ("Next, look closely at the {}", ("of",)),
}
# How many earlier sentences a gap's context has.
_CONTEXT_SENTENCES = 8
_LOOKAHEAD = 4


@dataclass(frozen=True)
class Thresholds:
    # How often the word has a complement in neutral text, at least.
    verb: float = 0.28
    noun: float = 0.1
    # The log-odds of the sentence with the best reference against the sentence as it is, at least.
    command_odds: float = -5.0
    statement_odds: float = -1.0
    owner_odds: float = -4.0
    plausibility: float = 0.5


class Text(NamedTuple):
    """Holds the sentences in which to find gaps, and their title."""

    parses: Sequence[Parsed]
    title: str = ""


class _Suspect(NamedTuple):
    # Which of the texts it is in, and which of that text's sentences.
    text: int
    sentence: int
    slot: Slot
    cloze: Cloze
    parses: list[Parsed]


class GapFinder:
    """Finds gaps with `model`, and keeps those that pass `thresholds`."""

    def __init__(self, model: ImplicitReferenceModel, thresholds: Thresholds | None = None) -> None:
        self._model, self._thresholds = model, thresholds or Thresholds()
        self._expectations: dict[tuple[str, str], float] = {}

    @torch.no_grad()
    def find(self, texts: Sequence[Text], top_k: int = 10) -> list[list[FoundGap]]:
        """Returns the gaps of each of `texts`, with `top_k` references each. All the texts share batches."""
        suspects = list(self._suspects(texts))
        references: dict[int, list[Candidate]] = {}
        for batch in self._model.batches([one.cloze for one in suspects]):
            references.update(zip(batch, self._references([suspects[at] for at in batch]), strict=True))
        found: list[list[FoundGap]] = [[] for _ in texts]
        for index, (text, sentence, slot, cloze, _) in enumerate(suspects):
            if linked := [replace(one, text=f"{slot.link} {one.text}".strip()) for one in references[index]]:
                offset = slot.end + cloze.right[:1].isspace()
                readings = rival_readings(linked, self._model.reading_threshold)
                found[text].append(FoundGap(sentence, offset, tuple(linked[:top_k]), readings))
        return found

    def _suspects(self, texts: Sequence[Text]) -> Iterator[_Suspect]:
        slots = [
            (number, index, slot)
            for number, text in enumerate(texts)
            for index, parsed in enumerate(text.parses)
            for slot in open_slots(parsed)
        ]
        self._probe([slot for *_, slot in slots])
        titles = {title: parse(title.lower()) for title in {text.title for text in texts}}
        for number, index, slot in slots:
            least = self._thresholds.noun if slot.link else self._thresholds.verb
            if self._expectations[slot.link, slot.word] < least:
                continue
            parses, title = texts[number]
            earlier, sentence = parses[max(index - _CONTEXT_SENTENCES, 0) : index], parses[index].text
            context = " ".join(parsed.text for parsed in earlier)
            # A thing that has been named before needs no owner to say which it is.
            if slot.link and root(slot.word) in map(root, WORD.findall(f"{title} {context}".lower())):
                continue
            left = f"{sentence[: slot.end]} {slot.link}".rstrip() + " "
            after = "".join(parsed.text for parsed in parses[index + 1 : index + 2])
            cloze = Cloze(left, sentence[slot.end :], context, title, after)
            yield _Suspect(number, index, slot, cloze, [titles[title], *earlier])

    def _references(self, suspects: Sequence[_Suspect]) -> list[list[Candidate]]:
        """Returns each suspect's candidates, or none if it is no gap."""
        slots = {self._model.view(one.cloze, one.parses): one.slot for one in suspects}
        named = {view: heads for view, slot in slots.items() if (heads := _named(slot, view))}
        choices = [
            Choice(view, kept)
            for view, proposals, _ in self._model.choices(list(named), [()] * len(named))
            if (kept := _naming(named[view], proposals))
        ]
        ranked = {
            choice.view: candidates
            for choice, candidates in zip(choices, self._model.rank_all(choices), strict=True)
            if candidates and (candidates[0].plausibility or 0) >= self._thresholds.plausibility
        }
        if ranked:
            requests = [_with_and_without(slots[view], view, ranked[view][0]) for view in ranked]
            totals = choices[0].view.language_model.reader.log_probabilities(requests).sum(1).view(-1, 2)
            for view, (filled, plain) in zip(list(ranked), totals.tolist(), strict=True):
                # The best reference stands for all of them, by its share.
                if filled - plain - min(ranked[view][0].score or 0, 0) < self._least_odds(slots[view]):
                    del ranked[view]
        return [ranked.get(view, []) for view in slots]

    def _least_odds(self, slot: Slot) -> float:
        if slot.link:
            return self._thresholds.owner_odds
        return self._thresholds.command_odds if slot.is_command else self._thresholds.statement_odds

    def _probe(self, slots: Sequence[Slot]) -> None:
        new = sorted({(slot.link, slot.word) for slot in slots} - self._expectations.keys())
        if not new:
            return
        empty = self._model.view(Cloze("", ""))
        model = empty.language_model
        paths = [tuple(model.encode(_PROBES[link][0].format(word))) for link, word in new]
        (table,) = model.reader.next_log_probabilities([(empty.continuations, paths)])
        shares = {
            link: table[:, list({model.reference_path(word)[0] for word in openers})].exp().sum(1).tolist()
            for link, (_, openers) in _PROBES.items()
        }
        self._expectations.update(((link, word), shares[link][row]) for row, (link, word) in enumerate(new))


def _named(slot: Slot, view: GapView) -> set[str]:
    """The heads of the things that the text has named. A pronoun would leave the reader where they were."""
    nouns = [mention for mention in view.mentions if not mention.phrase.is_pronoun]
    # The title often names what is still to be made, so it counts only at the very start.
    in_steps = [mention for mention in nouns if mention.distance < len(view.sentences)]
    # In "Take the loaf out and brush the top", the owner is what the sentence is already about.
    at_hand = [one for one in nouns if slot.link and not one.distance and one.phrase.token.dep_ == "dobj"]
    at_hand = [one for one in at_hand if one.phrase.head != root(slot.word)]
    named = {mention.phrase.head for mention in at_hand or in_steps or nouns}
    return named - {root(word) for word in WORD.findall(f"{slot.word} {view.cloze.right}".lower())}


def _naming(heads: set[str], proposals: Mapping[str, float]) -> dict[str, float]:
    kept = {text: score for text, score in proposals.items() if head_of(text) in heads}
    # "The dough" is clearer than "dough".
    return {text: score for text, score in kept.items() if text.startswith(("the ", "your "))} or kept


def _with_and_without(slot: Slot, view: GapView, best: Candidate) -> Request:
    """The sentence's next few pieces, after the best reference and after none."""
    model, cloze = view.language_model, view.cloze
    bare = replace(cloze, left=cloze.left.rstrip().removesuffix(slot.link))
    ahead = model.rest_path(cloze.right if cloze.right.strip() else ".")[:_LOOKAHEAD]
    paths = [model.reference_path(f"{slot.link} {best.text}") + ahead, ahead]
    return Continuations(model.prefix(bare)) if slot.link else view.continuations, paths
