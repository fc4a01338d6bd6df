"""The heads' loss on a labelled graph. Each action sees the gold links of those before it."""

from dataclasses import replace

import torch
from torch import Tensor

from cgli_allennlp.flow.network.encoder import Encoding
from cgli_allennlp.flow.network.features import Choices, Features, Places
from cgli_allennlp.flow.network.filler_options import options_for
from cgli_allennlp.flow.network.heads import Heads, Nodes, features_of
from cgli_allennlp.flow.network.layers import binary_loss, choice_loss
from cgli_allennlp.flow.types import Action, ActionKind, Flow, Genre, Label, Mention, MentionKind
from cgli_allennlp.text.gaps import Role


def losses(heads: Heads, encoding: Encoding, gold: Flow) -> dict[str, Tensor]:
    """Returns each head's loss, summed over its decisions."""
    actions, mentions = list(gold.actions or ()), _mentions(gold)
    verbs, ranges = ([encoding.words.within(one.span) for one in some] for some in (actions, mentions))
    second, verb_bonus = heads.second_reading(encoding)
    found = {"tags": heads.spans.tagging_loss(encoding, verb_bonus, gold, verbs, ranges)}
    if gold.genre:
        logits = heads.genre_logits(second)
        found["genre"] = choice_loss(logits, _marks(logits, [[list(Genre).index(gold.genre)]]))
    if not actions:
        return found
    vectors = heads.spans.vectors(encoding, verbs, ranges)
    owners = [mention.action for mention in mentions]
    logits, options = heads.spans.attachments(encoding.words, verbs, ranges, *vectors)
    nodes = heads.nodes(encoding, ranges, owners, *vectors)
    gaps = {action: one for one in gold.gaps if (action := gold.action_of(one)) is not None}
    successors, gap_bonus = heads.successors(encoding, second, verbs, nodes.vectors.actions)
    found |= {
        "attachments": choice_loss(logits, options == options.new_tensor(owners).unsqueeze(1)),
        "naming": binary_loss(nodes.naming, _marks(nodes.naming, [one.supplies for one in mentions])),
        "mention kinds": choice_loss(nodes.mention_kinds, _kinds(nodes.mention_kinds, MentionKind, mentions)),
        "action kinds": choice_loss(nodes.action_kinds, _kinds(nodes.action_kinds, ActionKind, actions)),
        "gaps": binary_loss(
            nodes.omitted + gap_bonus, torch.tensor([index in gaps for index in range(len(actions))])
        ),
    }
    features = features_of(encoding, nodes, verbs, mentions)
    found |= _link_losses(heads, nodes, features, actions, gold.unlabelled)
    # While that head is frozen at its first weights, its loss would only mislead the layers under it.
    if Label.SOME_VERBS not in gold.unlabelled and heads.successors.action.weight.requires_grad:
        found["successors"] = heads.successors.loss(successors, features.replay.actions)
    if roles := {action: gap.role == Role.GOAL for action, gap in gaps.items() if gap.role}:
        logits = heads.goal_logits(nodes, features.replay)[list(roles)]
        found["roles"] = binary_loss(logits, torch.tensor(list(roles.values())))
    if gaps and Label.FILLERS not in gold.unlabelled:
        offered = [options_for(features, action) for action in gaps]
        logits = heads.fillers(encoding, nodes.vectors.actions, offered)
        found["fillers"] = heads.fillers.loss(logits, offered, [gap.candidates for gap in gaps.values()])
    return found


def _mentions(gold: Flow) -> list[Mention]:
    """Labels without mentions still name the containers that are their actions' places."""
    if gold.mentions is not None:
        return list(gold.mentions)
    places = {one.place: index for index, one in reversed(list(enumerate(gold.actions or ()))) if one.place}
    return [Mention(place, MentionKind.EQUIPMENT, places[place]) for place in sorted(places)]


def _link_losses(
    heads: Heads, nodes: Nodes, features: Features, actions: list[Action], unlabelled: frozenset[Label]
) -> dict[str, Tensor]:
    replay = features.replay
    choices: list[Choices] = []
    places: list[Places] = []
    for action in actions:
        choices.append(features.choices())
        if Label.PLACES not in unlabelled:
            places.append(features.places(action.takes, bool(action.supplies)))
        # Labels may link past a discard. The successors learn one way to say it.
        takes, divides = (
            tuple(map(replay.link_to, replay.results_of(one))) for one in (action.takes, action.divides)
        )
        replay.apply(replace(action, takes=takes, divides=divides))
    scores = heads.linker.links(nodes.vectors, choices)
    taken, divided = list[list[int]](), list[list[int]]()
    for one, effect in zip(choices, replay.effects, strict=True):
        taken.append([rank for rank, result in enumerate(one.results) if result in effect.taken])
        divided.append([rank for rank in taken[-1] if one.results[rank].action in effect.divided])
    # Labels that give no kind do not reliably say what is left behind.
    knows_rest = _marks(
        scores.takes,
        [ranks if one.kind or one.divides else [] for ranks, one in zip(taken, actions, strict=True)],
    )
    referents = [
        _referents(features.mentions[mention], one, ranks)
        for one, ranks in zip(choices, taken, strict=True)
        for mention in one.references
    ]
    found = {
        "supplies": binary_loss(scores.supplies, _marks(scores.supplies, [one.supplies for one in actions])),
        "takes": binary_loss(scores.takes, _marks(scores.takes, taken), scores.mask),
        "references": choice_loss(scores.references, _marks(scores.references, referents)),
    }
    if Label.SOME_VERBS in unlabelled:
        del found["takes"]
    if Label.DIVISIONS not in unlabelled:
        found["divides"] = binary_loss(scores.divides, _marks(scores.takes, divided), knows_rest)
    if places:
        logits = heads.linker.place_scores(nodes.vectors, places)
        right_places = [
            [rank for rank, thing in enumerate(one.things) if thing == replay.things.at(action.place)]
            for one, action in zip(places, actions, strict=True)
        ]
        found["places"] = choice_loss(logits, _marks(logits, right_places))
    return found


def _referents(mention: Mention, choices: Choices, taken: list[int]) -> list[int]:
    """Unless the labels say which, a mention may name any result that its action takes."""
    if mention.unmade:
        return [0]
    results = [(1 + rank, choices.results[rank]) for rank in taken]
    return [option for option, one in results if mention.result in (None, one.action, one.touched)]


def _marks(like: Tensor, columns: list[list[int]] | list[tuple[int, ...]]) -> Tensor:
    marks = torch.zeros(like.shape, dtype=torch.bool)
    marks[
        [row for row, some in enumerate(columns) for _ in some], [one for some in columns for one in some]
    ] = True
    return marks.to(like.device)


def _kinds(
    like: Tensor, kinds: type[ActionKind] | type[MentionKind], nodes: list[Action] | list[Mention]
) -> Tensor:
    return _marks(like, [[index for index, kind in enumerate(kinds) if kind == node.kind] for node in nodes])
