"""Patches that give `allennlp predict` our commands' habits, for our own predictors and errors."""

import errno
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import wraps
from pathlib import Path
from typing import Any

from cgli_allennlp.host.registry import patch
from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError

_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@patch("allennlp.commands")
def plain_errors(module: Any) -> Iterator[None]:
    """A traceback would bury the message."""
    yield
    main = module.main

    @wraps(main)
    def main_with_plain_errors(*args: Any, **kwargs: Any) -> None:
        try:
            main(*args, **kwargs)
        except InputError as error:
            sys.exit(f"error: {error}")
        except OSError as error:
            if error.errno not in _NO_SPACE:
                raise
            sys.exit(f"error: {error}. Free some space, and run the command again.")

    module.main = main_with_plain_errors


@patch("allennlp.commands.predict")
def tolerant_prediction(module: Any) -> Iterator[None]:
    """Read files as people save them, go on after a bad line, and write the output whole."""
    yield

    class PredictManager(module._PredictManager):
        def __init__(
            self, predictor: Any, input_file: str, output_file: str | None, *args: Any, **kwargs: Any
        ) -> None:
            self._is_ours, self._target = hasattr(predictor, "predict_file"), output_file
            super().__init__(predictor, input_file, None if self._is_ours else output_file, *args, **kwargs)

        def run(self) -> None:
            failures = 0
            with ExitStack() as stack:
                if self._is_ours and self._target:
                    if Path(self._target).resolve() == Path(self._input_file).resolve():
                        raise InputError(
                            f"{self._target}: this would replace the input. Choose another --output-file."
                        )
                    self._output_file = stack.enter_context(
                        stack.enter_context(replacing(Path(self._target))).open("w")
                    )
                if self._is_ours and self._dataset_reader is None:
                    failures = self._run_on_lines()
                else:
                    super().run()
            if failures:
                raise InputError(
                    f"{failures} of the inputs failed, and the others are predicted. Mend those above."
                )

        def _run_on_lines(self) -> int:
            path = Path(
                module.cached_path(self._input_file) if "://" in self._input_file else self._input_file
            )
            failures = 0
            for index, (source, output) in enumerate(self._predictor.predict_file(path, self._batch_size)):
                if "error" in output:
                    failures += 1
                    print(f"error: {output['error']}", file=sys.stderr)
                self._maybe_print_to_console_and_file(index, self._predictor.dump_line(output), source)
            return failures

    module._PredictManager = PredictManager
