"""Finds the steps that contradict each other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cgli_allennlp.analysis.clashes.gone import uses_after_gone
from cgli_allennlp.analysis.clashes.states import uses_in_wrong_state
from cgli_allennlp.analysis.draft import Draft
from cgli_allennlp.analysis.names import index_of, merged
from cgli_allennlp.analysis.result import DocumentKind
from cgli_allennlp.analysis.sections import section_slices
from cgli_allennlp.analysis.stage import Stage
from cgli_allennlp.flow.predictor import FlowPredictor
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.types import Flow, Instructions
from cgli_allennlp.propara.types import Entity
from cgli_allennlp.text.passage import SentenceError
from cgli_allennlp.text.syntax import Parsed
from cgli_allennlp.text.things import Thing, names_of, things_in
from cgli_allennlp.trip.predictor import TripPredictor
from cgli_allennlp.trip.types import Conflict, Contradiction, Story


class FindConflicts(Stage):
    """Finds at most one conflict for each pair of a section's sentences, and has its entity tracked."""

    name = "conflicts"

    def takes(self, draft: Draft) -> bool:
        is_asked = draft.kind != DocumentKind.PROCESS or self.models.is_given("trip")
        return self.settings.find_conflicts and is_asked

    def run(self, draft: Draft) -> Draft:
        found: dict[Conflict, tuple[str, Contradiction]] = {}
        for name, conflict in self._in_flow(draft.flow) if draft.flow else self._in_windows(draft):
            found.setdefault(conflict.sentences, (name, conflict))
        in_order = [found[pair] for pair in sorted(found, key=lambda pair: pair[::-1])]
        names = merged([entity.name for entity in draft.entities], (name for name, _ in in_order))
        conflicts = (
            replace(conflict, reason=replace(conflict.reason, entity=index_of(name, names) or 0))
            for name, conflict in in_order
        )
        entities = (*draft.entities, *map(Entity, names[len(draft.entities) :]))
        return replace(draft, entities=entities, conflicts=tuple(conflicts))

    def _in_flow(self, flow: Flow) -> Iterator[tuple[str, Contradiction]]:
        """Finds pairs at any distance. The story model reads a suspected state's two steps alone."""
        replay = Replay.of(flow)
        for clash in uses_after_gone(replay):
            yield clash.name, clash.contradiction(clash.confidence)
        for clash in uses_in_wrong_state(replay):
            story = self.models.typed("trip", TripPredictor).judge(clash.story, [clash.name])
            if (confidence := 1 - (story.plausibility or 0)) >= self.settings.conflict_probability:
                yield clash.name, clash.contradiction(confidence)

    def _in_windows(self, draft: Draft) -> Iterator[tuple[str, Contradiction]]:
        # A conflict must rest on the writer's own words, and not on a guess at what was left out.
        for section in section_slices(draft.sources):
            yield from self._in_section(draft.document.parses, section, draft.kind == DocumentKind.STORY)

    def _in_section(
        self, parses: Sequence[Parsed], section: slice, is_story: bool
    ) -> Iterator[tuple[str, Contradiction]]:
        settings, sentences = self.settings, range(section.start, section.stop)
        size, stride = settings.story_window, settings.story_stride
        for start in range(0, max(len(sentences) - size + stride, 1), stride):
            window = sentences[start : start + size]
            # A reason needs a thing that both of its sentences name.
            names = names_of(filter(_recurs, things_in([parses[index] for index in window])))
            story = self._judged(parses, window, names) if names else None
            if not story or not story.conflict:
                continue
            pair = window[story.conflict[0]], window[story.conflict[1]]
            confidence = (1 - (story.plausibility or 0)) * (story.conflict_confidence or 0)
            is_likely = is_story and confidence >= settings.conflict_probability
            is_sure = (
                confidence >= settings.conflict_alone
                and (story.reason_confidence or 0) >= settings.reason_alone
            )
            if not story.reason:
                if is_likely and not self.models.is_given("trip"):
                    yield from self._explained_by_verbs(parses, pair, confidence)
            # That a thing exists, and a later step makes or lacks it, is seldom a fault in instructions.
            elif story.reason.effect != "existent" and (is_sure or is_likely):
                yield names[story.reason.entity], Contradiction(pair, story.reason, round(confidence, 4))

    def _explained_by_verbs(
        self, parses: Sequence[Parsed], pair: Conflict, confidence: float
    ) -> Iterator[tuple[str, Contradiction]]:
        """The bundled model is often sure of a conflict and not of its reason, which a verb may give."""
        steps = Instructions(tuple(parses[index].text for index in pair))
        replay = Replay.of(self.models.typed("flow", FlowPredictor).graphs([steps])[0])
        for clash in (*uses_after_gone(replay), *uses_in_wrong_state(replay)):
            yield clash.name, clash._replace(sentences=pair).contradiction(confidence)

    def _judged(self, parses: Sequence[Parsed], chosen: Sequence[int], names: Sequence[str]) -> Story:
        try:
            return self.models.typed("trip", TripPredictor).judge(
                [parses[index].text for index in chosen], names
            )
        except SentenceError as error:
            raise SentenceError(chosen[error.index], len(parses), error.complaint) from None


def _recurs(thing: Thing) -> bool:
    return len({index for index, _ in thing.mentions}) > 1
