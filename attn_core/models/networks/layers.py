"""The parts of a Transformer block (Vaswani et al. 2017)."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...attention import Site


@dataclass(frozen=True)
class TransformerSizes:
    vocabulary: int
    max_tokens: int
    layers: int
    width: int
    heads: int
    feed_forward: int
    dropout: float = 0.1


def with_positions(tokens: Tensor, table: Tensor, site: Site) -> Tensor:
    """E + P, (B, T, D). Attention itself knows no order, so P is all that tells it."""
    positions = site.hook(
        "positions", table[site.state.positions(tokens.shape[1])].expand_as(tokens)
    )
    summed = tokens + positions
    site.note(tokens=tokens, summed=summed)
    return summed


class MultiHeadAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.output = nn.Linear(width, width)

    def forward(self, x: Tensor, source: Tensor, site: Site, own: Tensor | None = None) -> Tensor:
        """Queries come from x, keys and values from source. In self-attention they are the same."""
        q = self.split_heads(self.query(x))  # (B, H, Tq, D/H)
        k, v = self.keys_and_values(source, site)  # each (B, H, Tk, D/H)
        mixed = site.attend(q, k, v, own)  # softmax(QKᵀ / √d) V: (B, H, Tq, D/H)
        joined = mixed.transpose(1, 2).flatten(2)  # (B, Tq, D): the heads side by side
        projected = self.output(joined)
        site.note(input=x, source=source, joined=joined, projected=projected)
        return projected

    def keys_and_values(self, source: Tensor, site: Site) -> tuple[Tensor, Tensor]:
        """While a decoder writes, those of the source and of its earlier tokens stay the same."""
        cache, start, place = site.state.cache, site.state.start, (site.name, site.layer)
        if cache and site.name == "cross" and place in cache:
            return cache[place]
        k, v = self.split_heads(self.key(source)), self.split_heads(self.value(source))
        if cache and start:
            earlier_k, earlier_v = cache[place]
            k = torch.cat([earlier_k[:, :, :start], k], dim=2)
            v = torch.cat([earlier_v[:, :, :start], v], dim=2)
        if cache is not None:
            cache[place] = k, v
        return k, v

    def split_heads(self, x: Tensor) -> Tensor:
        return x.unflatten(-1, (self.heads, -1)).transpose(1, 2)


class FeedForward(nn.Module):
    """The same small network at every position. It mixes nothing between tokens."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.expand = nn.Linear(width, hidden)
        self.shrink = nn.Linear(hidden, width)

    def forward(self, x: Tensor, site: Site) -> Tensor:
        hidden = F.gelu(self.expand(x))  # (B, T, hidden)
        site.note(hidden=hidden)
        return self.shrink(hidden)


class AddAndNorm(nn.Module):
    """The residual connection around a sublayer."""

    def __init__(self, sizes: TransformerSizes, pre_norm: bool) -> None:
        super().__init__()
        self.pre_norm = pre_norm
        self.norm = nn.LayerNorm(sizes.width, eps=1e-12)
        self.dropout = nn.Dropout(sizes.dropout)

    def forward(self, x: Tensor, sublayer: Callable[[Tensor], Tensor]) -> Tensor:
        if self.pre_norm:
            return x + self.dropout(sublayer(self.norm(x)))
        return self.norm(x + self.dropout(sublayer(x)))  # the classic order


class EncoderBlock(nn.Module):
    def __init__(self, sizes: TransformerSizes, pre_norm: bool) -> None:
        super().__init__()
        self.attention = MultiHeadAttention(sizes.width, sizes.heads)
        self.around_attention = AddAndNorm(sizes, pre_norm)
        self.feed_forward = FeedForward(sizes.width, sizes.feed_forward)
        self.around_feed_forward = AddAndNorm(sizes, pre_norm)

    def forward(self, x: Tensor, site: Site, own: Tensor | None = None) -> Tensor:
        added = self.around_attention(x, lambda x: self.attention(x, x, site, own))
        output = self.around_feed_forward(added, lambda x: self.feed_forward(x, site))
        site.note(stream=x, added=added, output=output)
        return output


class DecoderBlock(nn.Module):
    def __init__(self, sizes: TransformerSizes, pre_norm: bool) -> None:
        super().__init__()
        self.attention = MultiHeadAttention(sizes.width, sizes.heads)
        self.around_attention = AddAndNorm(sizes, pre_norm)
        self.cross_attention = MultiHeadAttention(sizes.width, sizes.heads)
        self.around_cross_attention = AddAndNorm(sizes, pre_norm)
        self.feed_forward = FeedForward(sizes.width, sizes.feed_forward)
        self.around_feed_forward = AddAndNorm(sizes, pre_norm)

    def forward(self, y: Tensor, memory: Tensor, site: Site, cross: Site) -> Tensor:
        start, length = site.state.start, y.shape[1]
        causal = None  # the newest token, read alone, has nothing after it
        if length > 1:
            causal = y.new_ones(length, start + length, dtype=torch.bool).tril(start)  # k ≤ q
        added = self.around_attention(y, lambda y: self.attention(y, y, site, own=causal))
        informed = self.around_cross_attention(
            added, lambda y: self.cross_attention(y, memory, cross)
        )
        output = self.around_feed_forward(informed, lambda y: self.feed_forward(y, cross))
        site.note(stream=y, added=added)
        cross.note(stream=added, added=informed, output=output)
        return output
