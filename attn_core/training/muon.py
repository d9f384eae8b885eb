"""Muon (Jordan et al. 2024): momentum, with each matrix's update made nearly orthogonal."""

from collections.abc import Sequence

import torch
from torch import Tensor

MOMENTUM = 0.9
# Each round maps a singular value s to as + bs³ + cs⁵. Together they bring 0.01-1 to about 0.4-1.6.
_ROUNDS = (
    (8.2051, -22.9019, 16.4607),
    (4.0669, -2.8612, 0.5184),
    (3.9096, -2.8234, 0.5250),
    (3.2856, -2.4153, 0.4853),
)


class Muon(torch.optim.Optimizer):
    """Its steps are scaled to the size of AdamW's, so that both take the same rate."""

    def __init__(self, matrices: Sequence[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            if not self.state[matrix]:
                self.state[matrix]["momentum"] = torch.zeros_like(matrix)
            momentum = self.state[matrix]["momentum"].lerp_(matrix.grad, 1 - MOMENTUM)
            update = orthogonal(matrix.grad.lerp(momentum, MOMENTUM))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(update, alpha=0.2 * group["lr"] * max(matrix.shape) ** 0.5)


def orthogonal(matrix: Tensor) -> Tensor:
    """The same singular vectors, with singular values near 1."""
    tall = matrix.shape[0] > matrix.shape[1]
    x = matrix / (1.02 * matrix.norm() + 1e-12)
    x = x.bfloat16() if torch.cpu._is_avx512_bf16_supported() else x
    for a, b, c in _ROUNDS:
        gram = x.T @ x if tall else x @ x.T  # the smaller of the two
        factor = torch.addmm(gram, gram, gram, beta=b, alpha=c)
        factor.diagonal().add_(a)
        x = x @ factor if tall else factor @ x
    return x
