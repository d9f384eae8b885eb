"""A BiLSTM with attention, for classification (Zhou et al. 2016)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ...attention import RunState, Site
from .interfaces import ClassifierNetwork, MapSize
from .recurrence import read_real_tokens


@dataclass(frozen=True)
class BiLstmSizes:
    vocabulary: int
    max_tokens: int
    embedding: int
    hidden: int = 100
    dropout: float = 0.3


class BiLstmClassifier(ClassifierNetwork):
    kind = "bilstm-classifier"
    special_tokens = False

    def __init__(self, sizes: BiLstmSizes, classes: int) -> None:
        super().__init__()
        self.sizes = sizes
        self.maps = {"pooling": MapSize(1, 1)}
        self.embedding = nn.Embedding(sizes.vocabulary, sizes.embedding)
        self.lstm = nn.LSTM(sizes.embedding, sizes.hidden, batch_first=True, bidirectional=True)
        self.w = nn.Parameter(torch.randn(sizes.hidden, 1) * 0.1)
        self.dropout = nn.Dropout(sizes.dropout)
        self.classifier = nn.Linear(sizes.hidden, classes)

    def classify(self, embedded: Tensor, real: Tensor, state: RunState) -> Tensor:
        site = Site(state, "pooling", 0, real.new_ones(len(real), 1), real)
        both = read_real_tokens(self.lstm, self.dropout(embedded), real)
        forward, backward = both.chunk(2, dim=-1)
        h = forward + backward  # H: (B, T, hidden)
        m = torch.tanh(h)
        scores = m @ self.w  # (B, T, 1)
        alpha = site.weigh(scores.mT[:, None], None)[:, 0].mT  # α: (B, T, 1), one query and head
        r = (alpha * h).sum(dim=1)  # R = Σ αᵢhᵢ: (B, hidden)
        r = site.hook("mixed", r[:, None, None])[:, 0, 0]
        h_r = torch.tanh(r)
        logits = self.classifier(self.dropout(h_r))
        site.note(tokens=embedded, states=h, tanh=m, w=self.w[None], alpha=alpha)
        site.note(pooled=r, squashed=h_r, logits=logits)
        return logits
