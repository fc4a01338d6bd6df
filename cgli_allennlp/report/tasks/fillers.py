"""Puts the words for what instructions leave unsaid where their role belongs."""

import re
from collections.abc import Iterator
from math import exp

from cgli_allennlp.documents.markup import without_markup
from cgli_allennlp.flow.describing import IT, PLAIN_NAMES
from cgli_allennlp.flow.names import head, stems
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.things import is_material
from cgli_allennlp.flow.types import Flow, MentionKind
from cgli_allennlp.report.views import Segment, Suggestions, Unsaid, percentage
from cgli_allennlp.text.gaps import FoundGap, Role
from cgli_allennlp.text.numbering import BY_POSITION, Numbering
from cgli_allennlp.text.word_lists import word_set

_AFTER_BARE_VERBS = word_set("grammar.after_bare_verbs")
_ADVERBS = word_set("grammar.bare_verb_adverbs")
_OBJECT_OPENERS = word_set("grammar.object_openers")
_PARTICLE_VERBS = word_set("verbs.with_particle_in")
# The word that leads to a goal, by the verb's own words. Any other verb gets an arrow, which is never wrong.
_TOWARDS = {"in": "into", "over": "over", "on": "onto", "add": "to"}
# A filler stands in a step from the first of these, and has a question mark below the second.
_SHOWN, _SURE = 0.6, 0.75


def unsaid(flow: Flow, gap: FoundGap) -> Unsaid:
    best = gap.candidates[0]
    return Unsaid(
        gap.sentence,
        _verb(flow, gap),
        without_markup(best.text).text,
        None if best.score is None else exp(min(best.score, 0)),
        None if gap.result is None or not flow.actions else flow.actions[gap.result].span.sentence,
    )


def flow_suggestions(flow: Flow, replay: Replay, numbering: Numbering = BY_POSITION) -> Suggestions:
    """Returns the fillers that are shown in the steps: the likely ones that tell the reader something new."""
    found, last = {}, ""
    for gap in flow.gaps:
        _, _, words, probability, source = unsaid(flow, gap)
        if (
            words == last
            or gap.readings
            or (probability is not None and probability < _SHOWN)
            or (gap.role == Role.GOAL and head(words) in stems(flow.instructions.sentences[gap.sentence]))
            or not (slot := _slot(flow, replay, gap))
        ):
            continue
        last, (offset, lead) = words, slot
        if words in PLAIN_NAMES:
            # Within one step, a plain word tells the reader nothing.
            if source is None or numbering.name(source) == numbering.name(gap.sentence):
                continue
            words = f"{'the result' if words == IT else words} from {numbering.name(source)}"
        sureness = "" if probability is None else f", {percentage(probability)} sure"
        doubt = "?" * (probability is not None and probability < _SURE)
        found[gap.sentence, offset] = Segment(f"{lead}{words}{doubt}", suggestion=f"left unsaid{sureness}")
    return found


def _slot(flow: Flow, replay: Replay, gap: FoundGap) -> tuple[int, str] | None:
    """An object follows its verb. A goal follows the object: "Stir in the sausage [into the sauce]"."""
    if _lacks_object(flow, replay, gap):
        return gap.offset, ""
    action = flow.action_of(gap)
    if gap.role != Role.GOAL or action is None:
        return None
    objects = replay.objects_of(action)
    if _verb(flow, gap).lower() in _PARTICLE_VERBS:
        objects = objects or list(filter(is_material, replay.mentions_of(action)))
    if not objects:
        return None
    sentence, end = flow.instructions.sentences[gap.sentence], objects[-1].span.end
    # Anything else after the last object may be its own description, or the goal itself.
    if not re.match(r"[*_`]*(?:[.;!]|,? (?:and|then|until)\b|,|$)", sentence[end:], re.IGNORECASE):
        return None
    verb = sentence[replay.actions[action].span.start : objects[0].span.start].lower()
    lead = next((_TOWARDS[word] for word in re.findall(r"\w+", verb)[1::-1] if word in _TOWARDS), "→")
    return end, f"{lead} "


def _verb(flow: Flow, gap: FoundGap) -> str:
    action = flow.action_of(gap)
    return (
        ""
        if action is None or not flow.actions
        else without_markup(flow.instructions.text(flow.actions[action].span)).text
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
