"""Writes the manual's pages and tables that come from the code and the models' cards: `make docs`."""

import inspect
import re
import sys
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from enum import EnumType
from pathlib import Path
from typing import Any, get_type_hints

import typer.main
from allennlp.common import Registrable

from cgli_allennlp.checks.config import ConfigFile
from cgli_allennlp.checks.rule import registered_rules
from cgli_allennlp.cli.app import app
from cgli_allennlp.flow.network.thresholds import Thresholds
from cgli_allennlp.host.loader import all_patches
from cgli_allennlp.host.scope import is_defined_here
from cgli_allennlp.implicit.network.candidate_encoder import CandidateEncoder
from cgli_allennlp.implicit.network.language_model import LanguageModel
from cgli_allennlp.implicit.network.masked_model import MaskedModel
from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.plugin.predictor import RecordPredictor
from cgli_allennlp.plugin.toolkit import load_plugins
from cgli_allennlp.plugin.transformer_model import TransformerModel
from cgli_allennlp.pretrained import model_path
from cgli_allennlp.tasks import TASKS
from cgli_allennlp.text.spelling import upper_first

ROOT = Path(__file__).resolve().parent.parent
# The toolkit passes these itself, and a config cannot.
NOT_KEYS = {"self", "vocab", "serialization_dir", "frozen", "model", "dataset_reader"}
GIVEN = "model gives"


def table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(
        f"| {' | '.join(' '.join(cell.split()).replace('|', r'&#124;') for cell in line)} |" for line in lines
    )


def phrase(sentence: str) -> str:
    return sentence.strip().removesuffix(".")


def rules() -> Iterator[str]:
    found = sorted(registered_rules(), key=lambda rule: rule.name)
    rows = (
        (
            f"[`{rule.name}`](#{rule.name})",
            rule.severity.value + ", off by default" * (not rule.is_default),
            phrase(rule.description),
        )
        for rule in found
    )
    yield table(("Rule", "Severity, at most", "Reports"), rows)
    for rule in found:
        yield f"## {rule.name}\n\n{inspect.getdoc(rule).partition(chr(10) * 2)[2]}"


def commands() -> Iterator[str]:
    described: dict[tuple[str, str], str] = {}
    for name, command in typer.main.get_command(app).commands.items():
        shown = [one for one in command.params if not getattr(one, "hidden", False)]
        arguments = [one for one in shown if one.param_type_name == "argument"]
        usage = " ".join(["cgli", name, *map(_usage, arguments)])
        rows, repeated = [], []
        for one in shown:
            label = _usage(one) if one in arguments else ", ".join((*one.opts, *one.secondary_opts))
            kind = get_type_hints(command.callback).get(one.name)
            choices = ", ".join(f"`{choice.value}`" for choice in kind) if isinstance(kind, EnumType) else ""
            default = getattr(one.default, "value", one.default)
            notes = (
                phrase(one.help or ""),
                choices,
                f"default `{default}`" if default and default not in (True, "{}") else "",
            )
            meaning = "; ".join(filter(None, notes))
            if one not in arguments and described.setdefault((label, meaning), name) != name:
                repeated.append(f"[`{one.opts[0]}`](#cgli-{described[label, meaning]})")
            elif meaning or one not in arguments:
                rows.append((f"`{label}`", meaning))
        yield (
            f"## cgli {name}\n\n`{usage}`\n\n{' '.join(command.help.split())}"
            + f" It also takes {', '.join(repeated)}." * bool(repeated)
        )
        if rows:
            yield table(("Argument or option", "Meaning"), rows)


def _usage(argument: Any) -> str:
    name = (argument.metavar or argument.name.upper()).strip("[].") + "..." * (argument.nargs == -1)
    return name if argument.required else f"[{name}]"


def linter_keys() -> Iterator[str]:
    fields = ConfigFile.model_fields.items()
    yield table(
        ("Key", "Meaning"), ((f"`{one.alias or name}`", phrase(one.description)) for name, one in fields)
    )


