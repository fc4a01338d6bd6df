"""Finds the steps that contradict each other."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cgli_allennlp.analysis.clashes.clash import Clash
from cgli_allennlp.analysis.clashes.gone import uses_after_gone
from cgli_allennlp.analysis.clashes.states import uses_in_wrong_state
from cgli_allennlp.analysis.draft import Draft
from cgli_allennlp.analysis.names import index_of, merged
from cgli_allennlp.analysis.result import DocumentKind
from cgli_allennlp.analysis.sections import section_slices
from cgli_allennlp.analysis.stage import Stage
from cgli_allennlp.flow.predictor import FlowPredictor
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.types import Instructions
from cgli_allennlp.propara.types import Entity
from cgli_allennlp.text.passage import SentenceError
from cgli_allennlp.text.syntax import Parsed
from cgli_allennlp.text.things import Thing, names_of, things_in
from cgli_allennlp.trip import types as trip
from cgli_allennlp.trip.attributes import ATTRIBUTES, Attributes
from cgli_allennlp.trip.predictor import TripPredictor
from cgli_allennlp.trip.types import Conflict, Contradiction, Story, StorySentenceError

# A conflict, after the name of its entity.
Found = tuple[str, Contradiction]


class _Excerpt(NamedTuple):
    """Holds what the story model reads, with each sentence's index among the document's `total`."""

    story: Story
    sentences: Sequence[int]
    total: int


class FindConflicts(Stage):
    """Finds at most one conflict for each pair of a section's sentences, and has its entity tracked."""

    name = "conflicts"

    def takes(self, draft: Draft) -> bool:
        is_asked = draft.kind != DocumentKind.PROCESS or self.models.is_given("trip")
        return self.settings.find_conflicts and is_asked

    def __call__(self, drafts: list[Draft]) -> list[Draft]:
        plans = [(draft, self._suspicions(draft), self._windows(draft)) for draft in drafts]
        excerpts = []
        for draft, suspicions, windows in plans:
            excerpts += [
                _excerpt(draft, one.sentences, one.story, [one.name]) for one in suspicions
            ] + windows
        judged = self._judged(excerpts)
        return [
            _with_conflicts(
                draft, [*self._in_flow(draft, suspicions, judged), *self._in_windows(draft, windows, judged)]
            )
            for draft, suspicions, windows in plans
        ]

    def _attributes(self) -> Attributes:
        """Returns the story model's, and loads it only if it is the user's own."""
        is_given = self.models.is_given("trip")
        return self.models.typed("trip", TripPredictor).attributes if is_given else ATTRIBUTES

    def _suspicions(self, draft: Draft) -> list[Clash]:
        """Returns the wrong states that the verbs suggest, in the attributes that the story model knows."""
        clashes = uses_in_wrong_state(draft.replay) if draft.replay else ()
        return [clash for clash in clashes if any(one.name == clash.states[0] for one in self._attributes())]

    def _windows(self, draft: Draft) -> list[_Excerpt]:
        if draft.flow and not self.models.is_given("trip"):
            return []
        # A conflict must rest on the writer's own words, and not on a guess at what was left out.
        parses, windows = draft.document.parses, []
        size, stride = self.settings.story_window, self.settings.story_stride
        for section in section_slices(draft.sources):
            sentences = range(section.start, section.stop)
            for start in range(0, max(len(sentences) - size + stride, 1), stride):
                window = sentences[start : start + size]
                # A reason needs a thing that both of its sentences name.
                if names := names_of(filter(_recurs, things_in([parses[index] for index in window]))):
                    windows.append(_excerpt(draft, window, (parses[index].text for index in window), names))
        # In instructions, the verbs stand in for TRIP's attributes. No verb is known to change any other.
        if draft.flow and windows and set(self._attributes()) <= set(ATTRIBUTES):
            return []
        return windows

    def _judged(self, excerpts: list[_Excerpt]) -> Iterator[Story]:
        """Judges them all at once when the first is asked for, so that with none no model is loaded."""
        try:
            yield from self.models.typed("trip", TripPredictor).judge_all([one.story for one in excerpts])
        except StorySentenceError as error:
            excerpt = excerpts[error.story]
            raise SentenceError(excerpt.sentences[error.index], excerpt.total, error.complaint) from None

    def _in_flow(self, draft: Draft, suspicions: list[Clash], judged: Iterator[Story]) -> Iterator[Found]:
        """Finds pairs at any distance. Takes the next story for each suspicion: its two steps alone."""
        for clash in uses_after_gone(draft.replay) if draft.replay else ():
            yield clash.name, clash.contradiction(clash.confidence)
        for clash in suspicions:
            if (confidence := 1 - (next(judged).plausibility or 0)) >= self.settings.conflict_probability:
                yield clash.name, clash.contradiction(confidence)

    def _in_windows(self, draft: Draft, windows: list[_Excerpt], judged: Iterator[Story]) -> Iterator[Found]:
        """Takes the next story for each window."""
        settings = self.settings
        for window in windows:
            story = next(judged)
            if not story.conflict:
                continue
            pair = window.sentences[story.conflict[0]], window.sentences[story.conflict[1]]
            confidence = (1 - (story.plausibility or 0)) * (story.conflict_confidence or 0)
            is_likely = draft.kind == DocumentKind.STORY and confidence >= settings.conflict_probability
            is_sure = (
                confidence >= settings.conflict_alone
                and (story.reason_confidence or 0) >= settings.reason_alone
            )
            if not story.reason:
                if is_likely and not self.models.is_given("trip"):
                    yield from self._explained_by_verbs(draft.document.parses, pair, confidence)
            # That a thing exists, and a later step makes or lacks it, is seldom a fault in instructions.
            elif story.reason.effect != "existent" and (is_sure or is_likely):
                name = story.entities[story.reason.entity].name
                yield name, Contradiction(pair, story.reason, round(confidence, 4))

    def _explained_by_verbs(
        self, parses: Sequence[Parsed], pair: Conflict, confidence: float
    ) -> Iterator[Found]:
        """The bundled model is often sure of a conflict and not of its reason, which a verb may give."""
        steps = Instructions(tuple(parses[index].text for index in pair))
        replay = Replay.of(self.models.typed("flow", FlowPredictor).graphs([steps])[0])
        for clash in (*uses_after_gone(replay), *uses_in_wrong_state(replay)):
            yield clash.name, clash._replace(sentences=pair).contradiction(confidence)


def _excerpt(
    draft: Draft, indices: Sequence[int], sentences: Iterable[str], names: Iterable[str]
) -> _Excerpt:
    story = Story(tuple(sentences), tuple(map(trip.Entity, names)))
    return _Excerpt(story, indices, len(draft.document.steps))


def _with_conflicts(draft: Draft, candidates: Iterable[Found]) -> Draft:
    found: dict[Conflict, Found] = {}
    for name, conflict in candidates:
        found.setdefault(conflict.sentences, (name, conflict))
    in_order = [found[pair] for pair in sorted(found, key=lambda pair: pair[::-1])]
    names = merged([entity.name for entity in draft.entities], (name for name, _ in in_order))
    conflicts = (
        replace(conflict, reason=replace(conflict.reason, entity=index_of(name, names) or 0))
        for name, conflict in in_order
    )
    entities = (*draft.entities, *map(Entity, names[len(draft.entities) :]))
    return replace(draft, entities=entities, conflicts=tuple(conflicts))


def _recurs(thing: Thing) -> bool:
    return len({index for index, _ in thing.mentions}) > 1
