"""A recurrent encoder-decoder with global and local attention (Luong et al. 2015)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ...attention import RunState, Site
from ...intervention import MODES
from .interfaces import MapSize, Memory, TranslatorNetwork
from .recurrence import read_real_tokens


@dataclass(frozen=True)
class LuongSizes:
    vocabulary: int
    max_tokens: int
    embedding: int
    hidden: int
    layers: int
    score: str  # a key of SCORES
    radius: int = 3  # the paper's D: the window is [p - D, p + D]
    dropout: float = 0.15


# Each score takes hₜ (B, Tq, hidden) and hₛ (B, Tk, hidden) to (B, Tq, Tk). None is scaled.


class DotScore(nn.Module):
    """hₜᵀhₛ"""

    def __init__(self, hidden: int) -> None:
        super().__init__()

    def forward(self, h_t: Tensor, h_s: Tensor) -> Tensor:
        return h_t @ h_s.mT


class GeneralScore(nn.Module):
    """hₜᵀW hₛ"""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.w = nn.Linear(hidden, hidden, bias=False)

    def forward(self, h_t: Tensor, h_s: Tensor) -> Tensor:
        return h_t @ self.w(h_s).mT


class ConcatScore(nn.Module):
    """vᵀtanh(W[hₜ; hₛ])"""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.w = nn.Linear(2 * hidden, hidden, bias=False)
        self.v = nn.Linear(hidden, 1, bias=False)

    def forward(self, h_t: Tensor, h_s: Tensor) -> Tensor:
        # W[hₜ; hₛ] = Wₜhₜ + Wₛhₛ, which saves multiplying once for every pair.
        w_t, w_s = self.w.weight.chunk(2, dim=1)
        pairs = (h_t @ w_t.T)[:, :, None] + (h_s @ w_s.T)[:, None]  # (B, Tq, Tk, hidden)
        return self.v(torch.tanh(pairs))[..., 0]


SCORES = {"dot": DotScore, "general": GeneralScore, "concat": ConcatScore}


class LuongAttention(nn.Module):
    def __init__(self, hidden: int, score: str, radius: int) -> None:
        super().__init__()
        self.radius = radius
        self.score = SCORES[score](hidden)
        self.w_p = nn.Linear(hidden, hidden, bias=False)
        self.v_p = nn.Linear(hidden, 1, bias=False)

    def forward(self, h_t: Tensor, h_s: Tensor, site: Site, mode: str) -> Tensor:
        """The context vectors cₜ (B, Tq, hidden)."""
        scores = self.score(h_t, h_s)[:, None]  # (B, 1, Tq, Tk): one head
        window = bell = None
        if mode != "global":
            p = self.centre(h_t, site, mode)  # (B, Tq)
            site.state.centres[site.name] = p
            distance = torch.arange(h_s.shape[1], device=p.device) - p[:, None, :, None]  # s - p
            window = distance.abs() <= self.radius
            if mode == "local-p":
                bell = torch.exp(-(distance**2) / (2 * (self.radius / 2) ** 2))  # σ = D / 2
        alpha = site.weigh(scores, window, falloff=bell)
        return site.hook("mixed", alpha @ h_s[:, None])[:, 0]

    def centre(self, h_t: Tensor, site: Site, mode: str) -> Tensor:
        source_length = site.real_keys.sum(dim=1, keepdim=True)
        if mode == "local-m":  # p = t, clamped to the last source position
            t = site.state.start + torch.arange(h_t.shape[1], device=h_t.device)
            return torch.minimum(t, source_length - 1).float()
        return source_length * torch.sigmoid(self.v_p(torch.tanh(self.w_p(h_t)))[..., 0].float())


class LuongTranslator(TranslatorNetwork):
    kind = "luong-translator"
    modes = MODES

    def __init__(self, sizes: LuongSizes) -> None:
        super().__init__()
        self.sizes = sizes
        self.maps = {"cross": MapSize(1, 1)}
        width, hidden, layers = sizes.embedding, sizes.hidden, sizes.layers
        self.embedding = nn.Embedding(sizes.vocabulary, width)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)
        # One network serves all three modes, so the decoder is told which one it is under.
        self.mode_vectors = nn.Parameter(torch.zeros(len(MODES), width))
        self.dropout = nn.Dropout(sizes.dropout)
        self.encoder = nn.LSTM(width, hidden // 2, layers, batch_first=True, bidirectional=True)
        self.bridge = nn.Linear(hidden, hidden * layers)
        self.decoder = nn.LSTM(width, hidden, layers, batch_first=True)
        self.attention = LuongAttention(hidden, sizes.score, sizes.radius)
        self.w_c = nn.Linear(2 * hidden, width)

    def embed(self, ids: Tensor) -> Tensor:
        return self.dropout(self.embedding(ids) * self.sizes.embedding**0.5)

    def encode(self, ids: Tensor, real: Tensor, state: RunState) -> Memory:
        return Memory(read_real_tokens(self.encoder, self.embed(ids), real), real)

    def decode(self, ids: Tensor, real: Tensor, memory: Memory, state: RunState) -> Tensor:
        inputs = self.embed(ids) + self.mode_vectors[MODES.index(state.mode)]
        lstm_state = (
            state.cache["state"] if state.cache and state.start else self.first_state(memory)
        )
        h_t, lstm_state = self.decoder(inputs, lstm_state)  # (B, Tq, hidden)
        if state.cache is not None:
            state.cache["state"] = lstm_state
        site = Site(state, "cross", 0, real, memory.real)
        context = self.attention(h_t, memory.states, site, state.mode)
        joined = self.dropout(torch.cat([context, h_t], dim=-1))
        return torch.tanh(self.w_c(joined))  # h̃ₜ = tanh(W[cₜ; hₜ])

    def first_state(self, memory: Memory) -> tuple[Tensor, Tensor]:
        """The decoder starts from where the encoder's two directions ended."""
        forward, backward = memory.states.chunk(2, dim=-1)
        last = memory.real.sum(dim=1) - 1
        summary = torch.cat([forward[torch.arange(len(last)), last], backward[:, 0]], dim=-1)
        cell = torch.stack(self.bridge(summary).float().chunk(self.sizes.layers, dim=-1))
        return torch.tanh(cell), cell  # each (layers, B, hidden)
