"""Adds what instructions say outright to the scores of a tracker that learned from science texts.

These are nudges, in nats, and the decoder still chooses a whole grid that holds together.
"""

from collections.abc import Collection, Sequence

from torch import Tensor

from cgli_allennlp.propara.reading import Reading
from cgli_allennlp.propara.span_head import NO_SPAN, Answer, wording_key
from cgli_allennlp.propara.tags import Tag
from cgli_allennlp.text.commands import Handling, handlings, is_hedged
from cgli_allennlp.text.mentions import find_mentions
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.syntax import Parsed

_STRONG, _WEAK = 5.0, 2.5
# The tracker's guesses at places are poor here, and must not be what makes a thing move.
_PLACE_WEIGHT = 0.3
_CHANGES = [Tag.CREATE, Tag.MOVE, Tag.DESTROY]


def nudge(reading: Reading, passage: Passage, sentences: Sequence[Parsed], supplies: Collection[int]) -> None:
    """`supplies` are the entities that an ingredient list names."""
    for entity, mentions in enumerate(find_mentions(passage)):
        emissions, answers = reading.emissions[entity], reading.answers[entity]
        for state in answers:
            state[:] = [one._replace(log_probability=_PLACE_WEIGHT * one.log_probability) for one in state]
        named = {span.sentence for span in (*mentions.whole, *mentions.partial)}
        if entity in supplies:
            emissions[0, [Tag.NOT_YET_CREATED, Tag.CREATE]] -= 2 * _STRONG
        for step, sentence in enumerate(sentences):
            ends = {span.end for span in mentions.whole if span.sentence == step}
            handling = next((one for one in handlings(sentence) if one.thing.end in ends), None)
            if handling:
                _follow(handling, emissions[step])
                if handling.kind == "move" and (place := _goal(handling, step, sentences)):
                    stop = min((later for later in named if later > step), default=len(sentences))
                    _put(answers, range(step + 1, stop + 1), place)
            elif is_hedged(sentence):
                emissions[step, _CHANGES] -= _WEAK
            elif step not in named and not any(one.head in ("it", "them") for one in sentence.noun_phrases):
                emissions[step, Tag.CREATE] -= _WEAK
                emissions[step, Tag.MOVE] -= _STRONG


def _follow(handling: Handling, scores: Tensor) -> None:
    # What a command handles is there already.
    scores[[Tag.NOT_YET_CREATED, Tag.CREATE]] -= _STRONG
    if handling.kind == "keep":
        scores[Tag.DESTROY] -= _WEAK
    else:
        scores[Tag.MOVE if handling.kind == "move" else Tag.DESTROY] += _STRONG


def _goal(handling: Handling, step: int, sentences: Sequence[Parsed]) -> Answer | None:
    if (goal := handling.goal) and not goal.is_pronoun:
        return Answer(wording_key(goal.core), Span(step, goal.end - len(goal.core), goal.end), 0.0)
    # A place must be a span of the text, so one that is never named stays unknown.
    for index, sentence in enumerate(sentences):
        for phrase in sentence.noun_phrases if handling.implied_place else ():
            if phrase.token.lower_ == handling.implied_place:
                span = Span(index, phrase.end - len(phrase.token), phrase.end)
                return Answer(wording_key(phrase.token.text), span, 0.0)
    return NO_SPAN if handling.implied_place else None


def _put(answers: list[list[Answer]], states: range, place: Answer) -> None:
    for state in states:
        others = (one for one in answers[state] if one.key != place.key)
        answers[state] = [
            place,
            *(one._replace(log_probability=one.log_probability - _WEAK) for one in others),
        ]
