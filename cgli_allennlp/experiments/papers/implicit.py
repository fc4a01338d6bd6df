"""The tables and figures of Anthonio and Roth (2021). Every published figure here is from that paper."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import torch
from more_itertools import chunked
from tqdm import tqdm

from cgli_allennlp.experiments import method_table
from cgli_allennlp.experiments.papers.workshop import Workshop, beside, table
from cgli_allennlp.experiments.runs import Run, digest
from cgli_allennlp.implicit.coreference import SpacyRules
from cgli_allennlp.implicit.formats import read_gaps
from cgli_allennlp.implicit.generators.language_model import LanguageModelGenerator
from cgli_allennlp.implicit.model import ImplicitReferenceModel
from cgli_allennlp.implicit.types import Gap
from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.plugin.devices import default_device

_TASK, _FILE = "implicit_references", "implicit_references/CODI_dataset.tsv"
_SETTINGS = method_table.MethodSettings(use_title=False, joined_words=True)
# The small size scores this many gaps of a split.
_FEW_GAPS = 100
_FARTHEST = 10


def lengths(workshop: Workshop) -> str:
    """The published file has only the references, and not the words that were inserted around them."""
    counts = Counter(len(str(gap.reference).split()) for gap in read_gaps(workshop.data(_FILE)))
    published = {1: 3417, 2: 2507, 3: 90}
    rows = (
        (words, f"{counts[words]} [{published.get(words, 0)}]") for words in sorted({*counts, *published})
    )
    return table(("Words in the reference", "Gaps"), rows)


def distances(workshop: Workshop) -> str:
    gaps, coreference = read_gaps(workshop.data(_FILE)), SpacyRules()
    found = [method_table.distance_to_antecedent(gap, coreference) for gap in tqdm(gaps, "resolving")]
    known = [one for one in found if one is not None]
    shares = {
        f"within {most}": sum(one <= most for one in known) / max(len(known), 1)
        for most in range(_FARTHEST + 1)
    }
    published = {"within 0": 46.3, "within 1": 71.5}
    header = ("Sentences back", f"Share of the {len(known)} of {len(gaps)} references that were resolved")
    shown = table(header, ((name, beside(share, published.get(name))) for name, share in shares.items()))
    return f"{shown}\n\n{workshop.bar_chart('implicit-figure-1', shares)}"


def recall(workshop: Workshop) -> str:
    published = {"dev": (37.1, 67.9, 82.9), "test": (36.4, 71.6, 83.9)}
    rows = []
    for split, figures in published.items():
        row = _method_rows(workshop, split, is_fine_tuned=False)["LM"]
        shares = [row[f"recall_at_{rank}"] for rank in (1, 10, 100)]
        rows.append(
            [
                split,
                *(
                    f"{beside(*pair)}, {round(pair[0] * row['gaps'])} gaps"
                    for pair in zip(shares, figures, strict=True)
                ),
            ]
        )
    return table(("Split", "R@1", "R@10", "R@100"), rows)


def methods(workshop: Workshop) -> str:
    published = {
        ("Upper bound", "dev"): (86.0, None),
        ("MostFrequent", "dev"): (28.8, None),
        ("ClosestRef", "dev"): (16.9, 59.9),
        ("TF-IDF", "dev"): (11.0, 30.8),
        ("LM", "dev"): (37.1, 67.9),
        ("LM + S-perplexity", "dev"): (40.1, 63.8),
        ("LM + P-perplexity", "dev"): (52.7, 76.1),
        ("LM + FT", "dev"): (39.6, 73.4),
        ("LM + FT + S-perplexity", "dev"): (46.2, 67.3),
        ("LM + FT + P-perplexity", "dev"): (56.4, 78.0),
        ("LM + FT + P-perplexity", "test"): (57.4, 80.8),
    }
    rows = []
    for (method, split), figures in published.items():
        row = _method_rows(workshop, split, is_fine_tuned="FT" in method)[method]
        rows.append([method, split, *map(beside, (row["recall_at_1"], row["recall_at_10"]), figures)])
    return table(("Method", "Split", "R@1", "R@10"), rows)


def rankings(workshop: Workshop) -> str:
    found = _top_tens(workshop)
    rows = (
        [gap.text.sentence, gap.reference, *(", ".join(ranked[index]) for ranked in found.values())]
        for index, gap in enumerate(_gaps(workshop, "dev")[:3])
    )
    return table(("Sentence", "Reference", *found), rows)


def repeats(workshop: Workshop) -> str:
    published, rows = {"LM + FT + S-perplexity": 11, "LM + FT + P-perplexity": 20}, []
    for method, ranked in _top_tens(workshop).items():
        is_repeated = [
            text.lower() in gap.text.context.lower()
            for gap, texts in zip(_gaps(workshop, "dev"), ranked, strict=True)
            for text in texts
            if " " in text
        ]
        rows.append([method, beside(sum(is_repeated) / max(len(is_repeated), 1), published.get(method))])
    return table(("Method", "Top-ten candidates of several words that the context has"), rows)


def _gaps(workshop: Workshop, split: str) -> Sequence[Gap]:
    return read_gaps(f"{workshop.data(_FILE)}#{split}")[: _FEW_GAPS if workshop.is_small else None]


def _model(workshop: Workshop, is_fine_tuned: bool) -> ImplicitReferenceModel:
    config = workshop.config(_TASK, "paper")
    if not is_fine_tuned:
        return method_table.pretrained_model(config["model"]["transformer"], default_device())
    run = Run(workshop.folder / _TASK / "paper" / "seed-13", config)
    run.train()
    return method_table.gap_model(run.archive, default_device())


def _method_rows(workshop: Workshop, split: str, is_fine_tuned: bool) -> dict[str, Any]:
    name = "LM + FT" if is_fine_tuned else "LM"

    def scored() -> dict[str, Any]:
        documents, models = (
            method_table.train_and_dev(str(workshop.data(_FILE))),
            {name: _model(workshop, is_fine_tuned)},
        )
        rows = method_table.method_rows(
            _gaps(workshop, split), documents, SpacyRules(), models, {}, _SETTINGS
        )
        return {row["method"]: row for row in rows}

    return _kept(workshop, split, name, scored)


def _top_tens(workshop: Workshop) -> dict[str, list[list[str]]]:
    def ranked() -> dict[str, Any]:
        model = _model(workshop, is_fine_tuned=True)
        found: dict[str, list[Any]] = defaultdict(list)
        for batch in chunked(tqdm(_gaps(workshop, "dev"), "ranking"), 16):
            generator = LanguageModelGenerator(joined_words=True)
            with torch.no_grad():
                by_scope = method_table.reranked(model, [gap.text for gap in batch], generator)
            for suffix, rows in by_scope.items():
                best = (sorted(row, key=lambda one: -(one.score or 0))[:10] for row in rows)
                found[f"LM + FT{suffix}"] += [[one.text for one in row] for row in best]
        return found

    return _kept(workshop, "dev", "top tens", ranked)


def _kept(workshop: Workshop, split: str, name: str, work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Keeps a slow result, for the other tables and for a run that follows a kill."""
    key = digest((name, _gaps(workshop, split), workshop.config(_TASK, "paper")))
    path = workshop.folder / _TASK / f"{split}-{key}.json"
    if not path.exists():
        text = json.dumps(work())
        with replacing(path) as partial:
            partial.write_text(text)
    return dict(json.loads(path.read_text()))
