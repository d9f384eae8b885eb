"""Rotary positions (Su et al. 2021): q and k are turned in pairs, further at each position."""

from typing import NamedTuple

import torch
from torch import Tensor


class Rotary(NamedTuple):
    speeds: Tensor  # (P,): each pair's angle for one position. Numbers past 2P are not turned
    neighbours: bool  # the paper pairs 2i with 2i + 1, and Llama i with i + P

    def turned(self, x: Tensor, places: Tensor) -> Tensor:
        """x (B, H, T, D), turned by so many positions (·, ·, T, 1). Two turns add up."""
        angles = places.cpu().double() * self.speeds.cpu().double()  # they may be large
        cos, sin = angles.cos().to(x), angles.sin().to(x)
        width, axis = 2 * len(self.speeds), -1 if self.neighbours else -2
        a, b = x[..., :width].unflatten(-1, (-1, 2) if self.neighbours else (2, -1)).unbind(axis)
        pairs = torch.stack([a * cos - b * sin, a * sin + b * cos], dim=axis)
        return torch.cat([pairs.flatten(-2), x[..., width:]], dim=-1)
