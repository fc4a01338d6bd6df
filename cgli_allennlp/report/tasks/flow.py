"""The flow task's predictions, ready to show."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import exp
from statistics import mean

from cgli_allennlp.documents.markup import without_markup
from cgli_allennlp.flow.describing import result_name, short_name
from cgli_allennlp.flow.groups import ActionGroup, action_groups
from cgli_allennlp.flow.mistakes import mistakes
from cgli_allennlp.flow.names import PRONOUNS
from cgli_allennlp.flow.replay import Replay, Result
from cgli_allennlp.flow.scoring import pair_up, score_flows, score_pairs, tally
from cgli_allennlp.flow.tracks import supply_tracks
from cgli_allennlp.flow.types import DISCARDED, UNKNOWN, ActionKind, Flow, MentionKind, Track
from cgli_allennlp.report.views import (
    Cell,
    FlowChart,
    Mixture,
    Node,
    Notice,
    Overview,
    Panel,
    Section,
    Segment,
    Step,
    Suggestions,
    SupplyLine,
    Unsaid,
    is_doubtful,
    percentage,
    segments,
)
from cgli_allennlp.text.gaps import FoundGap
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.word_lists import word_set

_AFTER_BARE_VERBS = word_set("grammar.after_bare_verbs")
_ADVERBS = word_set("grammar.bare_verb_adverbs")
_OBJECT_OPENERS = word_set("grammar.object_openers")
_PARTICLE_VERBS = word_set("verbs.with_particle_in")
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
    unsaid = (Unsaid(gap.sentence, _verb(flow, gap), *_best(gap)) for gap in flow.gaps)
    return FlowChart(nodes, tuple(one._replace(words=_bare(one.words)) for one in unsaid))


def flow_suggestions(flow: Flow, replay: Replay) -> Suggestions:
    """Returns the few fillers that are shown in the steps: likely objects, and not the same twice running."""
    found, last = {}, ""
    for gap in flow.gaps:
        words, probability = _best(gap)
        if (
            words != last
            and not gap.readings
            and not is_doubtful(probability)
            and _lacks_object(flow, replay, gap)
        ):
            sureness = "" if probability is None else f", {percentage(probability)} sure"
            found[gap.sentence, gap.offset] = Segment(_bare(words), suggestion=f"left unsaid{sureness}")
            last = words
    return found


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
        tuple(dict.fromkeys(supply_names[thing] for action in actions for thing in _brought(replay, action))),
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
    return sorted(new.union(replay.actions[action].supplies))


def _holder(replay: Replay, place: Span | None) -> int | str | None:
    """Returns what tells containers apart, so that "the skillet" after "a large skillet" is no move."""
    thing = replay.things.at(place)
    return replay.instructions.text(place).lower() if place and thing is None else thing


def _discarded(replay: Replay, action: int) -> str:
    things = sorted(replay.effects[action].named or replay.effects[action].discarded)
    return ", ".join(_bare(short_name(replay, thing)) for thing in things)


def _supply_names(replay: Replay) -> list[str]:
    """Names each thing with its listed amount, unless several sentences share that amount between them."""
    uses = Counter(
        one for _, one in {(act.span.sentence, one) for act in replay.actions for one in act.supplies}
    )
    names = [_bare(short_name(replay, thing)) for thing in range(len(replay.things))]
    for index, line in enumerate(map(_bare, replay.instructions.supplies)):
        if uses[index] == 1:
            # What follows the name, after a comma or in brackets, says how to prepare it.
            either = "|".join(map(re.escape, (names[index], _bare(replay.things[index].name))))
            named = re.match(rf".*?(?:{either}).*?(?=,\s|\s\(|\.?$)", line, re.IGNORECASE)
            names[index] = named.group() if named else line
    return names


def _best(gap: FoundGap) -> tuple[str, float | None]:
    best = gap.candidates[0]
    return best.text, None if best.score is None else exp(min(best.score, 0))


def _verb(flow: Flow, gap: FoundGap) -> str:
    action = flow.action_of(gap)
    return (
        "" if action is None or not flow.actions else _bare(flow.instructions.text(flow.actions[action].span))
    )


def _lacks_object(flow: Flow, replay: Replay, gap: FoundGap) -> bool:
    """Tells "Bake for an hour" from "Add the flour", which leaves unsaid only what the flour is added to."""
    sentence, verb, action = flow.instructions.sentences[gap.sentence], _verb(flow, gap), flow.action_of(gap)
    # "Put it aside" and "bring the stock to a boil" have had theirs.
    if _OBJECT_OPENERS.intersection(sentence[: gap.offset].lower().split()[-len(verb.split()) - 1 :]):
        return False
    following = next(_words_after(sentence[gap.offset :]), ".")
    if following == "in" and action is not None and verb.lower() in _PARTICLE_VERBS:
        # "Stir in the flour" has an object, and "Stir in a bowl" has none.
        later = [one.kind for one in replay.mentions_of(action) if one.span.start >= gap.offset]
        return later[:1] == [MentionKind.EQUIPMENT]
    return following in _AFTER_BARE_VERBS or following in ".,;!"


def _words_after(rest: str) -> Iterator[str]:
    words = re.findall(r"\w+|[.,;:!(]", rest.lower())
    return (word for word in words if word not in _ADVERBS and not word.endswith("ly"))


def _bare(text: str) -> str:
    return without_markup(text).text
