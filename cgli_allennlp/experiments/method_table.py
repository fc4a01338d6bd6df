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
from tqdm import tqdm

from cgli_allennlp.implicit.baselines import ClosestReference, MostFrequent, TfIdf
from cgli_allennlp.implicit.coreference import Coreference
from cgli_allennlp.implicit.formats import read_gaps
from cgli_allennlp.implicit.generators import LanguageModelGenerator
from cgli_allennlp.implicit.language_model import LanguageModel
from cgli_allennlp.implicit.model import ImplicitReferenceModel
from cgli_allennlp.implicit.rerankers import KeepOrder, Perplexity
from cgli_allennlp.implicit.scoring import RANKS, reference_rank, wilson_interval
from cgli_allennlp.implicit.types import Candidate, Cloze, Gap, words_of
from cgli_allennlp.implicit.view import GapView
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.selection import split_selection
from cgli_allennlp.text.spans import Span

logger = logging.getLogger(__name__)

Ranking = tuple[str, list[Candidate]]

_RERANKERS = {"": KeepOrder(), " + S-perplexity": Perplexity("sentence"), " + P-perplexity": Perplexity()}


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


def pretrained_model(name: str, device: int) -> ImplicitReferenceModel:
    model = ImplicitReferenceModel(Vocabulary(), LanguageModel(name)).eval()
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

    def rankings(cloze: Cloze) -> Iterator[Ranking]:
        seen = cloze if settings.use_title else replace(cloze, title="")
        for name, generator in baselines.items():
            yield name, KeepOrder()(GapView(seen), generator(GapView(seen)), [])
        for name, model in language_models.items():
            view = model.view(seen)
            proposals = LanguageModelGenerator(joined_words=settings.joined_words)(view)
            yield from ((name + suffix, rerank(view, proposals, [])) for suffix, rerank in _RERANKERS.items())
        for name, model in whole_models.items():
            yield name, model.rank(model.view(cloze), [])
            yield f"{name}, without L", model.rank(model.view(replace(cloze, length=None)), [])

    for gap in tqdm(gaps, "ranking", unit=" gaps"):
        ranks["Upper bound"].append(int(_is_resolved(gap, coreference)))
        length = gap.text.length or len(str(gap.reference).split())
        for name, candidates in rankings(replace(gap.text, length=length)):
            best_first = {
                words_of(one.text): one for one in sorted(candidates, key=lambda one: -(one.score or 0))
            }
            ranks[name].append(reference_rank(Gap(gap.id, None, tuple(best_first.values())), gap))
    return [_row(name, each) for name, each in ranks.items()]


def _is_resolved(gap: Gap, coreference: Coreference) -> bool:
    """Whether a coreference model that is shown the reference links it to the context.

    The paper had a person judge whether the link is right. Here any link counts.
    """
    cloze, reference = gap.text, str(gap.reference)
    context = GapView(cloze).sentences[:-1]
    mention = Span(len(context), len(cloze.left), len(cloze.left + reference))
    return bool(coreference.antecedents([*context, cloze.filled(reference)], mention))


def _row(name: str, ranks: list[int]) -> dict[str, Any]:
    row: dict[str, Any] = {"method": name, "gaps": len(ranks)}
    for k in RANKS:
        share = sum(0 < rank <= k for rank in ranks) / len(ranks)
        row[f"recall_at_{k}"] = round(share, 4)
        row[f"interval_at_{k}"] = [round(end, 4) for end in wilson_interval(share, len(ranks))]
    return row
