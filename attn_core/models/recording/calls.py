"""A recorded attention call, and the trace that some of them make."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

import numpy as np

from ...errors import InputError, quoted, whole_number
from ...intervention import Intervention
from ...text.tokens import SENTENCE, Axis, Token
from ...trace import MAP_NAMES, AttentionMap, Prediction, Trace
from .grid import Grid


@dataclass(frozen=True, eq=False)
class Call:
    name: str  # the path of the module that made it
    map: str
    layer: int
    weights: np.ndarray = field(repr=False)  # (batch, heads, queries, keys)
    allowed: np.ndarray = field(repr=False)  # the same shape
    run: int = field(repr=False)  # counts the forward passes
    start: int = field(repr=False, default=0)  # the position of its first query

    def __repr__(self) -> str:
        return f"<Call of {self.name!r}: {self.map} layer {self.layer}, {self.weights.shape}>"


def trace_of(
    model: str, calls: Sequence[Call], change: Intervention, queries: Any, keys: Any, item: int
) -> Trace:
    """Each map comes from the last forward pass that had it, and the cached steps before that.

    `keys` may be a picture's Grid.
    """
    last = {call.map: call.run for call in calls}
    groups = {name: [c for c in calls if (c.map, c.run) == (name, last[name])] for name in last}
    labelled = queries is not None
    if isinstance(keys, Grid):
        read = keys.axis(next(c for c in calls if c.map != "decoder").weights.shape[3])
        if not labelled:  # a decoder's, or learned ones: they are numbered
            final = groups.get("decoder", groups.get("cross", calls))[0]
            queries = range(final.start + final.weights.shape[2])
        written = labelled_axis("queries", queries)
    else:
        written = labelled_axis("queries", queries)
        read = written if keys is None else labelled_axis("keys", keys)
    end = groups.get("decoder", calls)[0]
    if end.run > calls[0].run and end.start + end.weights.shape[2] + 1 == len(written):
        written = replace(written, tokens=written.tokens[:-1])  # written last, and never read
        read = written if keys is None else read
    maps = {}
    for name, group in groups.items():
        weights, allowed = (_joined(name, calls, group, it, item) for it in ("weights", "allowed"))
        alone = keys is not None and "decoder" not in groups and weights.shape[2] == 1
        if alone and labelled and name == ("cross" if "cross" in groups else "pooling"):
            # A recurrent decoder attends once for each token that it writes.
            steps = [call for call in calls if call.name == group[0].name][-len(written) :]
            weights, allowed = (
                _layers(name, steps, part, item).swapaxes(0, 2) for part in ("weights", "allowed")
            )
            name = "cross"
        columns = written if name == "decoder" else read
        if isinstance(keys, Grid) and name != "decoder":  # a class token may join only later
            columns = keys.axis(weights.shape[3])
        rows = {"encoder": columns, "pooling": SENTENCE}.get(name, written)
        if weights.shape[2:] != (len(rows), len(columns)):
            raise InputError(
                f"The {name} map of {group[0].name or model} has {weights.shape[2]} queries and "
                f"{weights.shape[3]} keys, but the labels are for {len(rows)} and {len(columns)}. "
                "Give a label for every position, padding included. For an encoder-decoder, give "
                "the target's as queries and the source's as keys.",
                f"{group[0].name or model} 的 {name} 图有 {weights.shape[2]} 个查询、"
                f"{weights.shape[3]} 个键，"
                f"而标签数是 {len(rows)} 和 {len(columns)}。每个位置（包括填充）都要有标签；"
                "编码器-解码器模型请用 queries 给出目标序列，keys 给出源序列。",
            )
        if (allowed == allowed[:, :1]).all():  # the heads share one mask
            allowed = allowed[:, :1].copy()
        maps[name] = AttentionMap(name, np.nan_to_num(weights), allowed, rows, columns)
    ordered = {name: maps[name] for name in MAP_NAMES if name in maps}
    return Trace(model, read, change, ordered, Prediction())


def _joined(
    name: str, calls: Sequence[Call], group: Sequence[Call], part: str, item: int
) -> np.ndarray:
    """The rows of a cached step, under those of the steps that filled its cache."""
    blocks, run, start = [_layers(name, group, part, item)], group[0].run, group[0].start
    while start:
        earlier = [call for call in calls if call.map == name and call.run < run]
        step = [call for call in earlier if call.run == earlier[-1].run]
        if len(step) != len(group) or step[0].start + step[0].weights.shape[2] != start:
            raise InputError(
                f"The last pass goes on from a cache of {start} positions, whose steps were not "
                "all kept. Record from the prompt on, without last=. If the cache drops old keys, "
                "record one full pass over the text instead.",
                f"最后一次运行接续了 {start} 个位置的缓存，但此前的各步没有全部保留。"
                "请从提示开始记录，并去掉 last=。"
                "如果缓存会丢弃旧的键，请改为记录对整段文本的一次完整运行。",
            )
        block, run, start = _layers(name, step, part, item), step[0].run, step[0].start
        later_keys = blocks[-1].shape[-1] - block.shape[-1]
        blocks.insert(0, np.pad(block, [(0, 0)] * 3 + [(0, max(0, later_keys))]))
    if len({block.shape[-1] for block in blocks}) > 1:
        return blocks[-1]  # the labels will not fit, and that is said
    return np.concatenate(blocks, axis=2)


def _layers(name: str, calls: Sequence[Call], part: str, item: int) -> np.ndarray:
    if len(shapes := {call.weights.shape: call.name for call in calls}) > 1:
        found, zh = (
            ", ".join(f"{path or itself} {shape}" for shape, path in shapes.items())
            for itself in ("the module", "模块")
        )
        raise InputError(
            f"The calls of the {name} map differ in shape: {found}. Keep some with only=, or give "
            "them different maps with maps={'path': 'cross'}.",
            f"{name} 图中各次调用的形状不同：{zh}。请用 only= 只保留一部分，"
            "或用 maps={'路径': 'cross'} 把它们分到不同的图。",
        )
    batch = len(calls[0].weights)
    return np.stack(
        [getattr(call, part)[whole_number("item", item, -batch, batch - 1)] for call in calls]
    )


def labelled_axis(name: str, labels: Any) -> Axis:
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError(
            f"{name} takes a list with a label for each position, not {quoted(labels)}.",
            f"{name} 应是列表，每个位置一个标签，不能是 {quoted(labels)}。",
        )
    names = [str(each) for each in (labels.tolist() if hasattr(labels, "tolist") else labels)]
    starts = accumulate((len(each) + 1 for each in names), initial=0)
    tokens = (
        Token(each, "text", at, at + len(each)) for each, at in zip(names, starts, strict=False)
    )
    return Axis(" ".join(names), tuple(tokens))
