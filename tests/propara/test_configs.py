"""Every config trains, and each ablation turns its part off."""

import json

import pytest
import torch
from allennlp.common import Params
from allennlp.models import load_archive

from cgli_allennlp.propara.network.decoding import decode_grids
from cgli_allennlp.propara.types import Entity, Paragraph
from cgli_allennlp.text.passage import Passage
from tests.support import CONFIGS, TINY_LAYERS, build_model, train

PAPER = CONFIGS / "propara/paper.jsonnet"
PASSAGE = Passage(("Water is in a jug.", "The water freezes.", "Ice melts."), ("water", "ice"))


def ablation(name):
    return CONFIGS / f"propara/ablations/{name}.jsonnet"


def states(config, passage=PASSAGE):
    return build_model(config).encoder(passage).states


FROM_A_BASE = sorted(path for path in CONFIGS.glob("propara/**/*.jsonnet") if path.stem != "fine_tune")


@pytest.mark.parametrize("config", FROM_A_BASE, ids=lambda path: path.stem)
def test_config_trains_and_its_archive_loads(config, tmp_path):
    quick = {"trainer.num_epochs": 1, "dataset_reader.max_instances": 6}
    train(tmp_path, config, quick | (TINY_LAYERS if config.stem == "cpu" else {}))
    assert 0 < json.loads((tmp_path / "metrics.json").read_text())["best_validation_loss"] < 100
    crf = load_archive(tmp_path / "model.tar.gz").model.crf
    assert bool(crf and crf.has_prior) == (config.stem not in ("no_go", "no_prior"))


def test_paper_settings():
    config = Params.from_file(PAPER).as_flat_dict()
    expected = {
        "model.transformer.name": "deepset/roberta-large-squad2",
        "trainer.num_epochs": 20,
        "trainer.optimizer.lr": pytest.approx(1e-5),
        "trainer.num_gradient_accumulation_steps": 2,
        "trainer.validation_metric": "+f1",
        "data_loader.batch_size": 1,
        "dataset_reader.entities_per_instance": 1,
    }
    assert {key: config[key] for key in expected} == expected


@pytest.mark.parametrize("has_gpu", [False, True])
def test_configs_follow_the_hardware_and_the_data_folder(has_gpu, monkeypatch):
    monkeypatch.setattr("cgli_allennlp.host.features.integration.usable_device", lambda: 0 if has_gpu else -1)
    monkeypatch.delenv("CGLI_DEVICE", raising=False)
    monkeypatch.delenv("CGLI_DATA", raising=False)
    config = Params.from_file(PAPER)
    assert config["trainer"]["cuda_device"] == (0 if has_gpu else -1)
    assert config["train_data_path"] == "data/propara/grids.v1.train.tsv"
    monkeypatch.setenv("CGLI_DATA", "/elsewhere")
    assert Params.from_file(PAPER)["train_data_path"].startswith("/elsewhere/propara/")


def test_no_go_chooses_each_action_alone():
    def confidence_of_first_step(config, later_emissions):
        model = build_model(config)
        (reading,) = model.read([PASSAGE])
        for emissions in reading.emissions:
            emissions.data[0] = torch.tensor([0, 0, 9.0, 0, 0, 0])
            emissions.data[1:] = later_emissions
        paragraph = Paragraph("1", PASSAGE.sentences, tuple(map(Entity, PASSAGE.entities)))
        return decode_grids([paragraph], [reading], model.crf, None)[0].entities[0].confidence[0]

    for config, depends_on_later_steps in ((PAPER, True), (ablation("no_go"), False)):
        first, second = (confidence_of_first_step(config, 9 * row) for row in torch.eye(6)[[1, 4]])
        assert (first != second) == depends_on_later_steps


def test_no_gc_cannot_see_later_sentences():
    other_ending = Passage((*PASSAGE.sentences[:2], "A much longer ending follows."), PASSAGE.entities)
    for config, same in ((PAPER, [False] * 4), (ablation("no_gc"), [True, True, True, False])):
        pairs = zip(states(config).unbind(1), states(config, other_ending).unbind(1), strict=True)
        assert [torch.allclose(*pair, atol=1e-5) for pair in pairs] == same
    answers = build_model(ablation("no_gc")).read([PASSAGE])[0].answers[0]
    assert all(
        not answer.span or answer.span.sentence < state for state in range(4) for answer in answers[state]
    )


def test_no_t_cannot_tell_steps_apart():
    for config, same in ((PAPER, False), (ablation("no_t"), True)):
        encoded = states(config)
        assert torch.allclose(encoded[:, 0], encoded[:, 2], atol=1e-6) == same


def test_no_e_cannot_tell_entities_apart():
    for config, same in ((PAPER, False), (ablation("no_e"), True)):
        assert torch.equal(*states(config)) == same


def test_no_prior_allows_every_transition(tmp_path):
    created_twice, mask = torch.tensor([[1, 1]]), torch.ones(1, 2, dtype=torch.bool)
    for config, possible in ((PAPER, False), (ablation("no_prior"), True)):
        model = train(
            tmp_path / config.stem, config, {"trainer.num_epochs": 1, "dataset_reader.max_instances": 6}
        )
        assert model.crf.is_possible(created_twice, mask).item() == possible


def test_no_squad_has_a_plain_encoder_and_a_new_span_head(tiny_bert):
    assert (
        Params.from_file(ablation("no_squad"))["model"]["transformer"]["name"] == "FacebookAI/roberta-large"
    )
    for config, inherited in ((PAPER, True), (ablation("no_squad"), False)):
        model = build_model(config, {"model.transformer": {"name": tiny_bert}})
        assert (
            torch.equal(model.span_head.weight, model.encoder.transformer.span_head.output.weight)
            == inherited
        )
