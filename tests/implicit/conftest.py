import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, DebertaV2Config, DebertaV2Model

from tests.support import FIXTURES, TINY


@pytest.fixture(scope="session")
def tiny_bases(tmp_path_factory):
    """Folders with a random GPT-2 and a random DeBERTa-v3, whose weights a bundle can leave out."""
    torch.manual_seed(0)
    source = FIXTURES / "tiny_language_model"
    deberta = DebertaV2Config(
        vocab_size=512,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        relative_attention=True,
        position_biased_input=False,
        position_buckets=256,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        norm_rel_ebd="layer_norm",
        # Large enough that the context and the positions change a piece's state.
        initializer_range=0.2,
    )
    parts = {
        "transformer": (AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(source)), source),
        "encoder": (DebertaV2Model(deberta), TINY),
    }
    folders = {key: str(tmp_path_factory.mktemp(key)) for key in parts}
    for key, (network, tokenizer) in parts.items():
        network.save_pretrained(folders[key])
        AutoTokenizer.from_pretrained(tokenizer).save_pretrained(folders[key])
    return folders
