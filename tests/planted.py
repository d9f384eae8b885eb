"""Small models in many styles. Each has one mistake if `faulty`, and is sound otherwise."""

import math
from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional as F

D, H, V = 16, 2, 20
IDS = torch.tensor([[3, 9, 4, 7, 1, 8, 2], [5, 2, 6, 11, 0, 0, 0], [4, 13, 2, 9, 17, 0, 0]])
TARGET = torch.tensor([[1, 4, 6, 2, 9], [1, 7, 3, 5, 0], [1, 8, 2, 0, 0]])


def lower(n, diagonal=0):
    return torch.ones(n, n, dtype=torch.bool).tril(diagonal)


class Attention(nn.Module):
    """Projections for the styles below, each of which writes its own `mix`."""

    def __init__(self, faulty):
        super().__init__()
        self.faulty, self.heads, self.qkv = faulty, H, nn.Linear(D, 3 * D)

    def forward(self, x, real):
        q, k, v = (each.unflatten(-1, (H, -1)).transpose(1, 2) for each in self.qkv(x).chunk(3, -1))
        return self.mix(q, k, v, real, x.shape[1]).transpose(1, 2).flatten(2)


class OffByOne(Attention):
    def mix(self, q, k, v, real, n):
        scores = (q @ k.transpose(-2, -1)) * (1 / math.sqrt(k.size(-1)))
        scores = scores.masked_fill(lower(n, int(self.faulty)) == 0, float("-inf"))
        self.used = F.softmax(scores, dim=-1)
        return F.dropout(self.used, 0.2, self.training) @ v


class AfterSoftmax(Attention):
    def mix(self, q, k, v, real, n):
        weights = torch.einsum("bhid,bhjd->bhij", q, k).softmax(-1) * lower(n)
        self.used = weights if self.faulty else weights / weights.sum(-1, keepdim=True)
        return torch.einsum("bhij,bhjd->bhid", self.used, v)


class WrongAxis(Attention):
    def __init__(self, faulty):
        super().__init__(faulty)
        self.softmax = nn.Softmax(dim=1 if faulty else 2)

    def mix(self, q, k, v, real, n):
        scores = torch.bmm(q.flatten(0, 1), k.flatten(0, 1).mT)
        self.used = self.softmax(scores + torch.full((n, n), -torch.inf, dtype=q.dtype).triu(1))
        return torch.bmm(self.used, v.flatten(0, 1)).unflatten(0, (-1, H))


class Flipped(Attention):
    def mix(self, q, k, v, real, n):
        scores = torch.where(lower(n).T if self.faulty else lower(n), q @ k.mT, -1e4)
        self.used = torch.softmax(scores.float(), -1).type_as(v)
        return (v.mT @ self.used.mT).mT


class ZeroOne(Attention):
    def mix(self, q, k, v, real, n):
        return F.scaled_dot_product_attention(
            q, k, v, lower(n).to(q.dtype) if self.faulty else lower(n)
        )


class InvertedFused(Attention):
    def mix(self, q, k, v, real, n):
        mask = (real ^ self.faulty)[:, None, None]
        return F.scaled_dot_product_attention(
            q, k[:, :1], v[:, :1], attn_mask=mask, enable_gqa=True
        )


class SmallFill(Attention):
    def mix(self, q, k, v, real, n):
        scores = q.matmul(k.mT)
        scores.masked_fill_(~real[:, None, None], -1e-9 if self.faulty else -1e4)
        self.used = scores.softmax(dim=-1)
        return self.used.matmul(v)


class Unassigned(Attention):
    def mix(self, q, k, v, real, n):
        scores = q @ k.mT
        masked = scores.masked_fill(~lower(n), -torch.inf)
        self.used = (scores if self.faulty else masked).softmax(-1)
        return self.used @ v


class Multiplied(Attention):
    def mix(self, q, k, v, real, n):
        scores, mask = q @ k.mT, real[:, None, None].to(q.dtype)
        self.used = (scores * mask if self.faulty else scores - 1e4 * (1 - mask)).softmax(-1)
        return torch.einsum("...qk,...kd->...qd", self.used, v)


class QueriesMasked(Attention):
    def mix(self, q, k, v, real, n):
        mask = real.unsqueeze(1).unsqueeze(3 if self.faulty else 2)
        self.used = (q @ k.mT).masked_fill(mask == 0, -10000).softmax(-1)
        return self.used @ v


