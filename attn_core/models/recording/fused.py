"""`scaled_dot_product_attention`, which keeps its weights to itself. They are computed again."""

import math
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional as F

from ...attention import scaled_scores
from .attending import BLOCKED, Attending, Heads, Listener, added_mask, four_axes


def replaced_output(
    listen: Listener,
    heads: Heads,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor | None:
    """After `heads`, the arguments are that function's. None if the listener changes nothing."""
    if enable_gqa:
        key, value = (
            each.repeat_interleave(query.shape[-3] // each.shape[-3], -3) for each in (key, value)
        )
    leading = torch.broadcast_shapes(query.shape[:-2], key.shape[:-2])
    whole = (*leading, query.shape[-2], key.shape[-2])
    shape, precise = four_axes(whole, heads), torch.promote_types(query.dtype, torch.float32)

    def ours(cells: Tensor) -> Tensor:
        fits = len(whole) == 4 or cells.ndim <= 2
        return cells[(None,) * (4 - cells.ndim)] if fits else cells.expand(whole).reshape(shape)

    seen, bias = query.new_ones(whole[-2:], dtype=torch.bool), None
    seen = ours(seen.tril() if is_causal else seen)
    if corner := getattr(attn_mask, "variant", None):  # torch's CausalBias, which holds no cells
        queries, keys = whole[-2:]
        seen = seen.tril((keys - queries) * (corner.name == "LOWER_RIGHT"))
    elif attn_mask is not None and attn_mask.dtype == torch.bool:
        seen = seen & ours(attn_mask)
    elif attn_mask is not None:
        bias = ours(attn_mask).to(precise)
        seen = seen & (bias > BLOCKED)

    def products() -> Tensor:
        with torch.autocast(query.device.type, enabled=False):
            return scaled_scores(query.to(precise), key.to(precise), scale).reshape(shape)

    @cache
    @torch.no_grad()
    def weights() -> Tensor:
        scores = products() if bias is None else products() + bias
        barred = ~seen if bias is None else ~seen & ((bias > BLOCKED) | bias.isneginf())
        if not barred.any():
            return scores.softmax(dim=-1)
        found = scores.masked_fill_(barred, -math.inf).softmax(dim=-1)
        return found.masked_fill_(barred, 0.0)  # torch gives an empty row 0, not NaN

    def scores() -> Tensor:
        return products() if bias is None else products() + bias.masked_fill(bias <= BLOCKED, 0.0)

    step = Attending(
        shape, seen, weights, scores, lambda: [] if bias is None else added_mask(bias), value
    )
    if (changed := listen(step)) is None:
        return None
    return F.dropout(changed.reshape(whole).to(value.dtype), dropout_p) @ value
