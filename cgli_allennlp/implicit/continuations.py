"""Scores many continuations of one text under a causal language model."""

from collections.abc import Sequence
from typing import Any

import torch
from more_itertools import chunked
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import DynamicCache

from cgli_allennlp.implicit.key_value_cache import cache_argument

# The word pieces that follow the prefix.
Path = tuple[int, ...]

# Enough for efficient matrix products, and few enough that attention among them stays cheap.
_PIECES_PER_PASS = 256
_TEXTS_PER_PASS = 16


class Continuations:
    def __init__(self, network: Any, prefix: Sequence[int]) -> None:
        self.prefix = list(prefix)
        self._body, self._head = network.base_model, network.get_output_embeddings()
        self._device = self._head.weight.device
        # The last layer's output at the end of each path that has been read.
        self._states: dict[Path, Tensor] = {}
        self._prefix_states = self._read_prefix()
        self._states[()] = self._prefix_states[-1]

    def next_log_probabilities(self, paths: Sequence[Path]) -> Tensor:
        """Shape: (paths, vocabulary)."""
        self._read([path for path in paths if path not in self._states], keep=True)
        return self._log_probabilities([self._states[path] for path in paths])

    def log_probabilities(self, paths: Sequence[Path], keep: bool = False) -> list[Tensor]:
        """Of each piece of each path. With `keep`, paths that go on from these share their work too."""
        steps = list(dict.fromkeys(path[: end + 1] for path in paths for end in range(len(path))))
        known = set(self._states)
        self._read([path[:-1] for path in dict.fromkeys(paths) if path[:-1] not in known], keep)
        rows: dict[Path, list[int]] = {}
        for step in steps:
            rows.setdefault(step[:-1], []).append(step[-1])
        scores: dict[Path, Tensor] = {}
        for parents in chunked(rows, _PIECES_PER_PASS):
            table = self._log_probabilities([self._states[parent] for parent in parents])
            cells = [(row, piece) for row, parent in enumerate(parents) for piece in rows[parent]]
            chosen = table[[row for row, _ in cells], [piece for _, piece in cells]]
            scores.update(zip(((*parents[row], piece) for row, piece in cells), chosen.unbind(), strict=True))
        if not keep:
            self._states = {path: state for path, state in self._states.items() if path in known}
        empty = torch.zeros(0, device=self._device)
        return [
            torch.stack([scores[path[: end + 1]] for end in range(len(path))]) if path else empty
            for path in paths
        ]

    def prefix_log_probability(self) -> Tensor:
        table = self._head(self._prefix_states[:-1]).float().log_softmax(-1)
        return table[range(len(table)), self.prefix[1:]].sum()

    def _log_probabilities(self, states: list[Tensor]) -> Tensor:
        return self._head(torch.stack(states)).float().log_softmax(-1)

    def _tensor(self, values: Any) -> Tensor:
        return torch.tensor(values, device=self._device)

    def _read_prefix(self) -> Tensor:
        raise NotImplementedError

    def _read(self, paths: list[Path], keep: bool) -> None:
        """Put these paths, and all that they start with, in `_states`."""
        raise NotImplementedError


class SeparateTexts(Continuations):
    """Reads the prefix again for each path. This works for a model with no key-value cache, such as GPT."""

    def _read_prefix(self) -> Tensor:
        return self._body(input_ids=self._tensor([self.prefix]))[0][0]

    def _read(self, paths: list[Path], keep: bool) -> None:
        for batch in chunked(paths, _TEXTS_PER_PASS):
            # Padding comes last, so no real piece can see it.
            ids = pad_sequence([self._tensor([*self.prefix, *path]) for path in batch], batch_first=True)
            for path, states in zip(batch, self._body(input_ids=ids)[0], strict=True):
                for end, state in enumerate(states[len(self.prefix) :][: len(path)].clone(), 1):
                    self._states[path[:end]] = state


class SharedPrefix(Continuations):
    """Reads the prefix once, and the paths as a tree: each piece attends to the prefix and its own ancestors.

    So the cache is never copied, and paths that start alike share those pieces too.
    """

    def _read_prefix(self) -> Tensor:
        self._cache = DynamicCache()
        self._cached = {str(cache_argument(self._body)): self._cache, "use_cache": True}
        # Where each path's last piece is in the cache.
        self._slots: dict[Path, int] = {}
        return self._body(input_ids=self._tensor([self.prefix]), **self._cached)[0][0]

    def _read(self, paths: list[Path], keep: bool) -> None:
        nodes: dict[Path, None] = {}
        for number, path in enumerate(paths, 1):
            nodes |= {path[:end]: None for end in range(1, len(path) + 1) if path[:end] not in self._slots}
            if nodes and (len(nodes) >= _PIECES_PER_PASS or number == len(paths)):
                self._pass(list(nodes), keep)
                nodes = {}

    def _pass(self, nodes: list[Path], keep: bool) -> None:
        known, start = len(self.prefix) + len(self._slots), len(self.prefix)
        slots = self._slots | {node: known + index for index, node in enumerate(nodes)}
        cells = [
            (row, slots[node[:end]]) for row, node in enumerate(nodes) for end in range(1, len(node) + 1)
        ]
        dtype = self._head.weight.dtype
        # Shape: (nodes, everything in the cache). Added to the attention scores.
        mask = torch.full((len(nodes), known + len(nodes)), float("-inf"), dtype=dtype, device=self._device)
        mask[:, :start] = 0
        mask[[row for row, _ in cells], [slot for _, slot in cells]] = 0
        states = self._body(
            input_ids=self._tensor([[node[-1] for node in nodes]]),
            position_ids=self._tensor([[start + len(node) - 1 for node in nodes]]),
            attention_mask=mask[None, None],
            **self._cached,
        )[0][0]
        self._states.update(zip(nodes, states.unbind(), strict=True))
        if keep:
            self._slots = slots
        else:
            self._cache.crop(-len(nodes))
