"""The patch that gives `allennlp predict` our commands' habits, for our own predictors."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from cgli_allennlp.host.registry import patch
from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError

_FILE_BATCH_SIZE = 32


@patch("allennlp.commands.predict")
def tolerant_prediction(module: Any) -> Iterator[None]:
    """Reads files as people save them, goes on after a bad line, and writes the output atomically."""
    yield

    class PredictManager(module._PredictManager):
        _batch_size: int | None

        def __init__(
            self, predictor: Any, input_file: str, output_file: str | None, *args: Any, **kwargs: Any
        ) -> None:
            self._is_ours, self._target = hasattr(predictor, "predict_file"), output_file
            super().__init__(predictor, input_file, None if self._is_ours else output_file, *args, **kwargs)
            if self._batch_size is None:
                # Whoever writes to a pipe may be waiting for each answer.
                self._batch_size = _FILE_BATCH_SIZE if self._is_ours and Path(input_file).is_file() else 1

        def run(self) -> None:
            if not self._is_ours:
                super().run()
                return
            if self._target and Path(self._target).resolve() == Path(self._input_file).resolve():
                raise InputError(
                    f"{self._target}: this would replace the input. Choose another --output-file."
                )
            failures = 0
            with ExitStack() as stack:
                if self._target:
                    partial = stack.enter_context(replacing(Path(self._target)))
                    self._output_file = stack.enter_context(partial.open("w"))
                for index, (source, output) in enumerate(self._outputs()):
                    if "error" in output:
                        failures += 1
                        print(f"error: {output['error']}", file=sys.stderr)
                    self._maybe_print_to_console_and_file(index, self._predictor.dump_line(output), source)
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
