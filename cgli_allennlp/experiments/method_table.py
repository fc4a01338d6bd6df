"""Table 4 of Anthonio and Roth (2021), on any file of gaps."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.models import load_archive
from more_itertools import chunked
from scipy.stats import binomtest
from tqdm import tqdm

from cgli_allennlp.implicit.coreference import Coreference
from cgli_allennlp.implicit.formats import read_gaps
from cgli_allennlp.implicit.generators.baselines import ClosestReference, MostFrequent, TfIdf
from cgli_allennlp.implicit.generators.language_model import LanguageModelGenerator
from cgli_allennlp.implicit.model import ImplicitReferenceModel
from cgli_allennlp.implicit.network.language_model import LanguageModel
from cgli_allennlp.implicit.rerankers import Choice
from cgli_allennlp.implicit.rerankers.likelihood import KeepOrder, Perplexity
from cgli_allennlp.implicit.scoring import RANKS, reference_rank
from cgli_allennlp.implicit.types import Cloze, Gap, words_of
from cgli_allennlp.implicit.view import GapView
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.selection import split_selection
from cgli_allennlp.text.gaps import Candidate
from cgli_allennlp.text.spans import Span

logger = logging.getLogger(__name__)

# A method's name, and its candidates for each gap of a batch.
Rankings = tuple[str, list[list[Candidate]]]

_RERANKERS = {"": KeepOrder(), " + S-perplexity": Perplexity("sentence"), " + P-perplexity": Perplexity()}
# Gaps between two steps of the progress bar. Each model divides them by its own budget of word pieces.
_GAPS_AT_ONCE = 16


@dataclass(frozen=True)
class MethodSettings:
    """Says what the baselines and the language models are given. Whole models keep their own settings."""

    use_title: bool = True
    # Whether a language model may propose a word such as "T-shirt".
    joined_words: bool = False
    # Whether MostFrequent and ClosestRef keep to expressions of L words.
    baselines_use_length: bool = False


def train_and_dev(data: str) -> list[str]:
    """Names the parts of a file that the paper's TF-IDF counts."""
    file, _ = split_selection(data)
    splits = {"train", "dev"}.intersection(gap.split for gap in read_gaps(file))
    if not splits:
        raise InputError(f"{file}: no gap is in the train or dev split. Give TF-IDF's corpus as --documents.")
    if len(splits) == 1:
        logger.warning("Of train and dev, %s has only %s, so TF-IDF counts that alone.", file, *splits)
    return [f"{file}#{split}" for split in sorted(splits)]


def gap_model(archive: Path, device: int) -> ImplicitReferenceModel:
    model = load_archive(archive, cuda_device=device).model.eval()
    if not isinstance(model, ImplicitReferenceModel):
        raise InputError(f"{archive}: this is not an implicit_reference_lm archive. Name one of those.")
    return model


def pretrained_model(settings: dict[str, Any], device: int) -> ImplicitReferenceModel:
    """Takes the `settings` that a config has under `model.transformer`."""
    model = ImplicitReferenceModel(Vocabulary(), LanguageModel(**settings)).eval()
    return model.cuda(device) if device >= 0 else model


@torch.no_grad()
def method_rows(
    gaps: Sequence[Gap],
    documents: list[str],
    coreference: Coreference,
    language_models: dict[str, ImplicitReferenceModel],
    whole_models: dict[str, ImplicitReferenceModel],
    settings: MethodSettings,
) -> list[dict[str, Any]]:
    """`language_models` are tried with each of the paper's re-rankers. `whole_models` run as they are."""
    baselines = {
        "MostFrequent": MostFrequent(coreference, settings.baselines_use_length),
        "ClosestRef": ClosestReference(settings.baselines_use_length),
        "TF-IDF": TfIdf(documents),
    }
    ranks: dict[str, list[int]] = defaultdict(list)

    def rankings(clozes: list[Cloze]) -> Iterator[Rankings]:
        seen = [cloze if settings.use_title else replace(cloze, title="") for cloze in clozes]
        for name, generator in baselines.items():
            yield name, KeepOrder().rerank([Choice(view, generator(view)) for view in map(GapView, seen)])
        for name, model in language_models.items():
            rows = reranked(model, seen, LanguageModelGenerator(joined_words=settings.joined_words))
            yield from ((name + suffix, row) for suffix, row in rows.items())
        for name, model in whole_models.items():
            yield name, _ranked(model, clozes)
            yield f"{name}, without L", _ranked(model, [replace(cloze, length=None) for cloze in clozes])

    with tqdm(desc="ranking", total=len(gaps), unit=" gaps") as progress:
        for batch in chunked(sorted(gaps, key=lambda gap: gap.characters), _GAPS_AT_ONCE):
            ranks["Upper bound"] += [
                int(distance_to_antecedent(gap, coreference) is not None) for gap in batch
            ]
            clozes = [
                replace(gap.text, length=gap.text.length or len(str(gap.reference).split())) for gap in batch
            ]
            for name, row in rankings(clozes):
                ranks[name] += map(_rank, row, batch)
            progress.update(len(batch))
    return [_row(name, each) for name, each in ranks.items()]


def reranked(
    model: ImplicitReferenceModel, clozes: list[Cloze], generator: LanguageModelGenerator
) -> dict[str, list[list[Candidate]]]:
    rows: dict[str, dict[int, list[Candidate]]] = defaultdict(dict)
    for batch in model.batches(clozes):
        views = [model.view(clozes[index]) for index in batch]
        choices = list(map(Choice, views, generator.propose(views)))
        for suffix, reranker in _RERANKERS.items():
            rows[suffix].update(zip(batch, reranker.rerank(choices), strict=True))
    return {suffix: [row[index] for index in sorted(row)] for suffix, row in rows.items()}


def _ranked(model: ImplicitReferenceModel, clozes: list[Cloze]) -> list[list[Candidate]]:
    gaps = [Gap(str(index), cloze, top_k=max(RANKS)) for index, cloze in enumerate(clozes)]
    return [list(gap.candidates) for gap in model(gaps)["prediction"]]


def _rank(candidates: list[Candidate], gold: Gap) -> int:
    best_first = {words_of(one.text): one for one in sorted(candidates, key=lambda one: -(one.score or 0))}
    return reference_rank(Gap(gold.id, None, tuple(best_first.values())), gold)


def distance_to_antecedent(gap: Gap, coreference: Coreference) -> int | None:
    """Returns how many sentences back a coreference model links the reference, if it links it at all.

    The paper had a person judge whether the link is right. Here any link counts.
    """
    cloze, reference = gap.text, str(gap.reference)
    context = GapView(cloze).sentences[:-1]
    mention = Span(len(context), len(cloze.left), len(cloze.left + reference))
    antecedents = coreference.antecedents([*context, cloze.filled(reference)], mention)
    return min((len(context) - one.sentence for one in antecedents), default=None)


def _row(name: str, ranks: list[int]) -> dict[str, Any]:
    row: dict[str, Any] = {"method": name, "gaps": len(ranks)}
    for k in RANKS:
        recall = binomtest(sum(0 < rank <= k for rank in ranks), len(ranks))
        row[f"recall_at_{k}"] = round(recall.statistic, 4)
        row[f"interval_at_{k}"] = [round(float(end), 4) for end in recall.proportion_ci(method="wilson")]
    return row
