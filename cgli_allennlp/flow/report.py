"""The flow task's predictions, ready to show."""

from collections.abc import Sequence

from cgli_allennlp.flow.scoring import pair_up
from cgli_allennlp.flow.tracks import supply_tracks
from cgli_allennlp.flow.types import Flow
from cgli_allennlp.report.views import Cell, Panel, Section, Segment, Step


def flow_sections(flows: Sequence[Flow], gold: Sequence[Flow] | None) -> list[Section]:
    return [_section(flow) for flow in (flows if gold is None else (one for one, _ in pair_up(flows, gold)))]


def _section(flow: Flow) -> Section:
    tracks = supply_tracks(flow)
    steps = tuple(
        Step((Segment(sentence),), tuple(Cell(track.places[step]) for track in tracks))
        for step, sentence in enumerate(flow.instructions.sentences)
    )
    return Section(
        flow.instructions.title or str(flow.id), (Panel(steps, tuple(one.text for one in tracks)),)
    )
