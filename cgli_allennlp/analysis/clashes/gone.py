"""Finds things that are used after they were thrown away or used up."""

import re
from collections.abc import Iterator
from dataclasses import replace

from cgli_allennlp.analysis.clashes.disposal import is_disposal
from cgli_allennlp.analysis.clashes.suspicion import Suspicion
from cgli_allennlp.flow import names
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.things import is_material
from cgli_allennlp.flow.types import ActionKind, Mention, MentionKind
from cgli_allennlp.flow.verbs import has_verb, is_hedged
from cgli_allennlp.text.conflicts import Contradiction, Reason
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.word_lists import word_list, word_set

_GONE = Reason(0, "exist", "nonexistent", "existent")
_WHAT_IS_LEFT = re.compile(
    r" (?:(?:that|which) )?(?:remain|is left|left|you (?:kept|saved|reserved|set))", re.IGNORECASE
)
_KEPT = word_set("checks.kept") | names.REMAINDERS
_RESTORING = word_list("checks.restoring")
_PICKING_OUT = re.compile(r" (?:that|which|with|whose)\b(?! (?:a|the|your)\b)", re.IGNORECASE)


def uses_after_gone(replay: Replay) -> Iterator[Suspicion]:
    """Yields a clash for the next use of each thing that an action throws away or uses up."""
    for index, action in enumerate(replay.actions):
        if is_hedged(replay, index):
            continue
        if is_disposal(replay, index):
            pairs = [(gone, _next_use(replay, index, gone)) for gone in _discarded(replay, index)]
        else:
            pairs = [(gone, _use_of_remainder(replay, index, gone)) for gone in _used_up(replay, index)]
        for gone, use in pairs:
            if use and use.span.sentence > action.span.sentence:
                confidence = (gone.confidence or 1) * (use.confidence or 1)
                pair = action.span.sentence, use.span.sentence
                yield Suspicion(_text(replay, gone), Contradiction(pair, _GONE, confidence))


def _discarded(replay: Replay, action: int) -> list[Mention]:
    """Returns the mentions of what an action throws away whole, also in "Remove the leaf and discard it"."""
    named = [one for one in replay.objects_of(action) if _text(replay, one).lower() not in names.PRONOUNS]
    if not named and action - 1 in replay.actions[action].takes and not replay.actions[action].divides:
        named = (
            replay.objects_of(action - 1) if replay.actions[action - 1].kind == ActionKind.SEPARATE else []
        )
    return [one for one in named if not names.is_portion(replay.instructions, one.span)]


def _next_use(replay: Replay, discard: int, gone: Mention) -> Mention | None:
    is_fraction = _is_fraction(replay, discard, gone) and not _is_undivided(replay, discard)
    may_come_again = is_material(gone) and not _is_listed(replay, gone)
    for index in replay.later_actions(discard):
        kind = replay.actions[index].kind
        # The steps that are repeated may bring it in again.
        if replay.instructions.sentences[replay.actions[index].span.sentence].lower().startswith("repeat"):
            return None
        for mention in replay.mentions_of(index):
            if _names_same(replay, gone, mention):
                # "The cooking water" may be called "the water" later, but "the water" is not "the ice water".
                is_narrower = len(names.stems(_text(replay, mention))) > len(names.stems(_text(replay, gone)))
                is_harmless = (
                    (is_narrower and not _is_same_supply(gone, mention))
                    or is_disposal(replay, index)
                    or (has_verb(replay, index, _RESTORING) and mention == replay.mentions_of(index)[0])
                    or _is_picked_out(replay, gone, mention)
                    or _is_another(replay, discard, mention)
                )
                return None if is_harmless else mention
        # A second spin leaves a new supernatant, and frying leaves new fat.
        if (may_come_again and kind == ActionKind.SEPARATE) or (is_fraction and kind == ActionKind.COMBINE):
            return None
        if awaited := _awaited(replay, index, gone):
            return awaited
    return None


def _is_picked_out(replay: Replay, gone: Mention, use: Mention) -> bool:
    """Tells "the bruised apples" and "the mussels that are open", which are only some of them."""
    name, sentences = _text(replay, gone).lower(), replay.instructions.sentences
    # "The backing filter" is so called because there is another filter.
    if not is_material(gone) and len(names.stems(name)) > len(names.stems(_text(replay, use))):
        return any(names.head(name) in names.stems(one) for one in sentences[: gone.span.sentence])
    if not name.endswith("s") or name.endswith("ss"):
        return False
    earlier = " ".join([*replay.instructions.supplies, *sentences[: gone.span.sentence], _text(replay, use)])
    has_new_qualifier = not set(names.stems(name)) <= set(names.stems(earlier))
    return has_new_qualifier or bool(_PICKING_OUT.match(sentences[gone.span.sentence], gone.span.end))


