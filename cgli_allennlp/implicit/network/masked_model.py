"""A masked language model, which reads both sides of a gap."""

from collections.abc import Sequence

import torch
from allennlp.common import FromParams
from more_itertools import split_into
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForMaskedLM

from cgli_allennlp.implicit.types import Cloze
from cgli_allennlp.modules.base_models import Revision
from cgli_allennlp.modules.batching import length_batches
from cgli_allennlp.modules.pretrained_network import PretrainedNetwork


class MaskedModel(PretrainedNetwork, FromParams):
    """Scores a reference's last word from the text on both sides of it.

    # Parameters

    name, revision, load_weights, tokenizer_name, bundled : These are as for `Transformer`.
    pieces_before, pieces_after : How many word pieces it reads on each side of the gap.
    batch_pieces : The most word pieces in one batch, with its padding.
    """

    def __init__(
        self,
        name: str,
        revision: Revision = None,
        load_weights: bool = True,
        tokenizer_name: str | None = None,
        bundled: bool = False,
        pieces_before: int = 44,
        pieces_after: int = 12,
        batch_pieces: int = 2048,
    ) -> None:
        super().__init__(AutoModelForMaskedLM, name, revision, load_weights, tokenizer_name, bundled)
        self.requires_grad_(False)
        self._before, self._after, self._batch_pieces = pieces_before, pieces_after, batch_pieces

    def head_scores(self, gaps: Sequence[tuple[Cloze, Sequence[str]]]) -> list[list[list[float]]]:
        """Returns the log-probability of each reference's last word in its gap, and the likeliest word's.

        References that open with the same word share a text, in which the mask follows that word, and those
        of one word share another. A word of several pieces is scored by its first.
        """
        texts: dict[tuple[Cloze, str], int] = {}
        rows, pieces = [], []
        for cloze, references in gaps:
            for words in map(str.split, references):
                rows.append(texts.setdefault((cloze, f" {words[0]}" * (len(words) > 1)), len(texts)))
                pieces.append((self.encode(" " + words[-1]) or [0])[0])
        sides = [self._around_mask(*text) for text in texts]
        # Shape: (texts, vocabulary)
        table = torch.zeros(len(sides), self.network.config.vocab_size, device=self.device)
        for batch in length_batches(
            [len(left) + 1 + len(right) for left, right in sides], self._batch_pieces
        ):
            table[batch] = self._at_masks([sides[index] for index in batch])
        scores = torch.stack([table[rows, pieces], table.amax(-1)[rows]], 1).tolist()
        return list(split_into(scores, (len(references) for _, references in gaps)))

    def _around_mask(self, cloze: Cloze, opener: str) -> tuple[list[int], list[int]]:
        title = self.encode(cloze.title + ".")[: self._before // 4] if cloze.title else []
        left = self.encode(" " + " ".join(f"{cloze.context} {cloze.left}".split()))
        right = self.encode(f"{cloze.right.rstrip()} {cloze.after}".rstrip())[: self._after]
        start = [
            self.tokenizer.cls_token_id,
            *title,
            *left[len(title) - self._before :],
            *self.encode(opener),
        ]
        return start, [*right, self.tokenizer.sep_token_id]

    def _at_masks(self, sides: Sequence[tuple[list[int], list[int]]]) -> torch.Tensor:
        padding = self.tokenizer.pad_token_id
        texts = [torch.tensor([*left, self.tokenizer.mask_token_id, *right]) for left, right in sides]
        ids = pad_sequence(texts, batch_first=True, padding_value=padding).to(self.device)
        places = [len(left) for left, _ in sides]
        # The output layer is nearly a third of the work, and only the masks need it.
        with self.network.get_output_embeddings().register_forward_pre_hook(
            lambda _, inputs: inputs[0][range(len(places)), places]
        ):
            return self.network.eval()(ids, attention_mask=ids != padding)[0].float().log_softmax(-1)
