"""Scores as tables in the terminal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich import box
from rich.table import Column, Table
from rich.text import Text

from cgli_allennlp.plugin.grader import BASELINE, GOLD, own_part

_EACH_STEP = {"action_accuracy": "Action", "location_accuracy": "Location"}
_SENTENCE_LEVEL = {"cat1": "Cat-1", "cat2": "Cat-2", "cat3": "Cat-3", "macro": "Macro", "micro": "Micro"}


def unanswered(scores: Mapping[str, Any]) -> str:
    """Returns a sentence that names the questions to which the gold has no answers, if there are any."""
    names = [name.removeprefix(GOLD) for name, count in scores.items() if name.startswith(GOLD) and not count]
    return f"The gold has no {', no '.join(names)}, so scores that include those mislead." if names else ""


def propara_tables(scores: Mapping[str, float]) -> Iterator[Table]:
    """Yields tables of the document-level `scores`, of each step's, and of any sentence-level ones."""
    documents = Table(
        "", "Precision", "Recall", "F1", "Gold answers", title="Document level", caption=unanswered(scores)
    )
    questions = (name.removeprefix(GOLD) for name in scores if name.startswith(GOLD))
    rows = {question: f"{question}_" for question in questions} | {"overall": "", "no change": BASELINE}
    for label, prefix in rows.items():
        figures = (f"{scores[prefix + name]:.3f}" for name in ("precision", "recall", "f1"))
        documents.add_row(label, *figures, str(scores.get(GOLD + label, "")))
    yield documents
    yield _beside_no_change("Accuracy at each step", _EACH_STEP, scores)
    if "cat1" in scores:
        yield _beside_no_change("Sentence level", _SENTENCE_LEVEL, scores)


def _beside_no_change(title: str, headings: Mapping[str, str], scores: Mapping[str, float]) -> Table:
    table = Table("", *headings.values(), title=title)
    for label, prefix in (("predictions", ""), ("no change", BASELINE)):
        table.add_row(label, *(f"{scores[prefix + name]:.4f}" for name in headings))
    return table


def flat_table(scores: Mapping[str, float]) -> Table:
    """Returns a table with a row for each of the `scores`."""
    return uncertainty_table(scores, {}, "")


def uncertainty_table(scores: Mapping[str, float], figures: Mapping[str, float], items: str) -> Table:
    """Returns the `scores` with the intervals and comparison among the `figures`. `items` is a caption."""
    figures, note, scores = {**scores, **figures}, unanswered(scores), own_part(scores)

    def number(key: str, style: str = ".4f") -> str:
        return format(figures[key], style) if key in figures else ""

    def interval(key: str, style: str = ".3f") -> str:
        return (
            f"{number(f'{key}_low', style)} to {number(f'{key}_high', style)}"
            if f"{key}_low" in figures
            else ""
        )

    columns = {
        "Metric": list(scores),
        "Value": [f"{value:.4f}" for value in scores.values()],
        "95% interval": list(map(interval, scores)),
        "Baseline": [number(BASELINE + name) for name in scores],
        "Other": [number(f"{name}_other") for name in scores],
        "Lead": [number(f"{name}_difference", "+.4f") for name in scores],
        "Its 95% interval": [interval(f"{name}_difference", "+.3f") for name in scores],
        "p": [number(f"{name}_p") for name in scores],
    }
    shown = {heading: cells for heading, cells in columns.items() if any(cells)}
    test = " p is from a two-sided paired permutation test." if "p" in shown else ""
    table = Table(
        *(Column(heading, min_width=_longest_word(heading, *cells)) for heading, cells in shown.items()),
        caption=f"{items and items + '.'}{test} {note}".strip(),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        padding=0,
    )
    for cells in zip(*shown.values(), strict=True):
        table.add_row(*cells)
    return table


def _longest_word(*texts: str) -> int:
    return max(map(len, " ".join(texts).split()))


def statistics_table(counts: Mapping[str, int], statistics: Mapping[str, Mapping[str, int]]) -> Table:
    """Returns the table of `counts` and `statistics` that `cgli mine` prints."""
    table = Table("", "", "Count", "Share")
    for name in ("revised sentences", "short insertions", "references"):
        table.add_row(name.capitalize(), "", str(counts.get(name, 0)))
    for name, values in statistics.items():
        table.add_section()
        for index, (value, count) in enumerate(sorted(values.items())):
            table.add_row("" if index else name, value, str(count), f"{count / sum(values.values()):.1%}")
    return table


def methods_table(rows: Sequence[Mapping[str, Any]]) -> Table:
    """Returns the table of recalls that `cgli methods` prints, with one of the `rows` for each method."""
    table = Table(
        "Method", "R@1", "R@10", "R@100", caption=f"{rows[0]['gaps']} gaps, with 95% Wilson intervals"
    )
    for row in rows:
        table.add_row(Text(row["method"]), *(_recall(row, k) for k in (1, 10, 100)))
    return table


def _recall(row: Mapping[str, Any], k: int) -> str:
    low, high = row[f"interval_at_{k}"]
    return f"{100 * row[f'recall_at_{k}']:.1f} ({100 * low:.0f}-{100 * high:.0f})"
