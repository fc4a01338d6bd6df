"""Finds the gaps in unmarked text. Syntax proposes a place, and the language model says if it is one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import exp

import torch

from cgli_allennlp.implicit.features import head_of
from cgli_allennlp.implicit.model import ImplicitReferenceModel
from cgli_allennlp.implicit.readings import rival_readings
from cgli_allennlp.implicit.slots import Slot, open_slots
from cgli_allennlp.implicit.types import Candidate, Cloze, FoundGap
from cgli_allennlp.implicit.view import GapView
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


class GapFinder:
    def __init__(self, model: ImplicitReferenceModel, thresholds: Thresholds | None = None) -> None:
        self._model, self._thresholds = model, thresholds or Thresholds()
        self._expectations: dict[tuple[str, str], float] = {}

    @torch.no_grad()
    def find(self, parses: Sequence[Parsed], title: str = "", top_k: int = 10) -> list[FoundGap]:
        found = []
        for index, slot, view in self.suspects(parses, title):
            candidates = self.candidates(slot, view)
            if candidates and self._is_wanted(slot, view, candidates[0]):
                linked = [replace(one, text=f"{slot.link} {one.text}".strip()) for one in candidates]
                offset = slot.end + parses[index].text[slot.end : slot.end + 1].isspace()
                readings = rival_readings(linked, self._model.reading_threshold)
                found.append(FoundGap(index, offset, tuple(linked[:top_k]), readings))
        return found

    def suspects(self, parses: Sequence[Parsed], title: str) -> Iterator[tuple[int, Slot, GapView]]:
        sentences, parsed_title = [parsed.text for parsed in parses], parse(title.lower())
        slots = [(index, slot) for index, parsed in enumerate(parses) for slot in open_slots(parsed)]
        self._probe([slot for _, slot in slots])
        for index, slot in slots:
            if self.expectation(slot) < (self._thresholds.noun if slot.link else self._thresholds.verb):
                continue
            first = max(index - _CONTEXT_SENTENCES, 0)
            sentence, context = sentences[index], " ".join(sentences[first:index])
            # A thing that has been named before needs no owner to say which it is.
            if slot.link and root(slot.word) in map(root, WORD.findall(f"{title} {context}".lower())):
                continue
            left = f"{sentence[: slot.end]} {slot.link}".rstrip() + " "
            after = "".join(sentences[index + 1 : index + 2])
            cloze = Cloze(left, sentence[slot.end :], context, title, after)
            yield index, slot, self._model.view(cloze, [parsed_title, *parses[first:index]])

    def expectation(self, slot: Slot) -> float:
        return self._expectations[slot.link, slot.word]

    def candidates(self, slot: Slot, view: GapView) -> list[Candidate]:
        """Only things that the text has named: a pronoun would leave the reader where they were."""
        nouns = [mention for mention in view.mentions if not mention.phrase.is_pronoun]
        # The title often names what is still to be made, so it counts only at the very start.
        in_steps = [mention for mention in nouns if mention.distance < len(view.sentences)]
        # In "Take the loaf out and brush the top", the owner is what the sentence is already about.
        at_hand = [one for one in nouns if slot.link and not one.distance and one.phrase.token.dep_ == "dobj"]
        at_hand = [one for one in at_hand if one.phrase.head != root(slot.word)]
        named = {mention.phrase.head for mention in at_hand or in_steps or nouns}
        named -= {root(word) for word in WORD.findall(f"{slot.word} {view.cloze.right}".lower())}
        if not named:
            return []
        proposals = {
            text: score for text, score in self._model.generator(view).items() if head_of(text) in named
        }
        # "The dough" is clearer than "dough", and each other opening costs a pass of the masked model.
        proposals = {
            text: score for text, score in proposals.items() if text.startswith(("the ", "your "))
        } or proposals
        return self._model.rank(view, [], proposals) if proposals else []

    def odds(self, slot: Slot, view: GapView, best: Candidate) -> float:
        model, cloze = view.language_model, view.cloze
        reader = (
            model.after(model.prefix(replace(cloze, left=cloze.left.rstrip().removesuffix(slot.link))))
            if slot.link
            else view.continuations
        )
        ahead = model.rest_path(cloze.right if cloze.right.strip() else ".")[:_LOOKAHEAD]
        filled, plain = reader.log_probabilities(
            [model.reference_path(f"{slot.link} {best.text}") + ahead, ahead]
        )
        # The best reference stands for all of them, by its share.
        return float(filled.sum() - plain.sum()) - min(best.score or 0, 0)

    def _is_wanted(self, slot: Slot, view: GapView, best: Candidate) -> bool:
        limits = self._thresholds
        least = (
            limits.owner_odds
            if slot.link
            else limits.command_odds
            if slot.is_command
            else limits.statement_odds
        )
        return (best.plausibility or 0) >= limits.plausibility and self.odds(slot, view, best) >= least

    def _probe(self, slots: Sequence[Slot]) -> None:
        new = list(
            dict.fromkeys(
                (slot.link, slot.word) for slot in slots if (slot.link, slot.word) not in self._expectations
            )
        )
        if not new:
            return
        empty = self._model.view(Cloze("", ""))
        model = empty.language_model
        paths = [tuple(model.encode(_PROBES[link][0].format(word))) for link, word in new]
        for (link, word), row in zip(new, empty.continuations.next_log_probabilities(paths), strict=True):
            openers = {model.reference_path(opener)[0] for opener in _PROBES[link][1]}
            self._expectations[link, word] = sum(map(exp, row[list(openers)].tolist()))
