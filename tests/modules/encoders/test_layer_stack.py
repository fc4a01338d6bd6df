import pytest
import torch
from transformers import DebertaV2Config

from cgli_allennlp.modules.encoders.layer_stack import LayerStack
from cgli_allennlp.modules.transformer import Transformer
from tests.support import TINY


@pytest.mark.parametrize("length", [3, 40])
def test_deberta_in_parts_equals_the_whole_network(length, tmp_path):
    relative = {
        "relative_attention": True,
        "position_buckets": 16,
        "pos_att_type": ["p2c", "c2p"],
        "share_att_key": True,
    }
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    DebertaV2Config(
        vocab_size=512, initializer_range=0.5, norm_rel_ebd="layer_norm", **relative, **sizes
    ).save_pretrained(tmp_path)
    transformer = Transformer(str(tmp_path), load_weights=False, tokenizer_name=TINY).eval()
    stack, pair = LayerStack(transformer, None, 1), transformer.pair(range(5, 5 + length), [])
    in_parts = stack.run(stack.frozen_output(pair, remember=False), 1, 2)
    assert torch.allclose(in_parts, transformer.network(torch.tensor([pair.ids]))[0], atol=1e-4)
