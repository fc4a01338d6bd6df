"""Patches that give `allennlp predict` our commands' habits."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from itertools import chain
from pathlib import Path
from typing import Any

from cgli_allennlp.host.registry import patch
from cgli_allennlp.host.scope import is_ours
from cgli_allennlp.io.atomic import is_replaced, replacing
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.overwriting import data_files, guard_outputs, model_files
from cgli_allennlp.io.suffixes import JSON_LINES, check_suffix
from cgli_allennlp.io.terminal import tell

_FILE_BATCH_SIZE = 32
_JSON_WRITERS = ("allennlp.", "cgli_allennlp.")


@patch("allennlp.commands.predict")
def tolerant_prediction(module: Any) -> Iterator[None]:
    """Ours: `predict` reads files as people save them, in batches, and goes on after a bad line."""
    yield

    class PredictManager(module._PredictManager):
        _batch_size: int | None

        def __init__(
            self, predictor: Any, input_file: str, output_file: str | None, *args: Any, **kwargs: Any
        ) -> None:
            self._is_ours, self._target = is_ours(predictor), output_file
            super().__init__(predictor, input_file, None if self._is_ours else output_file, *args, **kwargs)
            if self._batch_size is None:
                # Whoever writes to a pipe may be waiting for each answer.
                self._batch_size = _FILE_BATCH_SIZE if self._is_ours and Path(input_file).is_file() else 1

        def run(self) -> None:
            if not self._is_ours:
                super().run()
                return
            # A subclass of our predictor may write another format.
            if self._target and self._predictor.dump_line.__module__.startswith(_JSON_WRITERS):
                with _refusing():
                    check_suffix(Path(self._target), JSON_LINES)
            failures = successes = 0
            with ExitStack() as stack:
                if self._target:
                    partial = stack.enter_context(replacing(Path(self._target)))
                    self._output_file = stack.enter_context(partial.open("w"))
                for index, (source, output) in enumerate(self._outputs()):
                    if "error" in output:
                        failures += 1
                        tell(f"error: {output['error']}")
                    else:
                        successes += 1
                    self._maybe_print_to_console_and_file(index, self._predictor.dump_line(output), source)
                if failures and not successes and self._target and is_replaced(Path(self._target)):
                    raise InputError(f"no input could be predicted, so {self._target} is left as it was.")
            if failures:
                raise InputError(
                    f"{failures} of the inputs failed, and the others are predicted. Mend those above."
                )

        def _outputs(self) -> Any:
            source = self._input_file
            if self._dataset_reader is not None:
                return self._predictor.predict_read(self._get_instance_data(), Path(source), self._batch_size)
            path = Path(module.cached_path(source) if "://" in source else source)
            return self._predictor.predict_file(path, self._batch_size)

    add_subparser = module.Predict.add_subparser

    def add_subparser_with_open_batch_size(self: Any, parser: Any) -> Any:
        subparser = add_subparser(self, parser)
        subparser.set_defaults(batch_size=None)
        return subparser

    module._PredictManager = PredictManager
    module.Predict.add_subparser = add_subparser_with_open_batch_size


@patch("allennlp.commands.predict")
def guarded_prediction(module: Any) -> Iterator[None]:
    """Fault: the output of `predict` can replace its input or its model."""
    yield
    predict = module._predict

    @wraps(predict)
    def guarded_predict(args: Namespace) -> None:
        guard_files([args.output_file] if args.output_file else [], [args.input_file], args)
        predict(args)

    module._predict = guarded_predict


def guard_files(outputs: list[str], sources: list[str], args: Namespace) -> None:
    models = filter(None, (args.archive_file, args.weights_file))
    inputs = chain(*map(data_files, map(Path, sources)), *map(model_files, map(Path, models)))
    with _refusing():
        guard_outputs(map(Path, outputs), inputs)


@contextmanager
def _refusing() -> Iterator[None]:
    """Exits 2, as for any other bad argument. Exit 1 would say that some inputs were predicted."""
    try:
        yield
    except InputError as error:
        tell(f"error: {error}")
        sys.exit(2)
