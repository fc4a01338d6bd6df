import json
from random import Random

import pytest
import torch
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.util import prepare_environment
from allennlp.data import Vocabulary

from cgli_allennlp.flow.formats.json_records import from_json
from cgli_allennlp.flow.loader import RereadingDataLoader
from cgli_allennlp.flow.reader import FlowReader
from cgli_allennlp.flow.types import Flow, Instructions
from tests.flow.test_data import LABELS, TRAIN
from tests.support import ARCHIVES, CONFIGS, FIXTURES, build_model, call, predict, read_jsonl, write_jsonl

EXPERIMENT = FIXTURES / "flow/experiment.jsonnet"
ARCHIVE = ARCHIVES / "flow.tar.gz"


def train(folder, **overrides):
    call("allennlp", "train", EXPERIMENT, "-s", folder, "--overrides", json.dumps(overrides))
    return folder / "model.tar.gz"


def test_it_learns_its_training_data(tmp_path):
    settings = {"dataset_reader.varied_share": 0, "validation_data_path": None, "trainer.callbacks": []}
    settings["trainer.optimizer.lr"] = 0.006
    archive = train(tmp_path / "run", **settings, **{"trainer.num_epochs": 25})
    scores = json.loads(
        call("cgli", "score", "flow", predict(archive, TRAIN, tmp_path), TRAIN, "--json").stdout
    )
    assert scores.pop("filler_errors") <= 0.1
    assert min(scores.values()) >= 0.9


def test_it_trains_on_labels_without_mentions_from_a_list_of_files(tmp_path):
    own = str(write_jsonl(tmp_path / "own.jsonl", [LABELS]))
    train(
        tmp_path / "run",
        train_data_path=[own, {"path": str(TRAIN), "share": 0.5}],
        **{"trainer.num_epochs": 6},
    )
    first, last = (json.loads((tmp_path / f"run/metrics_epoch_{n}.json").read_text()) for n in (0, 5))
    assert last["training_loss"] < 0.8 * first["training_loss"]


@pytest.mark.parametrize("batch_size", [1, 2])
def test_the_learning_rate_reaches_zero_only_at_the_end_of_the_data(tmp_path, batch_size):
    config = Params.from_file(CONFIGS / "flow/cpu.jsonnet")["trainer"]
    settings = Params.from_file(EXPERIMENT, {"trainer.num_epochs": 2, "data_loader.batch_size": batch_size})
    settings["trainer"].params["learning_rate_scheduler"] = config["learning_rate_scheduler"].as_dict()
    prepare_environment(settings)
    trainer = TrainModel.from_params(settings, serialization_dir=str(tmp_path), local_rank=0).trainer
    rates = []
    trainer.optimizer.register_step_pre_hook(lambda one, *_: rates.append(one.param_groups[0]["lr"]))
    trainer.train()
    assert len(rates) == 2 * len(read_jsonl(TRAIN)) // batch_size
    assert min(rates[:-1]) > 0
    assert trainer.optimizer.param_groups[0]["lr"] == 0


def test_each_epoch_draws_other_variations():
    loader = RereadingDataLoader(FlowReader(varied_share=1), str(TRAIN), batch_size=4)
    loader.index_with(Vocabulary())
    first, second = ([batch["flow"] for batch in loader] for _ in range(2))
    assert first != second


def test_a_dry_run_reads_the_training_data(tmp_path):
    missing = json.dumps({"train_data_path": "missing.jsonl"})
    error = call(
        "allennlp", "train", EXPERIMENT, "-s", tmp_path / "run", "--dry-run", "-o", missing, status=1
    )
    assert "missing.jsonl: there is no such file" in error.stderr


def test_neither_labels_nor_the_batch_reach_a_prediction(tmp_path):
    labelled = read_jsonl(predict(ARCHIVE, TRAIN, tmp_path, "--use-dataset-reader", "--batch-size", "3"))
    bare = [{key: one[key] for key in ("id", "title", "supplies", "sentences")} for one in read_jsonl(TRAIN)]
    assert read_jsonl(predict(ARCHIVE, write_jsonl(tmp_path / "bare.jsonl", bare), tmp_path)) == labelled
    assert any(one["actions"] for one in labelled)


def test_a_text_gives_its_title_supplies_and_steps(tmp_path):
    text = "# Tea\n\n## Ingredients\n\n- 1 tea bag\n\n## Method\n\n1. Steep the tea. Serve.\n"
    (record,) = read_jsonl(predict(ARCHIVE, write_jsonl(tmp_path / "in.jsonl", [{"text": text}]), tmp_path))
    assert (record["title"], record["sentences"]) == ("Tea", ["Steep the tea.", "Serve."])
    assert [supply["text"] for supply in record["supplies"]] == ["1 tea bag"]


def test_a_bad_input_does_not_stop_the_rest(tmp_path):
    path = write_jsonl(tmp_path / "in.jsonl", [{"id": 1, "sentences": ["Mix."], "supplies": [3]}, LABELS])
    bad, good = read_jsonl(predict(ARCHIVE, path, tmp_path, status=1))
    assert "line 1" in bad["error"]
    assert '"supplies[0]" is 3' in bad["error"]
    assert [supply["text"] for supply in good["supplies"]] == ["2 eggs", "1 cup flour"]


@pytest.mark.parametrize("window", [24, 384])
def test_any_text_gives_a_graph_that_holds_together(window):
    model, random = build_model(EXPERIMENT, {"model.window": window}), Random(window)
    # Untrained, it would find nothing to link.
    torch.nn.init.normal_(model.heads.spans.tags[-1].weight)
    words = [
        "Mix",
        "the",
        "flour",
        "it",
        "2",
        "°",
        "e\u0301",
        "<s>",
        ",",
        "a-",
        "bowl",
        "\u200b",
        "🍋",
        "half of",
    ]
    linked = 0
    for _ in range(15):
        lines = [" ".join(random.choices(words, k=random.randint(1, 12))) for _ in range(8)]
        text = Instructions(tuple(lines[: random.randint(1, 5)]), tuple(lines[5 : random.randint(5, 8)]))
        with torch.no_grad():
            (record,) = model.make_output_human_readable(model([Flow(None, text)]))["prediction"]
        # Reading it back checks every span and index.
        actions, spent = from_json(json.loads(json.dumps(record))).actions, set()
        for action in actions:
            assert spent.isdisjoint(action.takes)
            assert 0 <= action.confidence <= 1
            spent |= set(action.takes) - set(action.divides)
            linked += len(action.takes)
    assert linked > 10


def test_an_archive_with_a_threshold_that_is_gone_still_predicts(tmp_path):
    old = json.dumps({"model.thresholds": {"vague_weight": 0.2}})
    assert read_jsonl(predict(ARCHIVE, TRAIN, tmp_path, "-o", old)) == read_jsonl(
        predict(ARCHIVE, TRAIN, tmp_path)
    )
