"""The encoder that reads all candidates at once, and the configs that train it."""

import json
import tarfile

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.common.testing import ModelTestCase
from allennlp.predictors import Predictor

from cgli_allennlp.implicit.network.candidate_encoder import CandidateEncoder
from cgli_allennlp.implicit.reader import ClaireReader
from cgli_allennlp.implicit.types import Cloze
from cgli_allennlp.modules.transformer import Transformer
from tests.support import CONFIGS, FIXTURES, TINY, call, predict, read_metrics, train_fixture

CLAIRE = str(FIXTURES / "implicit_references/claire_data.tsv")
CLOZE = Cloze("Pour ", " into a cup.", "Boil the water.")
FOLDER = CONFIGS / "implicit_references"


def overrides(bases, **scorer):
    paths = dict.fromkeys(("train_data_path", "validation_data_path"), CLAIRE)
    return paths | {"model.encoder": {"name": bases["encoder"]}, "model.scorer": scorer}


def test_a_candidate_is_read_in_the_gap_and_apart_from_the_others(tiny_bases):
    scorer = CandidateEncoder(Transformer(tiny_bases["encoder"])).eval()
    torch.nn.init.normal_(scorer.head.weight)
    alone = scorer([(CLOZE, ["the tea"])])[0]
    assert torch.allclose(alone, scorer([(CLOZE, ["a very old shoe", "the tea", "it"])])[1], atol=1e-4)
    moved = Cloze("Pour into ", " a cup.", CLOZE.context)
    for other in (moved, Cloze(CLOZE.left, CLOZE.right, "Fill the pot.")):
        assert not torch.allclose(alone, scorer([(other, ["the tea"])])[0], atol=1e-2)


def test_other_encoders_are_refused():
    with pytest.raises(ConfigurationError, match="Name a DeBERTa-v3"):
        CandidateEncoder(Transformer(TINY, load_weights=False))


def test_deletions_may_be_of_unnamed_things_and_give_their_length():
    def deleted(**settings):
        gaps = ClaireReader(patterns=["none"], deletions=9, **settings).gaps(CLAIRE)
        return [(gap.reference, gap.text.length) for gap in gaps]

    assert deleted(deletion_patterns=["fused head"]) == []
    assert {length for _, length in deleted()} == {None}
    assert deleted(unnamed_share=1, length_share=1)[0] == ("the water", 2) != deleted(length_share=1)[1]


def test_the_claire_config_fine_tunes_the_encoder(tiny_bases, tmp_path):
    settings = overrides(tiny_bases, frozen_layers=1) | {
        "trainer.num_epochs": 12,
        "trainer.optimizer.lr": 3e-3,
    }
    model = train_fixture(
        "implicit_references", tmp_path, settings | {"model.transformer": None}, FOLDER / "claire.jsonnet"
    )
    assert read_metrics(tmp_path)["best_validation_spearman"] > 0.8
    base = Transformer(tiny_bases["encoder"]).network.state_dict()
    changed = [name for name, one in model.encoder.network.state_dict().items() if not one.equal(base[name])]
    assert {name.split(".")[2] for name in changed} == {"1"}


def test_the_bundled_recipe_fits_ratings_and_bundles_small(tiny_bases, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = overrides(tiny_bases) | {"model.transformer": None, "trainer.num_epochs": 2}
    scorer = train_fixture("implicit_references", "runs/scorer", first, FOLDER / "scorer.jsonnet").scorer
    second = overrides(tiny_bases) | {
        "model.transformer": {"name": tiny_bases["transformer"]},
        "train_data_path": {"rated": CLAIRE, "text": CLAIRE},
        "dataset_reader.deletion_patterns": [],
        "trainer.num_epochs": 12,
    }
    model = train_fixture("implicit_references", "run", second, FOLDER / "cpu.jsonnet")
    assert scorer.head.weight.any()
    assert model.scorer.head.weight.equal(scorer.head.weight)

    call("cgli", "bundle", "run/model.tar.gz", "-o", "bundle.tar.gz")
    with tarfile.open("bundle.tar.gz") as bundle:
        kept = {name.split(".")[0] for name in torch.load(bundle.extractfile("weights.th"))}
    assert kept == {"anchor", "reranker", "scorer"}
    output = predict("bundle.tar.gz", CLAIRE, tmp_path, "--use-dataset-reader")
    result = call("cgli", "score", "claire", output, CLAIRE, "--json")
    assert "only IMPLICIT REFERENCE, so 2 of 3 gaps count" in result.stderr
    assert (
        json.loads(result.stdout)["spearman"]
        == read_metrics(tmp_path / "run")["best_validation_spearman"]
        > 0.5
    )
    predictor = Predictor.from_path("bundle.tar.gz")

    def plausibility(*candidates):
        gap = {"context": CLOZE.context, "sentence": CLOZE.sentence, "candidates": list(candidates)}
        found = predictor.predict_json(gap)["candidates"]
        return next(one["plausibility"] for one in found if one["text"] == "the tea")

    assert plausibility("the tea") == pytest.approx(plausibility("a shoe", "the tea", "it"), abs=1e-4)


class TestTheToolkitsOwnCheck(ModelTestCase):
    @pytest.mark.parametrize("name", ["paper", "scorer", "cpu"])
    def test_a_model_trains_saves_and_loads(self, name, tiny_bases):
        data = str(FIXTURES / "implicit_references/dev.jsonl")
        settings = {"train_data_path": data, "validation_data_path": data, "trainer.num_epochs": 1}
        if name == "paper":
            settings["model.generator.count"] = 3
        else:
            # Both heads need a gradient, so the batch has ratings and references.
            reader = {"type": "claire", "deletions": 2}
            settings |= overrides(tiny_bases) | {
                "dataset_reader": reader,
                "validation_dataset_reader": reader,
            }
        if name != "scorer":
            settings["model.transformer"] = {"name": tiny_bases["transformer"]}
        if name == "cpu":
            settings["model.initializer"] = None
        self.ensure_model_can_train_save_and_load(FOLDER / f"{name}.jsonnet", overrides=json.dumps(settings))
