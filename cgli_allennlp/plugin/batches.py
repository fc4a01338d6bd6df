"""Keeps one bad input from failing the rest of its batch."""

from collections.abc import Callable
from typing import TypeVar

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.plugin.loading import ModelError

Item = TypeVar("Item")
Output = TypeVar("Output")
Failed = TypeVar("Failed")


def outputs_or_failures(
    batch: list[Item],
    work: Callable[[list[Item]], list[Output]],
    failure: Callable[[Item, InputError], Failed],
) -> list[Output | Failed]:
    """Gives one result for each item. If the batch fails, each item is tried alone."""
    try:
        return list(work(batch))
    except ModelError:
        raise
    except InputError as error:
        if len(batch) == 1:
            return [failure(batch[0], error)]
        return [output for item in batch for output in outputs_or_failures([item], work, failure)]
