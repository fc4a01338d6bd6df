"""How each word piece relates to each entity."""

import torch
from torch import Tensor

from cgli_allennlp.text.mentions import find_mentions
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import Span

UNRELATED, NAMES_ANOTHER, NAMES_IT_PARTLY, NAMES_IT = range(4)


def piece_relations(passage: Passage, spans: list[Span]) -> Tensor:
    pieces = torch.tensor(spans, dtype=torch.long).view(-1, 3)

    def covered(words: list[Span]) -> Tensor:
        sentence, start, end = torch.tensor(words, dtype=torch.long).view(-1, 3).T.unsqueeze(-1)
        return ((pieces[:, 0] == sentence) & (pieces[:, 1] < end) & (pieces[:, 2] > start)).any(0)

    mentions = find_mentions(passage)
    # Shape: (entities, pieces)
    whole = torch.stack([covered(entity.whole) for entity in mentions])
    partial = torch.stack([covered(entity.partial) for entity in mentions])
    relations = torch.where(whole.any(0), NAMES_ANOTHER, UNRELATED)
    relations = torch.where(partial, NAMES_IT_PARTLY, relations)
    return torch.where(whole, NAMES_IT, relations)


def mention_weights(relations: Tensor) -> Tensor:
    return (relations == NAMES_IT) + 0.3 * (relations == NAMES_IT_PARTLY)
