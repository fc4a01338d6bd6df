"""SQuAD initialisation, span head included."""

import json
import re
import shutil

import pytest
import torch
from allennlp.commands.train import train_model_from_file
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.models import load_archive
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.text.passage import Passage
from tests.support import CONFIGS, FIXTURES, TINY, build_model, train


def test_a_qa_checkpoint_gives_the_same_span_scores_as_in_transformers(tiny_bert):
    model = build_model(overrides={"model.transformer": {"name": tiny_bert}})
    model.encoder.timestep_embedding.weight.data.zero_()
    encoding = model.encoder(Passage(("The water boils.", "Steam rises."), ("water",)))
    inputs = AutoTokenizer.from_pretrained(tiny_bert)(
        "where is water", "The water boils. Steam rises.", return_tensors="pt"
    )
    expected = AutoModelForQuestionAnswering.from_pretrained(tiny_bert)(**inputs)
    kept = [0, *(index for index, part in enumerate(inputs.sequence_ids()) if part == 1)]
    starts, ends = model.span_head(encoding.pieces[0, 0]).T
    assert torch.allclose(starts, expected.start_logits[0, kept], atol=1e-5)
    assert torch.allclose(ends, expected.end_logits[0, kept], atol=1e-5)


def test_the_pretraining_config_hands_its_archive_over(tiny_bert, tmp_path):
    questions = [
        {"id": "1", "question": "where is water?", "answers": [{"text": "kettle", "answer_start": 14}]},
        {"id": "2", "question": "where is ice?", "answers": [], "is_impossible": True},
    ]
    squad = tmp_path / "squad.json"
    squad.write_text(
        json.dumps({"data": [{"paragraphs": [{"context": "Water is in a kettle.", "qas": questions}]}]})
    )
    changes = {"transformer": tiny_bert, "train_data_path": str(squad), "validation_data_path": str(squad)}
    config = tmp_path / "tiny.jsonnet"
    config.write_text(f"(import '{CONFIGS}/squad/transformer_qa.jsonnet') + {json.dumps(changes)}")
    pretrained = train_model_from_file(config, tmp_path / "qa", {"trainer.learning_rate_scheduler": None})

    handed_over = {"model.transformer": {"name": str(tmp_path / "qa/model.tar.gz")}}
    model = build_model(overrides=handed_over)
    assert torch.equal(model.span_head.weight, pretrained._linear_layer.weight)
    source = pretrained._text_field_embedder.token_embedder_tokens.transformer_model.state_dict()
    for name, weight in model.encoder.transformer.network.state_dict().items():
        assert torch.equal(weight, source[name]), name

    trained = train(tmp_path / "cgli", overrides=handed_over | {"trainer.num_epochs": 1})
    (tmp_path / "qa/model.tar.gz").unlink()
    assert torch.equal(
        load_archive(tmp_path / "cgli/model.tar.gz").model.span_head.weight, trained.span_head.weight
    )


# Its commit has not been verified.
UNPINNED = {"deepset/roberta-large-squad2"}


@pytest.mark.parametrize("task", ["propara", "trip", "implicit_references"])
def test_each_config_pins_its_base_models(task):
    models = [
        Params.from_file(path).as_dict(quiet=True)["model"] for path in CONFIGS.glob(f"{task}/**/*.jsonnet")
    ]
    bases = [part for model in models for part in model.values() if isinstance(part, dict) and "name" in part]
    assert len(bases) >= len(models) - 1
    for base in bases:
        assert base["name"] in UNPINNED or re.fullmatch("[0-9a-f]{40}", base["revision"][base["name"]])


def test_another_name_leaves_the_pin_behind():
    config = Params.from_file(
        CONFIGS / "trip/paper.jsonnet",
        {"model.transformer.name": TINY, "model.transformer.load_weights": False},
    )
    assert Transformer.from_params(config["model"]["transformer"]).origin == (TINY, None)


@pytest.mark.parametrize("task", ["propara", "trip"])
def test_a_causal_model_is_no_encoder(task, tiny_bert, tmp_path):
    decoder = shutil.copytree(tiny_bert, tmp_path / "decoder")
    settings = json.loads((decoder / "config.json").read_text())
    (decoder / "config.json").write_text(json.dumps(settings | {"is_decoder": True}))
    for name in (FIXTURES / "tiny_language_model", decoder):
        with pytest.raises(ConfigurationError, match="reads only from left to right"):
            build_model(FIXTURES / task / "experiment.jsonnet", {"model.transformer": {"name": str(name)}})


def test_an_unknown_transformer_names_the_setting():
    with pytest.raises(ConfigurationError, match=r"model\.transformer\.name"):
        build_model(overrides={"model.transformer": {"name": "no/such-model"}})


def test_tokenizer_arguments_reach_the_tokenizer_and_its_archive(tiny_bert, tmp_path):
    arguments = {"do_lower_case": False, "cache_dir": str(tmp_path / "cache")}
    settings = {"model.transformer": {"name": tiny_bert, "tokenizer_kwargs": arguments}}
    train(tmp_path / "run", overrides=settings | {"trainer.num_epochs": 1, "dataset_reader.max_instances": 2})
    plain, cased = (
        Transformer(tiny_bert),
        load_archive(tmp_path / "run/model.tar.gz").model.encoder.transformer,
    )
    assert plain.piece_ids("Water") == plain.piece_ids("water") == cased.piece_ids("water")
    assert cased.piece_ids("Water") != cased.piece_ids("water")
