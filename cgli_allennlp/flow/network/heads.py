"""Holds the layers above the encoder, and runs those that need no link between actions."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from cgli_allennlp.flow.network.encoder import Encoding
from cgli_allennlp.flow.network.features import Features
from cgli_allennlp.flow.network.fillers import FillerChooser
from cgli_allennlp.flow.network.layers import Context, classifier, means
from cgli_allennlp.flow.network.linker import Linker, Vectors
from cgli_allennlp.flow.network.migration import with_later_additions
from cgli_allennlp.flow.network.naming import Namer
from cgli_allennlp.flow.network.second_reading import SecondReading
from cgli_allennlp.flow.network.spans import SpanFinder
from cgli_allennlp.flow.network.successors import Successors
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.types import ActionKind, Genre, Mention


@dataclass(frozen=True)
class Nodes:
    """Holds what the heads have read of a text's verbs and mentions, before any action is linked."""

    vectors: Vectors
    # Logits. Shapes: (mentions, supplies), (mentions, kinds), (actions,) and (actions, kinds)
    naming: Tensor
    mention_kinds: Tensor
    omitted: Tensor
    action_kinds: Tensor


class Heads(nn.Module):
    """Holds all the layers above the encoder, whose vectors have this `size`."""

    def __init__(self, hidden_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.spans, self.namer = SpanFinder(size, dropout), Namer(size, dropout)
        self.arguments = nn.Linear(size, size)
        self.context = Context(size, dropout)
        self.action_labels = classifier(size, 1 + len(ActionKind), dropout)
        self.linker, self.fillers = Linker(size, dropout), FillerChooser(size, dropout)
        self.second_reading = SecondReading(hidden_size, size, dropout)
        self.successors = Successors(size, dropout)
        self.roles, self.genres = (
            nn.Linear(size, 1),
            classifier(size, len(Genre), dropout, is_correction=True),
        )
        # At first, and in an archive from an earlier release, the role is read off the verb's mentions alone.
        nn.init.zeros_(self.roles.weight)
        nn.init.zeros_(self.roles.bias)
        self.register_load_state_dict_pre_hook(with_later_additions)

    def goal_logits(self, nodes: Nodes, replay: Replay) -> Tensor:
        """Scores each action's gap as its goal, and not its object. Shape: (actions,)"""
        has_object = [bool(replay.objects_of(action)) for action in range(len(replay.actions))]
        return self.roles(nodes.vectors.actions).squeeze(-1) + 2 * nodes.omitted.new_tensor(has_object) - 1

    def genre_logits(self, second_vectors: Tensor) -> Tensor:
        return self.genres(second_vectors.mean(0, keepdim=True))

    def nodes(
        self,
        encoding: Encoding,
        mentions: list[range],
        owners: list[int],
        verb_vectors: Tensor,
        mention_vectors: Tensor,
    ) -> Nodes:
        """Scores the verbs and the mentions before any is linked. `owners` has each mention's action."""
        owned: list[list[int]] = [[] for _ in verb_vectors]
        for mention, action in enumerate(owners):
            owned[action].append(mention)
        actions = self.context(verb_vectors + self.arguments(means(mention_vectors, owned)))
        labels = self.action_labels(actions)
        omitted, kinds = labels[:, 0], labels[:, 1:]
        beliefs = torch.cat([omitted.sigmoid().unsqueeze(1), kinds.softmax(-1)], dim=-1).detach()
        supplies = self.namer.supply_vectors(encoding)
        naming, mention_kinds = self.namer(encoding, mentions, mention_vectors, supplies)
        return Nodes(
            Vectors(actions, mention_vectors, supplies, beliefs), naming, mention_kinds, omitted, kinds
        )


def features_of(encoding: Encoding, nodes: Nodes, verbs: list[range], mentions: list[Mention]) -> Features:
    """Returns what describes each linking decision in numbers, for these `verbs` and `mentions`."""
    heads = encoding.meanings[1, [encoding.words.within(one.span)[-1] for one in mentions]]
    arrays = (one.detach().float().cpu().numpy() for one in (nodes.naming.sigmoid(), heads @ heads.T))
    return Features(encoding.words, list(map(encoding.words.span, verbs)), mentions, *arrays)
