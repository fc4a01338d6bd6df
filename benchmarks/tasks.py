"""The speed of TRIP, of implicit references and of a whole analysis. Run it with `make bench`."""

import sys
from dataclasses import replace

import torch
from allennlp.data import Vocabulary
from workloads import ROOT, random_roberta, seconds

from cgli_allennlp import Analyzer
from cgli_allennlp.experiments.method_table import pretrained_model
from cgli_allennlp.implicit.formats import read_gaps
from cgli_allennlp.implicit.types import Cloze
from cgli_allennlp.io.data_folder import data_folder
from cgli_allennlp.modules.devices import default_device
from cgli_allennlp.modules.plugins import load_plugins
from cgli_allennlp.propara.model import Cgli
from cgli_allennlp.propara.types import Entity, Paragraph
from cgli_allennlp.text import commands, syntax
from cgli_allennlp.trip.formats import read_examples
from cgli_allennlp.trip.model import CgliStory

STORIES, GAPS = data_folder() / "trip/dev.json", data_folder() / "claire/dev_data.tsv"
DEVICE = torch.device("cpu" if default_device() < 0 else default_device())
LAST_STEPS = "9. Cut the bread into slices.\n10. Store in a paper bag.\n"


def forget_parses() -> None:
    """A warm model has not seen the text before."""
    for cached in (syntax.parse, syntax.noun_phrases, commands.handlings):
        cached.cache_clear()


def rates(title: str, items: int, timings: dict[str, float]) -> None:
    print(f"\n{title}")
    for name, taken in timings.items():
        print(f"  {name:36}{items / taken:8.3f}{next(iter(timings.values())) / taken:8.1f}x")


def stories(analyzer: Analyzer, large: torch.nn.Module) -> None:
    pairs = sorted(
        read_examples(STORIES), key=lambda pair: sum(len(story.entities) for story in pair.stories)
    )
    median_pair = [pairs[len(pairs) // 2]]
    paper, bundled = CgliStory(Vocabulary(), large).to(DEVICE).eval(), analyzer.models.model("trip")
    bundled(pairs[:1])
    timings = {
        "paper, RoBERTa-large": seconds(lambda: paper(median_pair), 1),
        "bundled": seconds(lambda: bundled(median_pair), 5),
    }
    rates("Stories per second", 2, timings)


def gaps(analyzer: Analyzer) -> None:
    clozes = [gap.text for gap in read_gaps(GAPS) if gap.pattern == "IMPLICIT REFERENCE"]
    clozes.sort(key=lambda cloze: len(cloze.context))
    sample = [replace(clozes[len(clozes) * quarter // 4], length=2) for quarter in (1, 3)]
    paper, bundled = (
        pretrained_model("openai-community/gpt2", default_device()),
        analyzer.models.model("implicit"),
    )
    model, rankings = paper.language_model, {}

    def separately(cloze: Cloze) -> list[str]:
        def loss(text: str) -> float:
            pieces = [*model.prefix(cloze), *model.reference_path(text), *model.rest_path(cloze.right)]
            ids = torch.tensor([pieces], device=DEVICE)
            return float(model.network(ids, labels=ids).loss)

        return sorted(paper.generator(paper.view(cloze)), key=loss)

    def shared(cloze: Cloze) -> list[str]:
        return [candidate.text for candidate in paper.rank(paper.view(cloze), [])]

    def timed(method: object) -> float:
        return seconds(lambda: rankings.update({method: list(map(method, sample))}), 1)

    def with_bundled() -> None:
        forget_parses()
        for cloze in sample:
            bundled.rank(bundled.view(cloze), [])

    assert model.word_pieces
    with_bundled()
    timings = {
        "each candidate's text separately": timed(separately),
        "the paper's method, shared context": timed(shared),
        "bundled": seconds(with_bundled, 3),
    }
    rates("Gaps per second", len(sample), timings)
    same = [
        [text.lower() for text in one[:10]] == [text.lower() for text in other[:10]]
        for one, other in zip(*rankings.values(), strict=True)
    ]
    print(
        f"  the same top ten: {all(same)}; context pieces: {[len(model.prefix(cloze)) for cloze in sample]}"
    )


def analysis(analyzer: Analyzer, large: torch.nn.Module) -> None:
    text = (ROOT / "samples/bread.md").read_text() + LAST_STEPS
    result = analyzer.analyze(text)
    paper = Cgli(Vocabulary(), large).to(DEVICE).eval()
    one_entity = [Paragraph("1", result.sentences, (Entity("dough"),))]
    ours = seconds(lambda: (forget_parses(), analyzer.analyze(text)), 3)
    print(f"\nSeconds for {len(result.sentences)} steps")
    print(f"  {'paper, RoBERTa-large, one entity':36}{seconds(lambda: paper(one_entity), 1):8.1f}")
    print(f"  {f'a warm analysis, {len(result.entities)} entities':36}{ours:8.1f}")


if __name__ == "__main__":
    if not (STORIES.exists() and GAPS.exists()):
        sys.exit("error: the data is missing. Run `cgli data trip` and `cgli data claire`.")
    load_plugins()
    with torch.no_grad():
        bundled_models, roberta_large = Analyzer(), random_roberta(large=True)
        stories(bundled_models, roberta_large)
        gaps(bundled_models)
        analysis(bundled_models, roberta_large)
