"""Predictions for implicit references, ready to show."""

from collections.abc import Sequence
from statistics import mean

from cgli_allennlp.implicit.formats.json_records import FoundGaps
from cgli_allennlp.implicit.scoring import (
    claire_scores,
    label_of,
    pair_up,
    rated_candidates,
    recall_scores,
    reference_rank,
)
from cgli_allennlp.implicit.types import MARKER, Cloze, Gap
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.shapes import parse
from cgli_allennlp.report.views import (
    Notice,
    Overview,
    Panel,
    Section,
    Segment,
    Step,
    Suggestions,
    is_doubtful,
    segments,
)
from cgli_allennlp.text.gaps import FoundGap
from cgli_allennlp.text.numbering import BY_POSITION, Numbering


def gap_sections(gaps: Sequence[Gap], gold: Sequence[Gap] | None) -> list[Section]:
    return (
        [_section(gap, None) for gap in gaps]
        if gold is None
        else [_section(*pair) for pair in pair_up(gaps, gold)]
    )


def overview(gaps: Sequence[Gap], gold: Sequence[Gap]) -> Overview:
    pairs = pair_up(gaps, gold)
    referenced = [(gap, answer) for gap, answer in pairs if answer.reference]
    rated = [(gap, answer) for gap, answer in pairs if not answer.reference]
    scores = (recall_scores(referenced) if referenced else {}) | (claire_scores(rated) if rated else {})
    legend = (
        "Gaps are in order of the rank of the writer's own words among the candidates or, where people rated "
        "the candidates, of the model's distance from their ratings."
    )
    return Overview(scores, legend)


def _section(gap: Gap, gold: Gap | None) -> Section:
    cloze = gap.cloze or (gold and gold.cloze) or Cloze("", "")
    filler = Segment(gap.candidates[0].text, suggestion="suggested") if gap.candidates else Segment(MARKER)
    text = (
        Segment(f"{cloze.context} {cloze.left}".lstrip()),
        filler,
        Segment(f"{cloze.right} {cloze.after}".rstrip()),
    )
    notices, score = _judged(gap, gold) if gold else ([], None)
    if gap.readings:
        notices.append(
            Notice(
                "readers could take this for " + " or ".join(f'"{one}"' for one in gap.readings),
                (),
                kind="unsaid",
            )
        )
    rows = [
        (one.text, "" if one.plausibility is None else f"{one.plausibility:.0%}") for one in gap.candidates
    ]
    panel = Panel((Step(text),), notices=tuple(notices), table=(("Candidate", "Plausibility"), *rows))
    return Section("Gap" if gap.id is None else f"Gap {gap.id}", (panel,), cloze.title, score)


def _judged(gap: Gap, gold: Gap) -> tuple[list[Notice], float]:
    if gold.reference or not gold.is_rated:
        rank = reference_rank(gap, gold)
        place = f"candidate {rank}" if rank else "not a candidate"
        notice = Notice(
            f'the writer meant "{gold.reference}", which is {place}',
            (),
            kind="right" if rank == 1 else "wrong",
        )
        return [notice], 1 / rank if rank else 0.0
    rated = [(value, one.text, one.plausibility or 0) for value, one in rated_candidates(gap, gold)]
    notices = [
        Notice(f'people rated "{text}" {rating:.0%} plausible, and the model {value:.0%}', (), kind="wrong")
        for value, text, rating in rated
        if label_of(value) != label_of(rating)
    ]
    return notices, 1 - mean(abs(value - rating) for value, _, rating in rated)


def suggestions(gaps: Sequence[FoundGap]) -> Suggestions:
    """Returns each gap's best reference, to be shown in the text."""
    return {(gap.sentence, gap.offset): _suggestion(gap) for gap in gaps}


def _suggestion(gap: FoundGap) -> Segment:
    best = gap.candidates[0]
    doubt = "?" if gap.readings or is_doubtful(best.plausibility) else ""
    sureness = "" if best.plausibility is None else f", {best.plausibility:.0%} plausible"
    return Segment(best.text + doubt, suggestion=f"suggested{sureness}")


def ambiguities(gaps: Sequence[FoundGap], numbering: Numbering = BY_POSITION) -> list[Notice]:
    return [
        Notice(
            f"{numbering.name(gap.sentence)} could mean " + " or ".join(f'"{one}"' for one in gap.readings),
            (gap.sentence,),
            kind="unsaid",
        )
        for gap in gaps
        if gap.readings
    ]


def text_section(record: JsonObject) -> Section:
    """For the predictor's output on a text with no marked gap."""
    found = parse(FoundGaps, record)
    sentences = found.sentences
    gaps = [gap.checked_in(sentences) for gap in found.implicit_references]
    steps = tuple(
        Step(segments(index, sentence, {}, suggestions(gaps))) for index, sentence in enumerate(sentences)
    )
    return Section(f"Text {record.get('id') or ''}", (Panel(steps, notices=tuple(ambiguities(gaps))),))
