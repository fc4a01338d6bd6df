"""The speed of TRIP and of implicit references. Run it with `make bench`."""

import sys
from dataclasses import replace
from statistics import median
from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from more_itertools import unique_everseen
from workloads import random_roberta, seconds

from cgli_allennlp import Analyzer
from cgli_allennlp.experiments.method_table import pretrained_model
from cgli_allennlp.host.environment import data_folder
from cgli_allennlp.implicit.formats import read_gaps
from cgli_allennlp.implicit.types import Cloze, Gap, words_of
from cgli_allennlp.plugin.devices import default_device
from cgli_allennlp.plugin.toolkit import load_plugins
from cgli_allennlp.trip.formats import read_examples
from cgli_allennlp.trip.model import CgliStory

STORIES, GAPS = data_folder() / "trip/dev.json", data_folder() / "claire/dev_data.tsv"
DEVICE = torch.device("cpu" if default_device() < 0 else default_device())
PARAGRAPH_PIECES, BATCH_GAPS = 100, 16


def rates(title: str, items: int, timings: dict[str, float]) -> None:
    print(f"\n{title}")
    for name, taken in timings.items():
        print(f"  {name:36}{items / taken:8.3f}{next(iter(timings.values())) / taken:8.1f}x")


def stories(analyzer: Analyzer, large: torch.nn.Module) -> None:
    pairs = sorted(
        read_examples(STORIES), key=lambda pair: sum(len(story.entities) for story in pair.stories)
    )
    median_pair = [pairs[len(pairs) // 2]]
    paper, bundled = (
        CgliStory(Vocabulary(), large).to(DEVICE).eval(),
        analyzer.models.predictor("trip")._model,
    )
    bundled(pairs[:1])
    timings = {
        "paper, RoBERTa-large": seconds(lambda: paper(median_pair), 1),
        "bundled": seconds(lambda: bundled(median_pair), 5),
    }
    rates("Stories per second", 2, timings)


def gaps(analyzer: Analyzer) -> None:
    """The gain from a shared context grows with it, so take a median gap, and one after a paragraph."""
    paper = pretrained_model("openai-community/gpt2", default_device())
    clozes = [replace(gap.text, length=2) for gap in read_gaps(GAPS) if gap.pattern == "IMPLICIT REFERENCE"]
    pieces = {cloze: len(paper.language_model.prefix(cloze)) for cloze in clozes}
    bundled = analyzer.models.predictor("implicit")._model
    assert paper.language_model.word_pieces
    for wanted in (median(pieces.values()), PARAGRAPH_PIECES):
        cloze = min(clozes, key=lambda one, wanted=wanted: abs(pieces[one] - wanted))
        one_gap(cloze, paper, bundled)
    batch = [Gap(str(index), cloze) for index, cloze in enumerate(clozes[:BATCH_GAPS])]
    timings = {
        "one at a time": seconds(lambda: [bundled([gap]) for gap in batch], 1),
        "as a batch": seconds(lambda: bundled(batch), 1),
    }
    rates(f"The bundled model's gaps per second, on the first {BATCH_GAPS}", len(batch), timings)


def one_gap(cloze: Cloze, paper: Model, bundled: Model) -> None:
    model, rankings = paper.language_model, []

    def loss(text: str) -> float:
        pieces = [*model.prefix(cloze), *model.reference_path(text), *model.rest_path(cloze.right)]
        ids = torch.tensor([pieces], device=DEVICE)
        return float(model.network(ids, labels=ids).loss)

    def separately() -> None:
        # The model keeps one of "the Pan" and "the pan".
        rankings.append(
            list(unique_everseen(sorted(paper.generator(paper.view(cloze)), key=loss), key=words_of))
        )

    def ranked(model: Any) -> list[Any]:
        return model.rank_all(model.choices([model.view(cloze)], [()]))[0]

    def shared() -> None:
        rankings.append([candidate.text for candidate in ranked(paper)])

    timings = {
        "each candidate's text separately": seconds(separately, 1),
        "the paper's method, shared context": seconds(shared, 1),
        "bundled": seconds(lambda: ranked(bundled), 3),
    }
    after = len(model.rest_path(cloze.right))
    rates(
        f"Gaps per second, with {len(model.prefix(cloze))} word pieces before the gap and {after} after",
        1,
        timings,
    )
    print(f"  the same ranking: {rankings[0] == rankings[1]}")


if __name__ == "__main__":
    if not (STORIES.exists() and GAPS.exists()):
        sys.exit("error: the data is missing. Run `cgli data trip` and `cgli data claire`.")
    load_plugins()
    with torch.no_grad():
        bundled_models, roberta_large = Analyzer(), random_roberta(large=True)
        stories(bundled_models, roberta_large)
        gaps(bundled_models)
