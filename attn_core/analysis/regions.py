"""Regions of a picture to mask. Each is a list of patches, numbered row by row from 0."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def brightest_region(scores: np.ndarray) -> list[int]:
    """Of all rectangles that are half as high and half as wide as the grid, the one with most."""
    size = [max(1, side // 2) for side in scores.shape]
    sums = sliding_window_view(scores, size).sum(axis=(2, 3))
    numbers = sliding_window_view(np.arange(scores.size).reshape(scores.shape), size)
    return numbers[np.unravel_index(sums.argmax(), sums.shape)].ravel().tolist()


def random_region(region: Sequence[int], rows: int, columns: int, seed: str) -> list[int] | None:
    """The same shape in another place, drawn among those that overlap it least.

    It wraps around the picture's edge only if that lessens the overlap. None if it has no other.
    """
    if not len(region):
        return None
    ys, xs = np.divmod(region, columns)
    places: dict[tuple[int, bool], list[list[int]]] = {}
    for down in range(-ys.min(), rows - ys.min()):
        for across in range(-xs.min(), columns - xs.min()):
            moved = sorted(((ys + down) % rows * columns + (xs + across) % columns).tolist())
            wraps = bool(ys.max() + down >= rows or xs.max() + across >= columns)
            places.setdefault((len({*region} & {*moved}), wraps), []).append(moved)
    best = min(places)
    return None if best[0] == len(region) else random.Random(seed).choice(places[best])
