"""Runs a causal language model on top of the keys and values that it has computed before."""

import inspect
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache


def can_use_cache(body: Any) -> bool:
    """Says whether `run_with_cache` can run this model."""
    return _is_first_gpt(body) or _cache_argument(body) is not None


def run_with_cache(
    body: Any, ids: Tensor, positions: Tensor, mask: Tensor, past: Tensor | None, keep: bool
) -> tuple[Tensor, Tensor | None]:
    """Returns the last layer's output for `ids`, and with `keep` their keys and values.

    `past` and the returned keys and values have the shape (rows, pieces, layers, 2, heads, width).
    `mask` has the shape (rows, 1, ids, past and ids), and is added to the attention scores.
    """
    cache = DynamicCache()
    for layer, (keys, values) in enumerate(() if past is None else past.permute(2, 3, 0, 4, 1, 5)):
        cache.update(keys, values, layer)
    if _is_first_gpt(body):
        states = _run_first_gpt(body, ids, positions, mask, cache)
    else:
        cached = {str(_cache_argument(body)): cache, "use_cache": True}
        states = body(input_ids=ids, position_ids=positions, attention_mask=mask, **cached)[0]
    if not keep:
        return states, None
    new = [one[:, :, -ids.size(1) :] for layer in cache.layers for one in (layer.keys, layer.values)]
    return states, torch.stack(new).unflatten(0, (-1, 2)).permute(2, 4, 0, 1, 3, 5)


def _cache_argument(body: Any) -> str | None:
    """What a model calls its key-value cache, if it has one. The name changed within transformers 5."""
    parameters = inspect.signature(body.forward).parameters
    return next((name for name in ("cache", "past_key_values") if name in parameters), None)


def _is_first_gpt(body: Any) -> bool:
    return bool(body.config.model_type == "openai-gpt")


def _run_first_gpt(body: Any, ids: Tensor, positions: Tensor, mask: Tensor, cache: DynamicCache) -> Tensor:
    """GPT's own `forward` takes no cache and no mask for a tree, so this calls its layers' parts."""
    hidden = body.drop(body.tokens_embed(ids) + body.positions_embed(positions))
    for layer, block in enumerate(body.h):
        attention = block.attn
        queries, keys, values = map(attention.split_heads, attention.c_attn(hidden).chunk(3, -1))
        dropout = attention.attn_dropout.p if body.training else 0.0
        keys, values = cache.update(keys, values, layer)
        attended = torch.nn.functional.scaled_dot_product_attention(queries, keys, values, mask, dropout)
        attended = attention.resid_dropout(attention.c_proj(attention.merge_heads(attended)))
        hidden = block.ln_1(hidden + attended)
        hidden = block.ln_2(hidden + block.mlp(hidden))
    return hidden
