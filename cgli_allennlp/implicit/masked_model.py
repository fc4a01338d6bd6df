"""A masked language model, which reads both sides of a gap."""

from collections.abc import Sequence

import torch
from allennlp.common import FromParams
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForMaskedLM

from cgli_allennlp.implicit.types import Cloze
from cgli_allennlp.modules.pretrained_network import PretrainedNetwork


class MaskedModel(PretrainedNetwork, FromParams):
    """Scores a reference's last word from the text on both sides of it.

    # Parameters

    name, revision, load_weights, tokenizer_name, bundled : These are as for `Transformer`.
    pieces_before, pieces_after : How many word pieces it reads on each side of the gap.
    """

    def __init__(
        self,
        name: str,
        revision: str | None = None,
        load_weights: bool = True,
        tokenizer_name: str | None = None,
        bundled: bool = False,
        pieces_before: int = 44,
        pieces_after: int = 12,
    ) -> None:
        super().__init__(AutoModelForMaskedLM, name, revision, load_weights, tokenizer_name, bundled)
        self.requires_grad_(False)
        self._before, self._after = pieces_before, pieces_after

    def head_scores(self, cloze: Cloze, references: Sequence[str]) -> list[tuple[float, float]]:
        """How well each reference's last word fills the gap: its log-probability, and the likeliest word's.

        References that open with the same word share a pass, in which the mask follows that word, and those
        of one word share another. A word of several pieces is scored by its first.
        """
        title = self.encode(cloze.title + ".")[: self._before // 4] if cloze.title else []
        left = self.encode(" " + " ".join(f"{cloze.context} {cloze.left}".split()))[
            len(title) - self._before :
        ]
        right = self.encode(f"{cloze.right.rstrip()} {cloze.after}".rstrip())[: self._after]
        openers = [f" {reference.split()[0]}" * (len(reference.split()) > 1) for reference in references]
        kinds, special = sorted(set(openers)), self.tokenizer
        starts = [[special.cls_token_id, *title, *left, *self.encode(kind)] for kind in kinds]
        texts = [
            torch.tensor([*start, special.mask_token_id, *right, special.sep_token_id]) for start in starts
        ]
        ids = pad_sequence(texts, batch_first=True, padding_value=special.pad_token_id).to(self.device)
        places = [len(start) for start in starts]
        # The output layer is nearly a third of the work, and only the masks need it.
        hook = self.network.get_output_embeddings().register_forward_pre_hook(
            lambda _, inputs: inputs[0][range(len(places)), places]
        )
        with hook:
            # Shape: (kinds, vocabulary)
            table = (
                self.network.eval()(ids, attention_mask=ids != special.pad_token_id)[0]
                .float()
                .log_softmax(-1)
            )
        pieces = [(self.encode(" " + reference.split()[-1]) or [0])[0] for reference in references]
        rows = [kinds.index(kind) for kind in openers]
        return list(zip(table[rows, pieces].tolist(), table.amax(-1)[rows].tolist(), strict=True))