def components() -> Iterator[str]:
    load_plugins()
    shared = {
        "Every model": TransformerModel,
        "The transformer": Transformer,
        "The language model": LanguageModel,
        "The masked language model": MaskedModel,
        "The scorer": CandidateEncoder,
        "Every predictor": RecordPredictor,
        "Flow thresholds": Thresholds,
    }
    registered = {
        f"{re.sub(r'(?<=[a-z])(?=[A-Z])', ' ', base.__name__).capitalize()} `{name}`": component
        for base, names in Registrable._registry.items()
        for name, (component, _) in names.items()
        if is_defined_here(component) and not issubclass(component, RecordPredictor)
    }
    for title, component in (*shared.items(), *sorted(registered.items())):
        summary, rows = inspect.getdoc(component).partition("\n\n")[0], []
        text = f"{inspect.getdoc(component)}\n{inspect.cleandoc(component.__init__.__doc__ or '')}"
        parameters = inspect.signature(component.__init__).parameters
        for names, meaning in re.findall(r"^(\w+(?:, \w+)*) : (.*(?:\n  +.*)*)", text, re.MULTILINE):
            keys = [name for name in names.split(", ") if name not in NOT_KEYS]
            if keys and GIVEN not in meaning:
                defaults = (_default(parameters[key].default) if key in parameters else "" for key in keys)
                rows.append(
                    (
                        ", ".join(f"`{key}`" for key in keys),
                        next(defaults) * (len(keys) == 1),
                        phrase(meaning),
                    )
                )
        yield f"## {title}\n\n{' '.join(summary.split())}"
        if rows:
            yield table(("Key", "Default", "Meaning"), rows)


def _default(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_default, value))
    if isinstance(value, bool):
        return str(value).lower()
    return f"`{value}`" if isinstance(value, str) else str(value) if isinstance(value, int | float) else ""


def patches() -> Iterator[str]:
    groups = {
        "Restoring what newer libraries broke": "",
        "Mending a fault of the toolkit": "Fault",
        "Acting only on this package's models": "Ours",
    }
    for title, label in groups.items():
        own = (one for one in all_patches() if one.summary.partition(": ")[0] * one.is_feature == label)
        rows = ((f"`{one.name}`", upper_first(phrase(one.summary.removeprefix(f"{label}: ")))) for one in own)
        yield f"## {title}\n\n{table(('Patch', 'Fault' if label == 'Fault' else 'Effect'), rows)}"


def _cards() -> dict[str, dict[str, Any]]:
    paths = {task: model_path(task).with_name("scores.toml") for task in TASKS}
    return {task: tomllib.loads(path.read_text()) for task, path in paths.items() if path.exists()}


def scores(task: str) -> Iterator[str]:
    for rows in _cards()[task]["tables"]:
        metrics = list(dict.fromkeys(metric for row in rows.values() for metric in row))
        cells = ([name, *(str(row.get(metric, "")) for metric in metrics)] for name, row in rows.items())
        yield table(("", *(f"`{metric}`" for metric in metrics)), cells)


def headlines() -> Iterator[str]:
    rows = []
    for task, card in _cards().items():
        measured = {
            (name, metric): value
            for rows in card["tables"]
            for name, row in rows.items()
            for metric, value in row.items()
        }
        for one in card["headlines"]:
            link = f"[`{task}`]({model_path(task).relative_to(ROOT).with_name('README.md')})"
            rows.append(
                (link, one["says"], str(measured[one["row"], one["metric"]]), str(one.get("published", "")))
            )
    yield table(("Model", "Measure", "Ours", "Published"), rows)


def renewed(page: str) -> str:
    """Fills each pair of markers, such as `<!-- made: scores trip -->` and `<!-- end -->`."""
    makers = {
        one.__name__: one for one in (rules, commands, linter_keys, components, patches, scores, headlines)
    }

    def filled(marker: re.Match[str]) -> str:
        maker, *arguments = marker[2].split()
        return "\n\n".join((marker[1], *makers[maker](*arguments), "<!-- end -->"))

    return re.sub(r"(<!-- made: (.+?) -->).*?<!-- end -->", filled, page, flags=re.DOTALL)


def pages() -> list[Path]:
    return [
        *ROOT.glob("*.md"),
        *ROOT.glob("docs/*.md"),
        *ROOT.glob("cgli_allennlp/pretrained/*/README.md"),
        ROOT / "fixtures/README.md",
    ]


if __name__ == "__main__":
    for path in pages():
        if (text := renewed(path.read_text())) != path.read_text():
            print(path.relative_to(ROOT))
            if "--list-stale" not in sys.argv:
                path.write_text(text)
