"""What the trace of a long text keeps in place of its weights."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ...attention import RunState
from ...attention.scoring import Scoring
from ...trace.long_maps import KeptLayer


def kept_layers(state: RunState, name: str, count: int) -> tuple[KeptLayer | None, ...]:
    """Takes one map's scorings from a run of one row. Layers that shared a table still do."""
    tables: dict[tuple[int, ...], np.ndarray] = {}

    def joined(parts: Sequence[Tensor | None], shapes: Sequence[tuple[int, int]]) -> np.ndarray:
        """The rows of each pass, with nothing allowed past the keys that it had."""
        if (key := tuple(map(id, parts))) not in tables:
            full = (
                torch.ones(1, *shape, dtype=torch.bool) if part is None else part[0].cpu()
                for part, shape in zip(parts, shapes, strict=True)
            )
            rows = [F.pad(each, (0, shapes[-1][1] - each.shape[-1])) for each in full]
            tables[key] = torch.cat(rows, dim=1).numpy()
        return tables[key]

    def kept(passes: list[Scoring]) -> KeptLayer:
        last, ends = passes[-1], np.cumsum([each.q.shape[2] for each in passes]).tolist()
        ends[-1] = last.k.shape[2]
        shapes = [(each.q.shape[2], end) for each, end in zip(passes, ends, strict=True)]
        owns, biases = [each.own for each in passes], [each.bias for each in passes]
        found = KeptLayer(
            torch.cat([each.q[0] for each in passes], dim=1).cpu().numpy(),
            last.k[0].cpu().numpy(),
            None if all(each is None for each in owns) else joined(owns, shapes),
            last.scaling,
            last.softcap,
            None if last.bias is None else joined(biases, shapes),
            None if last.sinks is None else last.sinks.cpu().numpy().copy(),
        )
        passes[:] = [each._replace(q=last.k) for each in passes]  # frees the parts of Q
        return found

    scorings = state.scorings or {}
    return tuple(
        kept(scorings[name, at]) if (name, at) in scorings else None for at in range(count)
    )
