"""One layer and head of a map: the two-dimensional table that a heatmap draws."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, whole_number
from ..intervention.edits import Boost, Sparsemax, TopK, key_padding
from ..intervention.map_names import main_map
from ..masks import Mask, own
from ..text.sentences import group_sentences
from ..text.tokens import Axis, Token
from ..text.words import group_words
from .maps import AttentionMap, Floats
from .trace import Trace


class Masked(IntEnum):
    """Why a cell is masked."""

    NO = 0
    RULE = 1
    FUTURE = 2
    HIDDEN = 3
    WINDOW = 4
    PADDING_KEY = 5
    PADDING_QUERY = 6
    EMPTY_ROW = 7


class Origin(NamedTuple):
    """What a slice is of, for its title."""

    trace: Trace
    name: str
    layer: int
    head: int | None
    summary: str | None = None


@dataclass(frozen=True, eq=False)
class MapSlice:
    values: Floats  # (queries, keys)
    masked: NDArray[np.int8]  # a Masked for each cell
    queries: Axis
    keys: Axis
    mask: str = "own"
    centres: Floats | None = None
    corner: tuple[int, int] = (0, 0)  # the position of the first row and column, after a crop
    origin: Origin | None = None
    produced: tuple[str, ...] = ()  # by each row of a cross map; see `produced_by`
    boosted: NDArray[np.int8] | None = None  # 1 where a boost raised a cell, -1 where it lowered it
    sparse: bool = False  # top-k or sparsemax made it, so a cell may be allowed and yet exactly 0
    baseline: Trace | None = None  # the run that `minus` took away

    def lines_up_with(self, other: MapSlice) -> bool:
        same_tokens = (self.queries, self.keys) == (other.queries, other.keys)
        return same_tokens and not _of_two_pictures(self, other)

    def minus(self, other: MapSlice) -> MapSlice:
        """The change from `other`. A cell stays masked only where it is masked in both."""
        if not self.lines_up_with(other):
            raise different_tokens(self, other)
        masked = np.where(other.masked != Masked.NO, self.masked, Masked.NO).astype(np.int8)
        # Where both texts were cut, the last row may have gone on differently in each.
        both = zip(self.produced, other.produced, strict=False)
        produced = tuple(one if one == another else "…" for one, another in both)
        change = self.values - other.values
        baseline = other.origin.trace if other.origin else None
        return replace(
            self, values=change, masked=masked, produced=produced, sparse=False, baseline=baseline
        )

    def crop(self, rows: slice, columns: slice) -> MapSlice:
        top, left = rows.start or 0, columns.start or 0
        return replace(
            self,
            values=self.values[rows, columns],
            masked=self.masked[rows, columns],
            queries=replace(self.queries, tokens=self.queries.tokens[rows]),
            keys=replace(self.keys, tokens=self.keys.tokens[columns]),
            centres=None if self.centres is None else self.centres[rows],
            corner=(self.corner[0] + top, self.corner[1] + left),
            produced=self.produced[rows],
            boosted=None if self.boosted is None else self.boosted[rows, columns],
        )

    def without_special_tokens(self) -> tuple[MapSlice, float]:
        """And the share of the remaining rows that they held. Nothing is rescaled."""

        def of_the_input(axis: Axis) -> tuple[Axis, list[int]]:
            kept = [index for index, token in enumerate(axis.tokens) if token.is_input] or [0]
            return replace(axis, tokens=tuple(axis.tokens[index] for index in kept)), kept

        (queries, rows), (keys, columns) = map(of_the_input, (self.queries, self.keys))
        cells = np.ix_(rows, columns)
        total = float(self.values[rows].sum())
        share = 1 - float(self.values[cells].sum()) / total if total else 0.0
        rest = MapSlice(self.values[cells], self.masked[cells], queries, keys, self.mask)
        produced = tuple(self.produced[row] for row in rows if self.produced)
        marks: dict[str, Any] = {"sparse": self.sparse, "baseline": self.baseline}
        marks["boosted"] = None if self.boosted is None else self.boosted[cells]
        return replace(rest, origin=self.origin, produced=produced, **marks), share

    def received(self) -> Floats:
        """The mean weight that each key gets from the rows that are not padding."""
        rows = [token.kind != "padding" for token in self.queries.tokens]
        return self.values[rows].mean(axis=0)


def _of_two_pictures(*slices: MapSlice) -> bool:
    """Their patches have the same labels, whatever they show."""
    return len({each.origin.trace.picture for each in slices if each.origin}) > 1


def different_tokens(one: MapSlice, other: MapSlice) -> InputError:
    first, second = (
        each.origin.trace.source if each.origin else each.keys for each in (one, other)
    )
    if one.origin and other.origin and one.origin.name != other.origin.name:
        cure = "They are different maps: name one that both have.", "它们是两种图，请指定同一种。"
    elif _of_two_pictures(one, other):
        cure = "Run both on the same picture.", "请用同一张图片运行两次。"
    elif not first.text and first != second:
        cure = "Use two models that cut the picture alike.", "请使用切分图片的方式相同的两个模型。"
    elif first.text != second.text:
        cure = "Run both on the same text.", "请用同一段文本运行两次。"
    elif first.labels != second.labels:
        cure = (
            "The text was split, padded or cut in two ways. Run both with the same model, pad_to "
            "and max_tokens.",
            "文本的切分、填充或截断方式不同。请用同样的模型、pad_to 和 max_tokens 运行两次。",
        )
    else:
        cure = "Run both with the same target.", "请用同一个 target 运行两次。"
    return InputError(
        f"The two maps have different tokens. {cure[0]}", f"两张图的词元不同。{cure[1]}"
    )


def read_as(trace: Trace, other: Trace) -> Trace:
    """`trace`, with the axes of `other` where the tokens are the same.

    A template's words are special in a chat, but text in a string, and would be grouped otherwise.
    """

    def taken(axis: Axis, theirs: Axis) -> Axis:
        ours, same = (
            [replace(token, kind="text") for token in each.tokens] for each in (axis, theirs)
        )
        return theirs if ours == same else axis

    maps = {
        name: replace(
            each,
            query_axis=taken(each.query_axis, other[name].query_axis),
            key_axis=taken(each.key_axis, other[name].key_axis),
        )
        for name, each in trace.maps.items()
        if name in other
    }
    return replace(trace, maps={**trace.maps, **maps})


def map_slice(
    trace: Trace,
    name: str,
    layer: int = 0,
    head: int | None = None,
    *,
    words: bool = False,
    sentences: bool = False,
) -> MapSlice:
    """`head=None` is the mean over the layer's heads."""
    attention = trace[name].only(layer, head)
    if words or sentences:
        attention = attention.by_sentence() if sentences else attention.by_word()
    mask = trace.intervention.mask(name, layer, head)
    here = [what for where, what in trace.intervention.edits if where.covers(name, layer, head)]
    groups = group_sentences if sentences else group_words if words else None
    return MapSlice(
        attention.weights[0, 0],
        _reasons(trace, attention, mask),
        attention.query_axis,
        attention.key_axis,
        str(mask),
        attention.centres,
        origin=Origin(trace, name, layer, head),
        produced=() if sentences else produced_by(trace, name, words=words),
        boosted=_boosted(trace, name, [each for each in here if isinstance(each, Boost)], groups),
        sparse=any(isinstance(each, TopK | Sparsemax) for each in here),
    )


