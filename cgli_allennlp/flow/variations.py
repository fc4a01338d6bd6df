"""Varies a labelled procedure as real ones vary, so that a model also learns what a slip looks like."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from cgli_allennlp.flow import names
from cgli_allennlp.flow.formats.links import with_divisions
from cgli_allennlp.flow.replay import Replay, Result
from cgli_allennlp.flow.types import Flow, Mention, MentionKind
from cgli_allennlp.text.spans import Span


def varied(flow: Flow, others: Sequence[Flow], random: Random) -> Flow:
    """Returns `flow` with random changes: a step moved or deleted, or its list or title edited or dropped."""
    if not flow.instructions.supplies or not flow.actions or flow.mentions is None:
        return flow
    genre, unlabelled = flow.genre, flow.unlabelled
    if random.random() < 0.45 and (moves := early_moves(flow)):
        flow = with_step_moved(flow, *random.choice(moves))
    elif random.random() < 0.5 and (joins := joining_steps(flow)):
        flow = without_step(flow, random.choice(list(joins)))
    lines: list[int | str] = list(range(len(flow.instructions.supplies)))
    if random.random() < 0.6 and len(lines) > 2:
        lines.remove(random.choice(lines))
    if random.random() < 0.5 and (foreign := foreign_supplies(flow, random.choice(others))):
        lines.insert(random.randint(0, len(lines)), random.choice(foreign))
    flow = replace(
        with_list(flow, [] if random.random() < 0.2 else lines), genre=genre, unlabelled=unlabelled
    )
    return replace(flow, instructions=replace(flow.instructions, title="")) if random.random() < 0.2 else flow


def foreign_supplies(flow: Flow, other: Flow) -> list[str]:
    """Returns another procedure's supplies whose names share no word with this one."""
    own = set(names.stems(" ".join((*flow.instructions.supplies, *flow.instructions.sentences))))
    return [
        line for line in other.instructions.supplies if own.isdisjoint(names.stems(names.supply_name(line)))
    ]


def with_list(flow: Flow, lines: Sequence[int | str]) -> Flow:
    """Gives a procedure a new list: each line is the index of one of its own supplies, or a new text."""
    numbers = {line: number for number, line in enumerate(lines)}

    def kept(supplies: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(numbers[supply] for supply in supplies if supply in numbers)

    supplies = tuple(flow.instructions.supplies[line] if isinstance(line, int) else line for line in lines)
    return Flow(
        flow.id,
        replace(flow.instructions, supplies=supplies),
        tuple(replace(action, supplies=kept(action.supplies)) for action in flow.actions or ()),
        tuple(replace(mention, supplies=kept(mention.supplies)) for mention in flow.mentions or ()),
        flow.gaps,
    )


def early_moves(flow: Flow) -> list[tuple[int, int]]:
    """Returns each sentence that names a mixture, with each position that is before any of it is mixed."""
    replay, moves = Replay.of(flow), set()
    for mention in filter(lambda one: _names_mixture(flow, one), flow.mentions or ()):
        history = {step for result in replay.effects[mention.action].taken for step in result.history}
        mixed = [
            replay.actions[step].span.sentence
            for step in history
            if len(replay.effects[step].result.contents) > 1
        ]
        if mixed and min(mixed) < mention.span.sentence:
            moves |= {
                (mention.span.sentence, position)
                for position in range(max(min(mixed) - 1, 0), min(mixed) + 1)
            }
    return sorted(moves)


def with_step_moved(flow: Flow, sentence: int, position: int) -> Flow:
    """Moves a sentence earlier. What it took from the steps that now follow it is marked as not made."""
    old_actions = flow.actions or ()
    order = list(range(len(flow.instructions.sentences)))
    order.insert(position, order.pop(sentence))

    def moved(span: Span) -> Span:
        return span._replace(sentence=order.index(span.sentence))

    ranked = sorted(range(len(old_actions)), key=lambda index: moved(old_actions[index].span))
    own = [index for index in ranked if old_actions[index].span.sentence == sentence]
    lost = {
        one for index in own for one in old_actions[index].takes if ranked.index(one) > ranked.index(index)
    }

    def takes(index: int) -> tuple[int, ...]:
        given = set(old_actions[index].takes)
        given = given - lost if index in own else given | (lost if given.intersection(own) else set())
        return tuple(sorted(map(ranked.index, given)))

    def relinked(mention: Mention) -> Mention:
        is_unmade = (
            mention.action in own
            and _names_mixture(flow, mention)
            and lost.intersection(old_actions[mention.action].takes)
        )
        return replace(
            mention,
            span=moved(mention.span),
            action=ranked.index(mention.action),
            result=None,
            unmade=float(bool(is_unmade)),
        )

    actions = [
        replace(
            old_actions[one],
            span=moved(old_actions[one].span),
            takes=takes(one),
            place=(place := old_actions[one].place) and moved(place),
        )
        for one in ranked
    ]
    return Flow(
        flow.id,
        replace(flow.instructions, sentences=tuple(flow.instructions.sentences[one] for one in order)),
        with_divisions(actions),
        tuple(sorted(map(relinked, flow.mentions or ()), key=lambda mention: mention.span)),
        tuple(replace(one, sentence=order.index(one.sentence), result=None) for one in flow.gaps),
    )


def joining_steps(flow: Flow) -> dict[int, Result]:
    """Returns each sentence, but the last, that adds a side mixture to another result, with that mixture."""
    replay, found = Replay.of(flow), {}
    for action, effect in zip(replay.actions, replay.effects, strict=True):
        step = action.span.sentence
        earlier = [
            one for one in effect.taken if one.contents and replay.actions[one.touched].span.sentence < step
        ]
        side = min(earlier, key=lambda one: (one.place == action.place, len(one.contents)), default=None)
        is_whole_mixture = side and len(side.contents) > 1 and side.action not in action.divides
        if side and is_whole_mixture and len(earlier) > 1 and step + 1 < len(flow.instructions.sentences):
            found[step] = side
    return found


def without_step(flow: Flow, sentence: int) -> Flow:
    """Deletes one of `joining_steps`. The later steps go on without its side mixture."""
    old_actions, side = flow.actions or (), joining_steps(flow)[sentence]
    kept = [index for index, action in enumerate(old_actions) if action.span.sentence != sentence]

    def moved(span: Span) -> Span:
        return span._replace(sentence=span.sentence - (span.sentence > sentence))

    def takes(index: int) -> set[int]:
        given = (one for one in old_actions[index].takes if index in kept or one != side.action)
        return set().union(*({kept.index(one)} if one in kept else takes(one) for one in given))

    actions = [
        replace(
            action,
            span=moved(action.span),
            takes=tuple(sorted(takes(index))),
            place=moved(action.place) if action.place and action.place.sentence != sentence else None,
        )
        for index, action in enumerate(old_actions)
        if index in kept
    ]
    sentences = tuple(text for index, text in enumerate(flow.instructions.sentences) if index != sentence)
    return Flow(
        flow.id,
        replace(flow.instructions, sentences=sentences),
        with_divisions(actions),
        tuple(
            replace(one, span=moved(one.span), action=kept.index(one.action), result=None)
            for one in flow.mentions or ()
            if one.action in kept
        ),
        tuple(
            replace(one, sentence=one.sentence - (one.sentence > sentence), result=None)
            for one in flow.gaps
            if one.sentence != sentence
        ),
    )


def _names_mixture(flow: Flow, mention: Mention) -> bool:
    return (
        mention.kind == MentionKind.RESULT
        and flow.instructions.text(mention.span).lower() not in names.PRONOUNS
    )
