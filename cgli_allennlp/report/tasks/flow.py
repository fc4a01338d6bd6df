"""The flow task's predictions, ready to show."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile
from statistics import mean

from cgli_allennlp.documents.markup import without_markup
from cgli_allennlp.flow.describing import result_name, short_name
from cgli_allennlp.flow.groups import ActionGroup, action_groups
from cgli_allennlp.flow.mistakes import mistakes
from cgli_allennlp.flow.names import DEFINITE, FRESH, PRONOUNS, amount_words, stems
from cgli_allennlp.flow.replay import Replay, Result
from cgli_allennlp.flow.scoring import pair_up, score_flows, score_pairs, tally
from cgli_allennlp.flow.tracks import supply_tracks
from cgli_allennlp.flow.types import DISCARDED, UNKNOWN, ActionKind, Flow, MentionKind, Track
from cgli_allennlp.report.tasks.fillers import flow_suggestions, unsaid
from cgli_allennlp.report.views import (
    Cell,
    FlowChart,
    Mixture,
    Node,
    Notice,
    Overview,
    Panel,
    Section,
    Step,
    SupplyLine,
    is_doubtful,
    segments,
)
from cgli_allennlp.text.quantities.supply_line import read_supply
from cgli_allennlp.text.spans import Span

_TALLIES = {
    "steps": "exact steps",
    "places": "right places",
    "gaps": "right gaps",
    "fillers": "right fillers",
}


def flow_sections(flows: Sequence[Flow], gold: Sequence[Flow] | None) -> list[Section]:
    """Returns a section for each of the `flows`, with its mistakes marked if there is `gold`."""
    return list(map(_section, flows)) if gold is None else [_judged(*pair) for pair in pair_up(flows, gold)]


def overview(flows: Sequence[Flow], gold: Sequence[Flow]) -> Overview:
    """Returns the scores of all the `flows` against the `gold`, with the report's legend."""
    legend = (
        'Procedures are in order of their mean score. A line marked "Wrong" follows each sentence '
        "that acts on other supplies than in the gold, leaves a supply in another kind of container, or has "
        "another gap or filler. What the gold leaves open is not marked."
    )
    return Overview(score_flows(flows, gold), legend)


def flow_chart(flow: Flow, replay: Replay) -> FlowChart:
    """Returns the chart of `flow`, whose actions `replay` has carried out."""
    groups, names = action_groups(replay), _supply_names(replay)
    nodes = tuple(_node(replay, groups, index, names) for index in range(len(groups)))
    return FlowChart(nodes, tuple(unsaid(flow, gap) for gap in flow.gaps))


def _section(flow: Flow) -> Section:
    replay, tracks, instructions = Replay.of(flow), supply_tracks(flow), flow.instructions
    suggestions = flow_suggestions(flow, replay)
    steps = tuple(
        Step(
            segments(index, sentence, {}, suggestions, without_markup(sentence)),
            tuple(_cell(track, index) for track in tracks),
        )
        for index, sentence in enumerate(instructions.sentences)
    )
    lines = (SupplyLine(_bare(track.text), min(track.steps, default=None)) for track in tracks)
    panel = Panel(
        steps,
        tuple(_bare(track.text) for track in tracks),
        supplies=tuple(lines) if instructions.supplies else (),
        # Another system may give its supplies' places, and no graph.
        chart=None if flow.actions is None else flow_chart(flow, replay),
    )
    name = "Procedure" if flow.id is None else f"Procedure {flow.id}"
    return Section(instructions.title or name, (panel,), f"{name}." if instructions.title and flow.id else "")


def _judged(flow: Flow, gold: Flow) -> Section:
    section, counts = _section(flow), tally(flow, gold)
    notices = tuple(Notice(message, (step,), kind="wrong") for step, message in mistakes(flow, gold))
    shares = (f"{counts[right]} of {counts[name]} {name}" for name, right in _TALLIES.items() if counts[name])
    scores = [
        value
        for name, value in score_pairs([(flow, gold)]).items()
        if name not in ("gap_precision", "gap_recall")
    ]
    return Section(
        section.title,
        (replace(section.panels[0], notices=notices),),
        f"{section.subtitle} Right: {', '.join(shares) or 'nothing is scored'}.".strip(),
        mean(scores or [1.0]),
    )


def _cell(track: Track, step: int) -> Cell:
    before, after = (UNKNOWN, *track.places)[step : step + 2]
    if after == DISCARDED:
        return Cell("") if before == DISCARDED else Cell("gone", "destroy")
    if after == UNKNOWN:
        return Cell("handled", "state") if step in track.steps else Cell("", exists=True)
    return Cell(after) if after == before else Cell(f"moved to {after}", "move")