class EmptyRow(Attention):
    def mix(self, q, k, v, real, n):
        allowed = lower(n) & real[:, None, None] | (
            torch.eye(n, dtype=torch.bool) & (not self.faulty)
        )
        self.used = (q @ k.mT).masked_fill(~allowed, -torch.inf).softmax(-1)
        return self.used @ v


class Chunked(Attention):
    def mix(self, q, k, v, real, n):
        chunk = torch.arange(n) // 4
        return F.scaled_dot_product_attention(
            q, k, v, chunk <= chunk[:, None] if self.faulty else lower(n)
        )


class Causal(Attention):
    def mix(self, q, k, v, real, n):
        return F.scaled_dot_product_attention(q, k, v, is_causal=not self.faulty)


class Stock(nn.Module):
    def __init__(self, faulty, batch_first=True):
        super().__init__()
        self.faulty, self.inner = faulty, nn.MultiheadAttention(D, H, batch_first=batch_first)


class InvertedStock(Stock):
    def forward(self, x, real):
        output, self.used = self.inner(
            x, x, x, attn_mask=lower(x.shape[1]) ^ (not self.faulty), average_attn_weights=False
        )
        return output


class Repeated(Stock):
    def forward(self, x, real):
        mask = ~real[:, None].expand(-1, x.shape[1], -1)
        mask = mask.repeat(H, 1, 1) if self.faulty else mask.repeat_interleave(H, 0)
        return self.inner(x, x, x, attn_mask=mask, need_weights=False)[0]


class AcrossTheBatch(Stock):
    def __init__(self, faulty):
        super().__init__(faulty, batch_first=not faulty)

    def forward(self, x, real):
        return self.inner(x, x, x, attn_mask=~lower(x.shape[1 - self.faulty]))[0]


class Block(nn.Module):
    def __init__(self, attention, norm=None):
        super().__init__()
        self.attention, self.norm = attention, norm or nn.LayerNorm(D)

    def forward(self, x, real):
        x = x + self.attention(x, real)
        return self.norm(x) if isinstance(self.norm, nn.LayerNorm) else self.norm(x.mT).mT


class Network(nn.Module):
    """It finds its padding by the id 0."""

    def __init__(self, *blocks):
        super().__init__()
        self.embedding, self.blocks, self.head = (
            nn.Embedding(V, D),
            nn.ModuleList(blocks),
            nn.Linear(D, V),
        )

    def forward(self, ids):
        x = self.embedding(ids)
        for block in self.blocks:
            x = block(x, ids != 0)
        return self.head(x).softmax(-1)


class Pooled(nn.Module):
    def __init__(self, mistake):
        super().__init__()
        self.mistake, self.embedding = mistake, nn.Embedding(V, D)
        self.encoder = nn.TransformerEncoder(
            nn.TransformerEncoderLayer(D, H, 32, batch_first=True), 2
        )

    def forward(self, ids, padding):
        x = self.encoder(self.embedding(ids), src_key_padding_mask=padding)
        total = (x if self.mistake == "mean" else x * ~padding[..., None]).sum(1)
        return {
            "pooled": total / (ids.shape[1] if self.mistake else (~padding).sum(1, keepdim=True)),
            "ids": ids,
        }


