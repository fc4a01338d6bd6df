"""Scores many continuations of many texts under a causal language model, in padded batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from more_itertools import constrained_batches
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from cgli_allennlp.implicit.network.key_value_cache import run_with_cache
from cgli_allennlp.modules.batching import cpu_precision, length_batches

# The word pieces that follow the prefix.
Path = tuple[int, ...]

# Enough for efficient matrix products, and few enough that attention among them stays cheap.
_PIECES_PER_ROW = 256


@dataclass(eq=False)
class Continuations:
    """Holds what a model has read of one prefix, and of the paths after it."""

    prefix: list[int]
    # Shape: (pieces, hidden). The last layer's output for the prefix, and then for the paths' pieces.
    states: Tensor = field(default_factory=lambda: torch.zeros(0))
    # The keys and values of the same pieces.
    cache: Tensor = field(default_factory=lambda: torch.zeros(0))
    # Where each path's last piece is among those. It is empty until the prefix has been read.
    slots: dict[Path, int] = field(default_factory=dict)


Request = tuple[Continuations, Sequence[Path]]


class _Row(NamedTuple):
    """Some of a request's paths, in which each is preceded by those that it starts with, unless read."""

    request: int
    nodes: list[Path]


class PathReader:
    """Runs a model's `body` and `head` on batches of at most `batch_pieces`. Results stay on its device."""

    def __init__(self, body: Any, head: Any, batch_pieces: int, bfloat16: bool = False) -> None:
        self._body, self._head = body, head
        self._device = self._head.weight.device
        self._batch_pieces, self._bfloat16 = batch_pieces, bfloat16

    def next_log_probabilities(self, requests: Sequence[Request]) -> Iterator[Tensor]:
        """Yields a table of the shape (paths, vocabulary) for each request."""
        states = [
            read.states[[read.slots[path] for path in paths]]
            for read, (_, paths) in zip(self._read(requests, keep=True), requests, strict=True)
        ]
        for group in constrained_batches(states, _PIECES_PER_ROW, strict=False):
            yield from self._head(torch.cat(group)).float().log_softmax(-1).split(list(map(len, group)))

    def log_probabilities(self, requests: Sequence[Request], keep: bool = False) -> Tensor:
        """Returns that of each piece of each path, in the shape (all paths, pieces), padded with zeros.

        With `keep`, later paths that go on from these share their work too.
        """
        read = self._read([(one, [path[:-1] for path in paths]) for one, paths in requests], keep)
        starts = accumulate((len(one.states) for one in read), initial=0)
        steps = [
            [(start + one.slots[path[:end]], piece) for end, piece in enumerate(path)]
            for start, one, (_, paths) in zip(starts, read, requests, strict=False)
            for path in paths
        ]
        return self._scores(read, steps)

    def prefix_log_probabilities(self, texts: Sequence[Continuations]) -> Tensor:
        """Returns that of each whole prefix, given its first piece."""
        read = self._read([(one, []) for one in texts], keep=False)
        starts = accumulate((len(one.states) for one in read), initial=0)
        steps = [list(enumerate(one.prefix[1:], start)) for start, one in zip(starts, read, strict=False)]
        return self._scores(read, steps).sum(1)

    def _scores(self, read: Sequence[Continuations], steps: list[list[tuple[int, int]]]) -> Tensor:
        """A step is the place of a state among all of `read`, and the piece that follows it."""
        table = torch.zeros(len(steps), max(map(len, steps), default=0), device=self._device)
        if not table.numel():
            return table
        places: dict[int, int] = {}
        rows, columns, parents, pieces = self._tensor(
            [
                (row, column, places.setdefault(place, len(places)), piece)
                for row, path in enumerate(steps)
                for column, (place, piece) in enumerate(path)
            ]
        ).T
        states = torch.cat([one.states for one in read])[list(places)]
        totals = torch.cat([self._head(some).float().logsumexp(-1) for some in states.split(_PIECES_PER_ROW)])
        logits = (states[parents] * self._head.weight[pieces]).sum(-1)
        if self._head.bias is not None:
            logits = logits + self._head.bias[pieces]
        return table.index_put((rows, columns), logits - totals[parents])

    def _read(self, requests: Sequence[Request], keep: bool) -> list[Continuations]:
        """Returns each request's continuations with its paths read. Without `keep` they are copies."""
        unread = list(dict.fromkeys(one for one, _ in requests if not one.slots))
        for batch in length_batches([len(one.prefix) for one in unread], self._batch_pieces):
            self._read_prefixes([unread[index] for index in batch])
        read = [
            one if keep else Continuations(one.prefix, one.states, one.cache, dict(one.slots))
            for one, _ in requests
        ]
        rows = [
            _Row(number, nodes)
            for number, (one, paths) in enumerate(requests)
            for nodes in self._unread_nodes(one, paths)
        ]
        lengths = [self._row_length(read[row.request], row.nodes) for row in rows]
        for batch in length_batches(lengths, self._batch_pieces):
            chosen = [rows[index] for index in batch]
            # Without `keep`, each row goes on from what was read before this call.
            sources = [(requests[row.request][0], row.nodes) for row in chosen]
            for row, (states, cache) in zip(chosen, self._read_nodes(sources, keep), strict=True):
                one = read[row.request]
                one.slots.update((node, slot) for slot, node in enumerate(row.nodes, len(one.states)))
                one.states = torch.cat([one.states, states])
                one.cache = one.cache if cache is None else torch.cat([one.cache, cache])
        return read

    def _tensor(self, values: Any) -> Tensor:
        return torch.tensor(values, device=self._device)

    def _padded(self, rows: Sequence[Sequence[int]]) -> Tensor:
        """Padding comes last, so no real piece can see it."""
        longest = max(map(len, rows))
        return self._tensor([[*row, *[0] * (longest - len(row))] for row in rows])

    def _precision(self) -> Any:
        """Only the layers run in it. GPT-2's logits are near -100, where bfloat16 has steps of 0.5."""
        return cpu_precision(self._device, self._bfloat16)

    def _read_prefixes(self, batch: list[Continuations]) -> None:
        raise NotImplementedError

    def _unread_nodes(self, one: Continuations, paths: Sequence[Path]) -> Iterator[list[Path]]:
        raise NotImplementedError

    def _row_length(self, one: Continuations, nodes: list[Path]) -> int:
        raise NotImplementedError

    def _read_nodes(self, rows: Sequence[Request], keep: bool) -> list[tuple[Tensor, Tensor | None]]:
        """Returns the states of each row's nodes, and their keys and values if there are any to keep."""
        raise NotImplementedError


