"""The runs that the papers' tables share, and how a table or a chart is written."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from cgli_allennlp.experiments.runs import Config, load_config
from cgli_allennlp.experiments.seeds import compare
from cgli_allennlp.host.environment import data_folder
from cgli_allennlp.io.atomic import replacing

_PAPERS_SEEDS = 5
# The overrides that bring each task's configs down to a CPU.
_SMALL = {
    "propara": "propara/ablations/on_a_cpu.json",
    "trip": "trip/on_a_cpu.json",
    "implicit_references": "implicit_references/on_a_cpu.json",
}


@dataclass(frozen=True)
class Workshop:
    configs: Path
    folder: Path
    is_small: bool
    overrides: Mapping[str, Any]

    def data(self, name: str) -> Path:
        return data_folder() / name

    def config(self, task: str, name: str, changes: Mapping[str, Any] | None = None) -> Config:
        small = json.loads((self.configs / _SMALL[task]).read_text()) if self.is_small else {}
        return load_config(
            self.configs / task / f"{name}.jsonnet",
            json.dumps({**small, **(changes or {}), **self.overrides}),
        )

    def rows(
        self, task: str, configs: Mapping[str, Config], test: str
    ) -> dict[tuple[str, str], dict[str, Any]]:
        """Returns the rows of `cgli seeds`, by config and split. A finished run is not trained again."""
        seeds = range(1, 2 if self.is_small else _PAPERS_SEEDS + 1)
        return {
            (row["config"], row["split"]): row
            for row in compare(configs, seeds, self.data(test), self.folder / task)
        }

    def best_predictions(self, task: str, name: str, test: str) -> Path:
        """Returns the test predictions of the run that was best on dev."""
        stem = Path(name).name
        seed = self.rows(task, {stem: self.config(task, name)}, test)[stem, "test"]["best_seed"]
        return self.folder / task / stem / f"seed-{seed}" / "test.jsonl"

    def bar_chart(self, name: str, shares: Mapping[str, float]) -> str:
        """Writes a chart of `shares` from 0 to 1, and returns the Markdown that shows it."""
        bars = (
            f'<g transform="translate(210 {10 + 24 * row})"><text x="-8" y="14" '
            f'text-anchor="end">{escape(label)}</text>'
            f'<rect width="{400 * share:.1f}" height="18" fill="#0b62ad"/>'
            f'<text x="{400 * share + 6:.1f}" y="14">{share:.1%}</text></g>'
            for row, (label, share) in enumerate(shares.items())
        )
        with replacing(self.folder / f"{name}.svg") as partial:
            partial.write_text(
                f'<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{20 + 24 * len(shares)}" '
                f'font-family="sans-serif" font-size="14">{"".join(bars)}</svg>\n'
            )
        return f"![A bar chart of the table above]({name}.svg)"


def table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    cells = (
        (" ".join(str(cell).replace("|", "\\|").replace("<", "&lt;").split()) for cell in line)
        for line in lines
    )
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def beside(ours: float | Mapping[str, Any], published: float | None = None) -> str:
    """Gives our share, or our mean with its interval, and then the published percentage in brackets."""
    mean, interval = (ours["mean"], ours["interval"]) if isinstance(ours, Mapping) else (ours, None)
    spread = "" if interval is None else f" ± {100 * interval:.1f}"
    return f"{100 * mean:.1f}{spread}" + ("" if published is None else f" [{published}]")