class OverAnLstm(nn.Module):
    def __init__(self, mistake):
        super().__init__()
        self.mistake, self.embedding = mistake, nn.Embedding(V, D, padding_idx=0)
        self.lstm, self.score = (
            nn.LSTM(D, D // 2, batch_first=True, bidirectional=True),
            nn.Linear(D, 1),
        )

    def forward(self, ids):
        x, lengths, rnn = self.embedding(ids), (ids != 0).sum(1), nn.utils.rnn
        if self.mistake == "unpacked":
            states = self.lstm(x)[0]
        else:
            packed = self.lstm(rnn.pack_padded_sequence(x, lengths, True, enforce_sorted=False))[0]
            states = rnn.pad_packed_sequence(packed, True, total_length=ids.shape[1])[0]
        scores = self.score(states.tanh())
        self.used = F.softmax(
            scores if self.mistake == "unmasked" else scores.masked_fill(ids[..., None] == 0, -1e4),
            dim=1,
        )
        return (self.used * states).sum(dim=1), self.used


class Translator(nn.Module):
    def __init__(self, faulty):
        super().__init__()
        self.faulty, self.embedding = faulty, nn.Embedding(V, D)
        self.transformer = nn.Transformer(D, H, 2, 2, 32, batch_first=True)

    def forward(self, source, target):
        return self.transformer(
            *map(self.embedding, (source, target)),
            tgt_mask=~lower(target.shape[1]),
            src_key_padding_mask=source == 0,
            tgt_key_padding_mask=target == 0,
            memory_key_padding_mask=None if self.faulty else source == 0,
        )


class Planted(NamedTuple):
    build: object
    cause: str
    path: str
    asked: dict
    inputs: tuple = (IDS,)

    def module(self, faulty):
        torch.manual_seed(0)
        return self.build(faulty)


def twice(style):
    return lambda faulty: Network(Block(style(faulty)), Block(style(faulty)))


CAUSAL, PADDED, FIRST = {"causal": True}, {"real": IDS != 0}, "blocks.0.attention"
PLANTED = {
    "off by one": Planted(twice(OffByOne), "off_by_one", FIRST, CAUSAL),
    "after the softmax": Planted(twice(AfterSoftmax), "after_softmax", FIRST, CAUSAL),
    "wrong axis": Planted(twice(WrongAxis), "wrong_axis", FIRST, CAUSAL),
    "flipped": Planted(twice(Flipped), "flipped", FIRST, CAUSAL),
    "0 and 1 added": Planted(twice(ZeroOne), "zero_one", FIRST, CAUSAL),
    "inverted, fused": Planted(twice(InvertedFused), "inverted", FIRST, PADDED),
    "inverted, stock": Planted(twice(InvertedStock), "inverted", f"{FIRST}.inner", CAUSAL),
    "-1e-9": Planted(twice(SmallFill), "small_fill", FIRST, PADDED),
    "not assigned": Planted(twice(Unassigned), "result_unused", FIRST, CAUSAL),
    "multiplied": Planted(twice(Multiplied), "multiplied", FIRST, PADDED),
    "queries masked": Planted(twice(QueriesMasked), "queries_masked", FIRST, PADDED),
    "repeat": Planted(twice(Repeated), "wrong_item", f"{FIRST}.inner", PADDED),
    "chunks": Planted(twice(Chunked), "partly_causal", FIRST, CAUSAL),
    "no mask": Planted(twice(Causal), "missing_causal", FIRST, CAUSAL),
    "batch_first": Planted(twice(AcrossTheBatch), "batch_first", f"{FIRST}.inner", CAUSAL),
    "left padding": Planted(
        twice(EmptyRow), "empty_row", FIRST, CAUSAL | {"real": IDS.flip(1) != 0}, (IDS.flip(1),)
    ),
    "one layer": Planted(
        lambda faulty: Network(*(Block(Causal(faulty and at == 1)) for at in range(3))),
        "missing_here",
        "blocks.1.attention",
        CAUSAL,
    ),
    "norm over time": Planted(
        lambda faulty: Network(
            Block(Causal(False)), Block(Causal(False), faulty and nn.GroupNorm(1, D))
        ),
        "norm",
        "blocks.1.norm",
        CAUSAL,
    ),
    "convolution": Planted(
        lambda faulty: Network(
            Block(Causal(False), nn.Conv1d(D, D, 1 + 2 * faulty, padding="same"))
        ),
        "convolution",
        "blocks.0.norm",
        CAUSAL,
    ),
    "mean": Planted(
        lambda faulty: Pooled(faulty and "mean"), "beside", "", PADDED, (IDS, IDS == 0)
    ),
    "padded length": Planted(
        lambda faulty: Pooled(faulty and "count"), "length", "", PADDED, (IDS, IDS == 0)
    ),
    "one query": Planted(
        lambda faulty: OverAnLstm(faulty and "unmasked"), "missing_padding", "", PADDED
    ),
    "unpacked": Planted(
        lambda faulty: OverAnLstm(faulty and "unpacked"), "recurrence", "lstm", PADDED
    ),
    "cross": Planted(
        Translator,
        "missing_cross",
        "transformer.decoder.layers.0.multihead_attn",
        {"causal": 1, "real": {0: IDS != 0, 1: TARGET != 0}},
        (IDS, TARGET),
    ),
}
