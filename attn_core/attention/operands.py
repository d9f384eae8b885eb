"""What `attend` is given: checked, so that a mistake is named and the formula stays short."""

import numpy as np
import torch
from torch import Tensor

from .. import masks
from ..errors import InputError
from ..masks.positions import Extent

AnyMask = Tensor | np.ndarray | masks.Mask | str | None


def check_fit(q: Tensor, k: Tensor, v: Tensor) -> None:
    if not all(isinstance(each, Tensor) for each in (q, k, v)):
        raise InputError(
            "q, k and v must be tensors. Convert them with torch.as_tensor.",
            "q、k、v 必须是张量。请用 torch.as_tensor 转换。",
        )
    of_q, of_k, of_v = shapes = [tuple(each.shape) for each in (q, k, v)]
    if len(of_k) < 2 or of_q[-1:] != of_k[-1:] or of_v[-2:][:1] != of_k[-2:-1]:
        raise InputError(
            f"q, k and v have the shapes {shapes}. "
            "Give (..., Tq, D), (..., Tk, D) and (..., Tk, ·).",
            f"q、k、v 的形状是 {shapes}。应是 (..., Tq, D)、(..., Tk, D) 和 (..., Tk, ·)。",
        )
    if not _broadcast(*(shape[:-2] for shape in shapes)):
        cure = "k.repeat_interleave(heads // kv_heads, dim=-3)"
        raise InputError(
            f"q, k and v have the shapes {shapes}, whose batches or heads differ. If heads share "
            f"keys in groups, repeat k and v for each head, as in {cure}.",
            f"q、k、v 的形状是 {shapes}，批大小或头数不一致。"
            f"如果各头分组共用键，请为每个头复制 k 和 v，例如 {cure}。",
        )
    alike = q.dtype == k.dtype and v.dtype == torch.result_type(q, 1.0)
    if not alike and not torch.is_autocast_enabled(q.device.type):
        kinds = [each.dtype for each in (q, k, v)]
        raise InputError(
            f"q, k and v have the types {kinds}. Give them one float type, as with .float().",
            f"q、k、v 的类型是 {kinds}。请统一成一种浮点类型，例如用 .float()。",
        )


def as_boolean(allowed: AnyMask, scores: Tensor) -> Tensor | None:
    if allowed is None:
        return None
    if isinstance(allowed, str | masks.Mask):
        mask, (queries, keys) = masks.parse(allowed), (1, *scores.shape)[-2:]
        allowed = mask.allowed(queries, keys)
        mask.check(Extent(queries, queries), Extent(keys, keys))
    try:
        grid = torch.as_tensor(allowed)
    except (TypeError, ValueError, RuntimeError):
        grid = None
    # 0 means "allowed" in an additive mask, and the opposite in one of 0 and 1.
    if grid is None or grid.dtype != torch.bool:
        kind = type(allowed).__name__ if grid is None else grid.dtype
        raise InputError(
            f"allowed must be bool, True where a query may attend, or a mask: got {kind}.",
            f"allowed 必须是 bool 类型（True 表示可以看）或掩码，不能是 {kind}。",
        )
    if not _broadcast(grid.shape, scores.shape):
        ours, theirs = tuple(grid.shape), tuple(scores.shape)
        raise InputError(
            f"allowed has the shape {ours}, and the scores {theirs}. Give it (..., Tq, Tk).",
            f"allowed 的形状是 {ours}，而分数是 {theirs}。它应是 (..., Tq, Tk)。",
        )
    return grid.to(scores.device)


def _broadcast(*shapes: tuple[int, ...]) -> bool:
    try:
        np.broadcast_shapes(*shapes)
    except ValueError:
        return False
    return True