class SeparateTexts(PathReader):
    """Reads the prefix again for each path. This works for a model with no key-value cache too."""

    def _read_prefixes(self, batch: list[Continuations]) -> None:
        for one, states in zip(batch, self._run([one.prefix for one in batch]), strict=True):
            one.states, one.slots = states[: len(one.prefix)], {(): len(one.prefix) - 1}

    def _unread_nodes(self, one: Continuations, paths: Sequence[Path]) -> Iterator[list[Path]]:
        for path in dict.fromkeys(paths):
            if path not in one.slots:
                yield [path[:end] for end in range(1, len(path) + 1)]

    def _row_length(self, one: Continuations, nodes: list[Path]) -> int:
        return len(one.prefix) + len(nodes)

    def _read_nodes(self, rows: Sequence[Request], keep: bool) -> list[tuple[Tensor, Tensor | None]]:
        states = self._run([[*one.prefix, *nodes[-1]] for one, nodes in rows])
        return [
            (row[len(one.prefix) :][: len(nodes)], None)
            for row, (one, nodes) in zip(states, rows, strict=True)
        ]

    def _run(self, texts: Sequence[Sequence[int]]) -> Tensor:
        with self._precision():
            return self._body(input_ids=self._padded(texts))[0].float()


class SharedPrefix(PathReader):
    """Reads each prefix once, and its paths as a tree: a piece attends to the prefix and its own ancestors.

    So paths that start alike share those pieces too.
    """

    def _read_prefixes(self, batch: list[Continuations]) -> None:
        ids = self._padded([one.prefix for one in batch])
        positions = torch.arange(ids.size(1), device=self._device).expand_as(ids)
        states, cache = self._run(ids, positions, positions[:, None] <= positions[:, :, None], None, True)
        for row, one in enumerate(batch):
            length = len(one.prefix)
            one.states, one.cache, one.slots = states[row, :length], cache[row, :length], {(): length - 1}

    def _unread_nodes(self, one: Continuations, paths: Sequence[Path]) -> Iterator[list[Path]]:
        nodes: dict[Path, None] = {}
        for number, path in enumerate(paths, 1):
            nodes |= {path[:end]: None for end in range(1, len(path) + 1) if path[:end] not in one.slots}
            if nodes and (len(nodes) >= _PIECES_PER_ROW or number == len(paths)):
                yield list(nodes)
                nodes = {}

    def _row_length(self, one: Continuations, nodes: list[Path]) -> int:
        return len(nodes)

    def _read_nodes(self, rows: Sequence[Request], keep: bool) -> list[tuple[Tensor, Tensor | None]]:
        past = pad_sequence([one.cache for one, _ in rows], batch_first=True)
        ids = self._padded([[node[-1] for node in nodes] for _, nodes in rows])
        positions = self._padded([[len(one.prefix) + len(node) - 1 for node in nodes] for one, nodes in rows])
        visible = torch.zeros(*ids.shape, past.size(1) + ids.size(1), dtype=torch.bool)
        for row, (one, nodes) in zip(visible, rows, strict=True):
            slots = one.slots | {node: slot for slot, node in enumerate(nodes, past.size(1))}
            cells = [
                (index, slots[node[:end]])
                for index, node in enumerate(nodes)
                for end in range(1, len(node) + 1)
            ]
            row[:, : len(one.prefix)] = True
            row[tuple(torch.tensor(cells).T)] = True
        states, cache = self._run(ids, positions, visible.to(self._device), past, keep)
        return [
            (states[row, : len(nodes)], cache[row, : len(nodes)] if keep else None)
            for row, (_, nodes) in enumerate(rows)
        ]

    def _run(
        self, ids: Tensor, positions: Tensor, visible: Tensor, past: Tensor | None, keep: bool
    ) -> tuple[Tensor, Any]:
        mask = torch.where(visible[:, None], 0.0, float("-inf")).to(self._head.weight.dtype)
        with self._precision():
            states, cache = run_with_cache(self._body, ids, positions, mask, past, keep)
        return states.float(), cache