def _boosted(
    trace: Trace, name: str, boosts: Sequence[Boost], groups: Callable[[Axis], list[range]] | None
) -> NDArray[np.int8] | None:
    if not boosts:
        return None
    axes = trace[name].query_axis, trace[name].key_axis
    # In a language model, -1 is the prompt's last token.
    counted = (trace.source,) * 2 if name == "decoder" and "cross" not in trace else axes
    down, across = (sum(token.kind != "padding" for token in axis.tokens) for axis in counted)
    logs = np.zeros((len(axes[0]), len(axes[1])), np.float32)
    for boost in boosts:
        logs += boost.mask.cells(*logs.shape, lengths=(down, across)) * np.log(boost.factor)
    if groups:
        for side, axis in enumerate(axes):
            logs = np.add.reduceat(logs, [group.start for group in groups(axis)], side)
    return np.sign(logs.round(5)).astype(np.int8)


def produced_by(trace: Trace, name: str, *, words: bool = False) -> tuple[str, ...]:
    """What each row of a cross map produced: it looks for that token, not for the one it read.

    A word's row is the mean of its pieces' rows, so it produced the rest of that word and the
    first piece of the next. "…" stands for the part of a word that another row produced.
    """
    axis, steps = trace[name].query_axis, trace.prediction.steps
    if name != "cross" or len(steps) != len(axis):  # a shortened trace's rows are sentences
        return ()
    if not words:
        return tuple(step.token for step in steps)
    groups, tokens = group_words(axis), axis.tokens
    starts = {group.start for group in groups} | {len(axis), len(axis) + 1}

    def piece(row: int) -> str:
        """With the space before it."""
        if row + 1 == len(axis) or not tokens[row + 1].typed:
            return " " + steps[row].token
        return axis.text[tokens[row].end if tokens[row].typed else 0 : tokens[row + 1].end]

    return tuple(
        "…" * (len(group) > 1)
        + ("".join(map(piece, group)).strip() or steps[group[-1]].token)
        + "…" * (group.stop + 1 not in starts)
        for group in groups
    )


