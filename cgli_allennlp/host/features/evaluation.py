"""Patches for `allennlp evaluate`."""

import json
import re
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from functools import wraps
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from cgli_allennlp.host.features.prediction import guard_files
from cgli_allennlp.host.registry import patch
from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.selection import split_selection


@patch("allennlp.commands.evaluate")
def guarded_evaluation(module: Any) -> Iterator[None]:
    """Fault: an output of `evaluate` can replace its data, its model or another output."""
    yield
    evaluate = module.evaluate_from_args

    @wraps(evaluate)
    def guarded_evaluate(args: Namespace) -> Any:
        sources = _paths_in(args.input_file)
        with suppress(json.JSONDecodeError):
            sources = [one for one in json.loads(f"[{args.input_file}]") if isinstance(one, str)]
        outputs = []
        for names, kind, suffix in (
            (args.output_file, "METRICS", ".outputs"),
            (args.predictions_output_file, "PREDS", ".preds"),
        ):
            if names and args.auto_names in (kind, "ALL"):
                outputs += [str(one.parent / (one.stem + suffix)) for one in map(Path, sources)]
            elif names:
                outputs += names.split(",")
        guard_files(outputs, [args.input_file, *sources], args)
        return evaluate(args)

    module.evaluate_from_args = guarded_evaluate


@patch("allennlp.evaluation.evaluator")
def atomic_evaluation(module: Any) -> Iterator[None]:
    """Fault: `evaluate` empties the file of predictions before it starts, so a failure loses the old ones."""
    yield
    evaluate = module.SimpleEvaluator.__call__

    @wraps(evaluate)
    def evaluate_atomically(*args: Any, predictions_output_file: Any = None, **kwargs: Any) -> Any:
        if predictions_output_file is None:
            return evaluate(*args, **kwargs)
        with replacing(Path(predictions_output_file)) as partial:
            return evaluate(*args, predictions_output_file=partial, **kwargs)

    module.SimpleEvaluator.__call__ = evaluate_atomically


@patch("allennlp.commands.evaluate")
def batch_size_over_sampler(module: Any) -> Iterator[None]:
    """Fault: `evaluate --batch-size` fails for a config that has a batch sampler, which it should replace."""
    yield
    loader = module.DataLoader

    def from_params(params: Any, **extras: Any) -> Any:
        if not isinstance(params, str) and params.get("batch_size", None):
            params.pop("batch_sampler", None)
        return loader.from_params(params=params, **extras)

    module.DataLoader = SimpleNamespace(from_params=from_params)


@patch("allennlp.commands.evaluate")
def commas_in_paths(module: Any) -> Iterator[None]:
    """Fault: `evaluate` splits a path at its commas, even one that is there, such as `www.json#dev,cloze`."""
    yield
    evaluate = module.evaluate_from_archive

    @wraps(evaluate)
    def evaluate_whole_paths(archive_file: Any, input_file: str, *args: Any, **kwargs: Any) -> Any:
        if (paths := _paths_in(input_file)) != input_file.split(","):
            input_file = ",".join(map(json.dumps, paths))
        return evaluate(archive_file, input_file, *args, **kwargs)

    module.evaluate_from_archive = evaluate_whole_paths


def _paths_in(argument: str) -> list[str]:
    """Splits at commas, but not inside an existing file's name or its `#selection`."""
    with suppress(OSError):
        if Path(argument).exists():
            return [argument]
    paths: list[str] = []
    for piece in argument.split(","):
        if paths and not _is_file(piece) and _is_file(f"{paths[-1]},{piece}"):
            paths[-1] += f",{piece}"
        else:
            paths.append(piece)
    return paths


def _is_file(path: str) -> bool:
    # JSON, which the argument may also be, can be too long for a file's name.
    with suppress(OSError):
        file, selection = split_selection(path)
        return Path(file).exists() and bool(re.fullmatch(r"[\w,-]*", selection))
    return False