def _node(replay: Replay, groups: Sequence[ActionGroup], index: int, supply_names: Sequence[str]) -> Node:
    sentence, actions, sources = groups[index]
    discards = [one for one in actions if replay.actions[one].kind == ActionKind.DISCARD]
    kept = [one for one in actions if one not in discards]
    last = replay.actions[(kept or actions)[-1]]
    place = last.place if kept else None
    taken = {one.action: one for action in actions for one in replay.effects[action].taken}
    by_source = {source: taken[max(taken.keys() & groups[source].actions)] for source in sources}
    # It goes without saying that a sentence carries on with what the last one left.
    mixtures = {} if sources == (index - 1,) else by_source
    is_rest_taken = any(source in later.sources for later in groups[index + 1 :] for source in sources)
    return Node(
        sentence,
        sources,
        tuple(Mixture(_mixture_name(replay, result, actions), source) for source, result in mixtures.items()),
        tuple(
            dict.fromkeys(
                _with_amount(replay, action, thing, supply_names)
                for action in actions
                for thing in _brought(replay, action)
            )
        ),
        last.confidence,
        _bare(replay.instructions.text(place)) if place else "",
        not sources
        or any(_holder(replay, one.place) != _holder(replay, place) for one in by_source.values()),
        last.place_confidence,
        ", ".join(filter(None, (_discarded(replay, one) for one in discards))),
        actions[-1] in discards and (is_rest_taken or not replay.actions[actions[-1]].divides),
    )


def _mixture_name(replay: Replay, result: Result, takers: Sequence[int]) -> str:
    """Returns the words with which a sentence takes a result up, or else the usual name for it."""
    mentions = (one for action in takers for one in replay.mentions_of(action))
    own = (one.span for one in mentions if one.kind == MentionKind.RESULT and one.result == result.action)
    texts = (text for text in map(replay.instructions.text, own) if text.lower() not in PRONOUNS)
    return _bare(next(texts, None) or result_name(replay, result).removeprefix("the "))


def _brought(replay: Replay, action: int) -> list[int]:
    effect = replay.effects[action]
    new = effect.handled.difference(*(one.contents for one in effect.taken))
    return [
        one for one in sorted(new.union(replay.actions[action].supplies)) if _is_known(replay, action, one)
    ]


def _is_known(replay: Replay, action: int, thing: int) -> bool:
    """Leaves out a doubtful guess that a step takes a line of the list with which it shares no word."""
    lines, own = replay.instructions.supplies, replay.actions[action]
    if thing >= len(lines) or not is_doubtful(own.confidence):
        return True
    said = stems(replay.instructions.sentences[own.span.sentence])
    is_said = not set(stems(read_supply(_bare(lines[thing])).name or lines[thing])).isdisjoint(said)
    naming = (one for one in replay.mentions_of(action) if thing in one.supplies)
    return is_said or any(not is_doubtful(one.confidence) for one in naming)


def _holder(replay: Replay, place: Span | None) -> int | str | None:
    """Returns what tells containers apart, so that "the skillet" after "a large skillet" is no move."""
    thing = replay.things.at(place)
    return replay.instructions.text(place).lower() if place and thing is None else thing


def _discarded(replay: Replay, action: int) -> str:
    things = sorted(replay.effects[action].named or replay.effects[action].discarded)
    return ", ".join(_bare(short_name(replay, thing)) for thing in things)


def _with_amount(replay: Replay, action: int, thing: int, supply_names: Sequence[str]) -> str:
    """Where several sentences share a line of the list, each has its own amount, or "some of" the line's."""
    sentences = {one.span.sentence for one in replay.actions if thing in one.supplies}
    if len(sentences) == 1:
        return supply_names[thing]
    name = _bare(short_name(replay, thing))
    for mention in replay.mentions_of(action):
        words = amount_words(replay.instructions, mention.span)
        if replay.things.named_by(mention.span) == (thing,) and set(words) - {*DEFINITE, *FRESH, "of"}:
            return " ".join([*dropwhile(DEFINITE.__contains__, words), name])
    is_measured = sentences and read_supply(supply_names[thing]).amounts
    return f"some of {supply_names[thing]}" if is_measured else name


def _supply_names(replay: Replay) -> list[str]:
    """Names each thing with its listed amount."""
    names = [_bare(short_name(replay, thing)) for thing in range(len(replay.things))]
    for index, line in enumerate(map(_bare, replay.instructions.supplies)):
        # What follows the name, after a comma or in brackets, says how to prepare it.
        either = "|".join(map(re.escape, (names[index], _bare(replay.things[index].name))))
        named = re.match(rf".*?(?:{either}).*?(?=,\s|\s\(|\.?$)", line, re.IGNORECASE)
        has_amount = named and (read_supply(named[0]).amounts or not read_supply(line).amounts)
        names[index] = named[0] if named and has_amount else line
    return names


def _bare(text: str) -> str:
    return without_markup(text).text