def zoomed(
    trace: Trace, name: str, layer: int, head: int | None, sentences: tuple[int, int]
) -> MapSlice:
    """One sentence's words against another's. Sentences count from 0, without special tokens."""

    def words_of(axis: Axis, number: int) -> slice:
        typed = [each for each in group_sentences(axis) if axis.tokens[each.start].typed]
        if not typed:
            raise InputError(
                "zoom chooses among sentences, and this map has none. Leave it out.",
                "zoom 用于选择句子，而这张图没有句子。请去掉它。",
            )
        pieces = typed[whole_number("zoom", number, 0, len(typed) - 1)]
        starts = [word.start for word in group_words(axis)]
        return slice(bisect_right(starts, pieces.start) - 1, bisect_right(starts, pieces[-1]))

    axes = trace[name].query_axis, trace[name].key_axis
    return map_slice(trace, name, layer, head, words=True).crop(*map(words_of, axes, sentences))


def received_by_words(trace: Trace) -> tuple[Axis, list[float]]:
    """The words that were read, and what each receives in the last layer, over all heads."""
    name = main_map(trace.maps)
    words = map_slice(trace, name, trace[name].layers[-1], words=True)
    return words.keys, words.received().tolist()


def foreign_slice(
    values: Any, queries: Sequence[object], keys: Sequence[object] | None, allowed: Any
) -> MapSlice:
    """Weights that no run of ours made. Without `keys`, they are the queries.

    One weight for each label makes one row. Axes of size 1, such as a batch of one, are dropped.
    """
    try:
        table = as_array(values).astype(np.float32)
        seen = np.broadcast_to(True if allowed is None else as_array(allowed), table.shape)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"The weights and the mask must be arrays of one shape: {error}",
            f"权重和掩码应是形状相同的数组：{error}",
        ) from error
    if keys is None and table.squeeze().shape == (len(queries),):
        queries, keys = ["α"], queries
    rows, columns = (
        Axis("", tuple(Token(str(label), "text", at, at + 1) for at, label in enumerate(labels)))
        for labels in (queries, queries if keys is None else keys)
    )
    if table.squeeze().shape == tuple(size for size in (len(rows), len(columns)) if size != 1):
        table, seen = (each.reshape(len(rows), len(columns)) for each in (table, seen))
    if table.shape != (len(rows), len(columns)) or not table.size:
        raise InputError(
            f"The weights have shape {table.shape}, and the labels ask for "
            f"{(len(rows), len(columns))}. Give one layer and head, with a label for each row "
            "and column.",
            f"权重的形状是 {table.shape}，而标签要求的是 {(len(rows), len(columns))}。"
            "请只给一层中的一个头，每行、每列各配一个标签。",
        )
    if seen.dtype != bool:
        raise InputError(
            f"allowed must be bool, True where a query may attend: got {seen.dtype}.",
            f"allowed 必须是 bool 类型，True 表示可以看，不能是 {seen.dtype}。",
        )
    if not ((table >= 0) & (table <= 1.001))[seen].all():
        raise InputError(
            "Weights lie between 0 and 1. Put scores through a softmax first.",
            "权重应在 0 到 1 之间。得分请先经过 softmax。",
        )
    if (table[~seen] > 1e-6).any():
        raise InputError(
            "A masked cell has weight. Give the mask that the model really used.",
            "有被遮住的格子带有权重。请给出模型实际使用的掩码。",
        )
    return MapSlice(table, np.where(seen, Masked.NO, Masked.RULE).astype(np.int8), rows, columns)


def as_array(values: Any) -> np.ndarray:
    if hasattr(values, "detach"):  # a tensor, perhaps with gradients, on a GPU or in bfloat16
        values = (values.float() if values.is_floating_point() else values).detach().cpu().numpy()
    return np.asarray(values)


def sees_future(trace: Trace) -> bool:
    return "decoder" in trace and bool(np.triu(trace["decoder"].allowed, 1).any())


def _reasons(trace: Trace, attention: AttentionMap, mask: Mask) -> NDArray[np.int8]:
    change, allowed = trace.intervention, attention.allowed[0, 0]
    pad_rows = np.array([token.kind == "padding" for token in attention.query_axis.tokens])[:, None]
    pad_columns = np.array([token.kind == "padding" for token in attention.key_axis.tokens])
    later = np.triu(np.ones_like(allowed), 1)
    self_attention = attention.name in ("encoder", "decoder")
    reasons = {  # the first that applies
        Masked.NO: allowed,
        Masked.PADDING_QUERY: pad_rows & ("queries" in change.padding),
        Masked.PADDING_KEY: pad_columns & (key_padding(attention.name) in change.padding),
        Masked.EMPTY_ROW: ~allowed.any(axis=1, keepdims=True),
        Masked.WINDOW: mask == own and change.mode != "global",
        Masked.FUTURE: later & (self_attention and not (allowed & later).any()),
        Masked.HIDDEN: ~allowed.any(axis=0),
    }
    conditions = np.broadcast_arrays(*reasons.values())
    return np.select(conditions, list(reasons), Masked.RULE).astype(np.int8)
