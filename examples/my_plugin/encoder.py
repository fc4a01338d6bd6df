"""A step encoder that reads the sentences in order, as one reads a log."""

import torch
from torch import nn

from cgli_allennlp.modules.step_encoder import StepEncoder, StepEncoding
from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.text.passage import Passage


@StepEncoder.register("running_summary")
class RunningSummary(StepEncoder):
    def __init__(self, transformer: Transformer) -> None:
        super().__init__(transformer)
        self.recurrence = nn.GRU(transformer.hidden_size, transformer.hidden_size, batch_first=True)

    def forward(self, passage: Passage) -> StepEncoding:
        transformer, device = self.transformer, self.transformer.device
        ids, spans = transformer.split(passage)
        text = torch.tensor([transformer.pair(ids, []).ids], device=device)
        # Shape: (1 + pieces, hidden)
        pieces = transformer.network(text)[0][0, : 1 + len(ids)]
        # Shape: (steps, pieces)
        in_step = pieces.new_tensor(
            [[span.sentence == step for span in spans] for step in range(len(passage.sentences))]
        )
        sentences = in_step @ pieces[1:] / in_step.sum(1, keepdim=True).clamp(min=1)
        # Shape: (entities, hidden). An entity's name is its state before the first sentence.
        words = transformer.network.get_input_embeddings().weight
        names = torch.stack([words[transformer.piece_ids(f" {name}")].mean(0) for name in passage.entities])
        later, _ = self.recurrence(sentences + names.unsqueeze(1), names.unsqueeze(0))
        # Shape: (entities, steps + 1, hidden)
        states = torch.cat([names.unsqueeze(1), later], dim=1)
        visible = torch.ones(states.size(1), len(pieces), dtype=torch.bool, device=device)
        return StepEncoding(states, pieces * states.unsqueeze(2), visible, spans)
