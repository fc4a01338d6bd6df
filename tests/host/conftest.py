import json

import pytest


@pytest.fixture(scope="session")
def tagger_config(tmp_path_factory):
    """The path of a config for a small tagger that is made of the toolkit's own parts."""
    folder = tmp_path_factory.mktemp("tagger")
    (folder / "tags.tsv").write_text("cats###N\tsleep###V\ndogs###N\trun###V\n" * 4)
    settings = {
        "dataset_reader": {"type": "sequence_tagging"},
        "train_data_path": str(folder / "tags.tsv"),
        "model": {
            "type": "crf_tagger",
            "text_field_embedder": {"token_embedders": {"tokens": {"embedding_dim": 4}}},
            "encoder": {"type": "lstm", "input_size": 4, "hidden_size": 4},
        },
        "data_loader": {"batch_size": 2},
        "trainer": {"num_epochs": 8, "optimizer": {"type": "adam", "lr": 0.1}, "cuda_device": -1},
    }
    (folder / "config.json").write_text(json.dumps(settings))
    return folder / "config.json"
