"""What 20 and 100 labelled recipes buy the ProPara model, which has seen only science and everyday processes.

The grids come from people's labels of recipes (`cgli data flow`). Every model is scored once, after its last
epoch, on the dev recipes, which choose nothing. Usage: fine_tuning.py [--archive FILE] [--seed N] [ROW...]
"""

import argparse
import json
import time
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.util import prepare_environment
from allennlp.models import load_archive

from cgli_allennlp.flow.formats import read_flows
from cgli_allennlp.flow.names import head, supply_name
from cgli_allennlp.flow.tracks import supply_tracks
from cgli_allennlp.host.environment import data_folder
from cgli_allennlp.host.features.fine_tuning import SOURCE_KEY, spelt_out
from cgli_allennlp.plugin.toolkit import load_plugins
from cgli_allennlp.pretrained import model_path
from cgli_allennlp.propara.formats.json_records import to_json
from cgli_allennlp.propara.predictor import ProParaPredictor
from cgli_allennlp.propara.scoring import score_documents
from cgli_allennlp.propara.types import ABSENT, UNKNOWN, Entity, Paragraph

CONFIG = Path(__file__).parent.parent / "training_configs/propara/fine_tune.jsonnet"
# About the size of a ProPara paragraph, which keeps the whole table within a quarter of an hour on a core.
SENTENCES, INGREDIENTS = 8, 3
ROWS = ("bundled-0", "bundled-20", "bundled-100", "base-20", "base-100")


def grids(split):
    """Each recipe's first sentences, and the containers of a few of the ingredients that those handle."""
    paragraphs = []
    for flow in read_flows(f"{data_folder()}/flow#recipes.{split}"):
        handled = [track for track in supply_tracks(flow) if track.steps and track.steps[0] < SENTENCES]
        chosen = Random(flow.id).sample(handled, min(INGREDIENTS, len(handled)))
        rows = {supply_name(track.text): (UNKNOWN, *track.places[:SENTENCES]) for track in chosen}
        if rows:
            entities = tuple(Entity.from_states(*row) for row in rows.items())
            paragraphs.append(Paragraph(flow.id, flow.instructions.sentences[:SENTENCES], entities))
    return paragraphs


def trained(archive, from_base, examples, seed):
    """The shipped config's model. From the base, it has the same layers, twice the rate and a new prior."""
    with TemporaryDirectory() as folder:
        data = Path(folder, "train.jsonl")
        data.write_text("".join(json.dumps(to_json(one)) + "\n" for one in examples))
        overrides = {
            **dict.fromkeys(("random_seed", "numpy_seed", "pytorch_seed"), seed),
            "model.archive_file": str(archive),
            "model.transformer": {"bfloat16": True, "dropout": 0},
            "train_data_path": str(data),
            "validation_data_path": None,
            "trainer.checkpointer": None,
        }
        config = spelt_out(Params.from_file(CONFIG, overrides).as_dict(quiet=True))
        if from_base:
            del config["model"][SOURCE_KEY]
            config["trainer"]["callbacks"] = [{"type": "count_transitions", "smoothing": 0.1}]
            # The rates that the bundled model was trained with.
            config["trainer"]["optimizer"] |= {"lr": 1e-3, "parameter_groups": [[["lora_"], {"lr": 4e-4}]]}
        params = Params(config)
        prepare_environment(params)
        run = TrainModel.from_params(params, serialization_dir=folder, local_rank=0)
        run.run()
        return run.model


def by_heads(paragraph):
    """So that "large bowl" and "bowl" are one place, and wording earns nothing."""

    def place(state):
        return state if state in (ABSENT, UNKNOWN) else head(state)

    entities = (Entity.from_states(one.name, tuple(map(place, one.states))) for one in paragraph.entities)
    return replace(paragraph, entities=tuple(entities))


def right_and_known(predicted, gold):
    rows = zip(predicted.entities, gold.entities, strict=True)
    states = [pair for ours, theirs in rows for pair in zip(ours.states, theirs.states, strict=True)]
    known = [ours == theirs for ours, theirs in states if theirs not in (ABSENT, UNKNOWN)]
    return sum(known), len(known)


def scores(model, dev):
    predictor = ProParaPredictor(model, None)
    bare = [replace(one, entities=tuple(Entity(entity.name) for entity in one.entities)) for one in dev]
    predicted, gold = list(map(by_heads, predictor.track(bare))), list(map(by_heads, dev))
    counts = np.array(list(map(right_and_known, predicted, gold)))
    # A bootstrap over recipes.
    right, known = counts[np.random.default_rng(0).integers(len(dev), size=(2000, len(dev)))].sum(1).T
    low, high = np.percentile(100 * right / known, [2.5, 97.5])
    official = score_documents(predicted, gold)
    return (
        f"{100 * counts[:, 0].sum() / counts[:, 1].sum():6.1f} ({low:4.1f} to {high:4.1f})"
        f"{100 * official['moves_f1']:10.1f}{100 * official['f1']:12.1f}"
    )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("rows", nargs="*", default=ROWS, help=f"Each is a start and a number, as in {ROWS}.")
parser.add_argument("--archive", default=model_path("propara"))
parser.add_argument("--seed", type=int, default=13)
arguments = parser.parse_args()

load_plugins()
train, dev = grids("train"), grids("dev")
Random(arguments.seed).shuffle(train)
places = sum(right_and_known(one, one)[1] for one in dev)
print(f"{len(train)} recipes to train on. {len(dev)} dev recipes, with {places} known places.")
print(f"{'':12}{'Places right (95%)':>21}{'Moves F1':>10}{'Overall F1':>12}{'CPU seconds':>13}", flush=True)
for row in arguments.rows:
    start, count = row.split("-")
    began = time.process_time()
    if int(count):
        model = trained(arguments.archive, start == "base", train[: int(count)], arguments.seed)
    else:
        model = load_archive(arguments.archive).model
    seconds = time.process_time() - began
    print(f"{row:12}{scores(model, dev)}{seconds:13.0f}", flush=True)