def _awaited(replay: Replay, action: int, gone: Mention) -> Mention | None:
    """Finds "until the potatoes are soft", whose thing the tagger gives to no action."""
    span = replay.actions[action].span
    pattern = (
        rf"\b(?:until|when|once|while) the ({re.escape(_text(replay, gone))})"
        r"(?= (?:and|is|are|has|have|\w+s)\b)"
    )
    found = re.search(pattern, replay.instructions.sentences[span.sentence], re.IGNORECASE)
    return replace(gone, span=Span(span.sentence, *found.span(1)), action=action) if found else None


def _is_fraction(replay: Replay, discard: int, gone: Mention) -> bool:
    """Says whether it is something that comes out of a mixture, and that no step has put to use."""
    earlier = (
        mention
        for index in range(discard)
        for mention in replay.mentions_of(index)
        if _names_same(replay, gone, mention)
        and replay.actions[index].kind not in (ActionKind.SEPARATE, ActionKind.DISCARD)
    )
    is_new = not any(earlier) or _follows_separation(replay, discard)
    return is_material(gone) and not _is_listed(replay, gone) and is_new


def _is_listed(replay: Replay, mention: Mention) -> bool:
    return bool(mention.supplies) or names.is_listed(replay.instructions, _text(replay, mention))


def _follows_separation(replay: Replay, discard: int) -> bool:
    return any(replay.actions[one].kind == ActionKind.SEPARATE for one in replay.actions[discard].takes)


def _is_undivided(replay: Replay, discard: int) -> bool:
    return (
        bool(replay.actions[discard].takes)
        and not replay.actions[discard].divides
        and not _follows_separation(replay, discard)
    )


def _names_same(replay: Replay, gone: Mention, mention: Mention) -> bool:
    if gone.supplies and mention.supplies and set(gone.supplies).isdisjoint(mention.supplies):
        return False
    is_same_word = names.head(_text(replay, gone)) in names.stems(_text(replay, mention))
    return (
        is_same_word and _is_same_supply(gone, mention) and mention.kind == MentionKind.KNOWN
    ) or names.names_same_thing(_text(replay, gone), _text(replay, mention))


def _is_same_supply(gone: Mention, mention: Mention) -> bool:
    return len(gone.supplies) == 1 and gone.supplies == mention.supplies


def _is_another(replay: Replay, discard: int, mention: Mention) -> bool:
    """Fresh water is not the water that was poured away."""
    instructions = replay.instructions
    words = {*names.amount_words(instructions, mention.span), *_text(replay, mention).lower().split()}
    is_kept = words & _KEPT or _WHAT_IS_LEFT.match(
        instructions.sentences[mention.span.sentence], mention.span.end
    )
    if mention.kind == MentionKind.PRODUCT or names.is_another(instructions, mention.span) or is_kept:
        return True
    # "100 µl xylene" comes from the bottle.
    is_measured = any(word[0].isdigit() for word in words) and not words & names.DEFINITE
    if is_measured and not _is_listed(replay, mention):
        return True
    if mention.kind != MentionKind.NEW or words & names.DEFINITE:
        return False
    used_before = {supply for action in replay.actions[:discard] for supply in action.supplies}
    return not mention.supplies or not used_before.isdisjoint(mention.supplies)


def _used_up(replay: Replay, action: int) -> list[Mention]:
    return [
        mention
        for mention in filter(is_material, replay.mentions_of(action))
        if names.amount_words(replay.instructions, mention.span)[:1] == ["all"]
        and "all but" not in replay.instructions.sentences[mention.span.sentence].lower()
        and len(mention.supplies) <= 1
        and replay.actions[action].kind != ActionKind.SEPARATE
        and names.head(_text(replay, mention)) != names.head("ingredients")
    ]


def _use_of_remainder(replay: Replay, action: int, gone: Mention) -> Mention | None:
    later = (one for index in replay.later_actions(action) for one in replay.mentions_of(index))
    use = next((mention for mention in later if _names_same(replay, gone, mention)), None)
    if use is None or names.REMAINDERS.isdisjoint(names.amount_words(replay.instructions, use.span)):
        return None
    is_mixed_in = any(one.kind == ActionKind.COMBINE for one in replay.actions[action : use.action])
    return use if is_mixed_in else None


def _text(replay: Replay, mention: Mention) -> str:
    return replay.instructions.text(mention.span)
