"""Runs sequences through a network in padded batches, and chooses the precision to run them in."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import torch
from more_itertools import chunked
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

# Padding costs as much as text, so a batch ends before this share of it is padding.
_MOST_PADDING = 0.12

# Takes a padded batch and the mask of its real positions, which is None where nothing is padded.
BatchFunction = Callable[[Tensor, Tensor | None], Tensor]


def length_batches(lengths: Sequence[int], max_pieces: int) -> Iterator[list[int]]:
    """Groups indices, longest first, so that no padded batch exceeds `max_pieces` unless it has one row."""
    batch: list[int] = []
    real = 0
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if batch:
            padded = (len(batch) + 1) * lengths[batch[0]]
            if padded > max_pieces or real + lengths[index] < (1 - _MOST_PADDING) * padded:
                yield batch
                batch, real = [], 0
        batch.append(index)
        real += lengths[index]
    if batch:
        yield batch


def equal_length_batches(lengths: Sequence[int], max_pieces: int) -> Iterator[list[int]]:
    """Groups only the indices of equal lengths, longest first and under the same budget."""
    by_length = defaultdict(list)
    for index, length in enumerate(lengths):
        by_length[length].append(index)
    for length in sorted(by_length, reverse=True):
        yield from chunked(by_length[length], max(max_pieces // length, 1))


def in_batches(
    function: BatchFunction,
    sequences: Sequence[Tensor],
    max_pieces: int,
    device: torch.device,
    padded_lengths: Sequence[int] | None = None,
) -> list[Tensor]:
    """Returns the function's output for each sequence, in the given order and without the padding.

    With `padded_lengths`, each sequence is padded to its own length there, whatever else is in the batch.
    """
    lengths = [len(sequence) for sequence in sequences]
    batches = equal_length_batches if padded_lengths else length_batches
    outputs: dict[int, Tensor] = {}
    for batch in batches(padded_lengths or lengths, max_pieces):
        longest = (padded_lengths or lengths)[batch[0]]
        padded = torch.stack([_padded(sequences[index], longest) for index in batch])
        mask = None
        if padded_lengths or lengths[batch[-1]] < longest:
            mask = torch.arange(longest) < torch.tensor([lengths[index] for index in batch]).unsqueeze(1)
            mask = mask.to(device, non_blocking=True)
        rows = function(padded.to(device, non_blocking=True), mask).unbind()
        outputs |= {index: row[: lengths[index]] for index, row in zip(batch, rows, strict=True)}
    return [outputs[index] for index in range(len(sequences))]


@contextmanager
def cpu_precision(device: torch.device, bfloat16: bool) -> Iterator[None]:
    """Multiplies in bfloat16, if that is asked for and the device is a CPU that has it."""
    # Other CPUs emulate it, which is slower than full precision.
    is_native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    with ExitStack() as contexts:
        if bfloat16 and is_native and device.type == "cpu":
            contexts.enter_context(torch.autocast("cpu", torch.bfloat16))
            if torch.is_grad_enabled():
                # The fused attention's gradient takes up to ten times as long in bfloat16.
                contexts.enter_context(sdpa_kernel(SDPBackend.MATH))
        yield


def _padded(sequence: Tensor, length: int) -> Tensor:
    # Unlike `pad_sequence`, this does not copy the whole batch's gradient once for each row.
    return torch.nn.functional.pad(sequence, (0, 0) * (sequence.dim() - 1) + (0, length - len(sequence)))
