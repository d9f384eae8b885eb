"""What each mask allows. q and k are token positions from 0, as on a map's axes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from numbers import Integral
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, quoted, whole_number
from ..text.tokens import Box
from .positions import (
    MAX_NUMBER,
    Extent,
    Line,
    Position,
    Region,
    Sought,
    Span,
    Word,
    checked,
    no_picture,
)

Grid = NDArray[np.bool_]

MAX_OPERATORS = 100  # one inside the other. Printing, hashing and saving a mask all recurse


class Definition(NamedTuple):
    allows: Callable[..., Grid]  # (q, k, *numbers), broadcast to (Tq, Tk)
    numbers: int = 0  # how many it takes
    least: int = 0
    uses_query: bool = True
    positions_on: str = ""  # it takes positions instead, on these axes, and gets q and k as Lines


DEFINITIONS = {
    "full": Definition(lambda q, k: k >= 0, uses_query=False),
    "causal": Definition(lambda q, k: k <= q),
    "window": Definition(lambda q, k, r: abs(q - k) <= r, 1),
    "dilated": Definition(lambda q, k, n: (q - k) % n == 0, 1, least=1),
    "block": Definition(lambda q, k, n: q // n == k // n, 1, least=1),
    "prefix": Definition(lambda q, k, n: (k < n) | (k <= q), 1),
    "anchor": Definition(lambda q, k, at: q.among(at) | k.among(at), positions_on="qk"),
    "hide": Definition(lambda q, k, at: ~k.among(at), uses_query=False, positions_on="k"),
    "queries": Definition(lambda q, k, at: q.among(at), positions_on="q"),
    "keys": Definition(lambda q, k, at: k.among(at), uses_query=False, positions_on="k"),
}


class Mask(ABC):
    """A rule for which query may attend to which key."""

    _precedence: ClassVar[int] = 3
    __array_ufunc__ = None  # so that NumPy leaves `array & mask` to us

    def allowed(
        self,
        queries: int,
        keys: int,
        own: Grid | None = None,
        *,
        start: int = 0,
        lengths: tuple[Any, Any] | None = None,
    ) -> Grid:
        """True where q may attend to k, shaped (..., queries, keys).

        `own` is the model's own rule, which the mask `own` stands for; by default it allows all.
        `start` is the position of the first query. Negative positions count back from the
        `lengths` of the two axes, by default from the grid's edges.

        A mask that would block everything, only because the text lacks its words, changes nothing.
        """
        mask = Own() if self._without_words() is False else self
        return mask.cells(queries, keys, own, start=start, lengths=lengths)

    def cells(
        self,
        queries: int,
        keys: int,
        own: Grid | None = None,
        *,
        start: int = 0,
        lengths: tuple[Any, Any] | None = None,
    ) -> Grid:
        """Where the expression is true. The arguments are those of `allowed`."""
        everything = np.ones((queries, keys), dtype=bool)
        down, across = lengths or (start + queries, keys)
        q = Line(np.arange(start, start + queries)[:, None], down, 0)
        k = Line(np.arange(keys)[None, :], across, 1)
        return everything & self._allows(q, k, everything if own is None else own)

    @property
    def sought(self) -> list[Sought]:
        rules = (leaf for leaf in self.leaves() if isinstance(leaf, Rule))
        return [each for rule in rules for each in rule.numbers if isinstance(each, Sought)]

    @property
    def words(self) -> list[Word]:
        return [each for each in self.sought if isinstance(each, Word)]

    @property
    def needs_picture(self) -> bool:
        has_box = any(isinstance(each, Region) for each in self.sought)
        return has_box or any(isinstance(leaf, Near) for leaf in self.leaves())

    @property
    def needs_locating(self) -> bool:
        """Its cells depend on the input, and not only on that input's length."""
        return bool(self.words) or self.needs_picture

    def located(self, queries: Extent, keys: Extent) -> Mask:
        """The same mask, with its words and patches found in these axes."""
        return self

    def _without_words(self) -> bool | None:
        """Its value in every cell, if words that were not found settle that."""
        return None

    @property
    def uses_query(self) -> bool:
        """Whether the rule depends on the query's position, which a pooling map does not have."""
        return any(leaf.uses_query for leaf in self.leaves())

    def check(self, queries: Extent, keys: Extent) -> None:
        """Refuse what does not fit a map with these axes."""
        for leaf in self.leaves():
            leaf.check(queries, keys)

    @abstractmethod
    def leaves(self) -> Iterator[Leaf]:
        """The masks that the operators join."""

    @abstractmethod
    def _allows(self, q: Line, k: Line, own: Grid) -> Grid: ...

    def _inside(self, outer: Mask) -> str:
        return f"({self})" if self._precedence < outer._precedence else str(self)

    def __and__(self, other: Any) -> Mask:
        return All.of(self, as_mask(other)) if is_mask(other) else NotImplemented

    def __or__(self, other: Any) -> Mask:
        return Either.of(self, as_mask(other)) if is_mask(other) else NotImplemented

    def __rand__(self, other: Any) -> Mask:
        return as_mask(other) & self if is_mask(other) else NotImplemented

    def __ror__(self, other: Any) -> Mask:
        return as_mask(other) | self if is_mask(other) else NotImplemented

    def __invert__(self) -> Mask:
        return Not(self)

    def __bool__(self) -> bool:
        # `causal and window(2)` would silently mean `window(2)`.
        raise TypeError("Combine masks with &, | and ~, not with and, or and not.")

    def __repr__(self) -> str:
        return f"<mask {self}>"


class Leaf(Mask):
    @property
    def uses_query(self) -> bool:
        return False

    def check(self, queries: Extent, keys: Extent) -> None:
        pass

    def leaves(self) -> Iterator[Leaf]:
        yield self


@dataclass(frozen=True, repr=False)
class Own(Leaf):
    def _allows(self, q: Line, k: Line, own: Grid) -> Grid:
        return own

    def __str__(self) -> str:
        return "own"


@dataclass(frozen=True, repr=False)
class Rule(Leaf):
    """One of DEFINITIONS, with its numbers or positions."""

    name: str
    numbers: tuple[Position, ...] = ()

    def __post_init__(self) -> None:
        found = checked(self.name, self.numbers) if self.positions_on else self._sizes()
        object.__setattr__(self, "numbers", found)

    @property
    def uses_query(self) -> bool:
        return DEFINITIONS[self.name].uses_query

    @property
    def positions_on(self) -> str:
        return DEFINITIONS[self.name].positions_on

    def check(self, queries: Extent, keys: Extent) -> None:
        strict = self.numbers
        if self.name in ("anchor", "hide"):  # programs rely on hide(99) matching nothing
            strict = tuple(each for each in strict if not isinstance(each, int) or each < 0)
        # So that one mask serves a whole file, 7.. may begin after a short text has ended.
        strict = tuple(
            each
            for each in strict
            if not (isinstance(each, Span) and each.last is None and each.first >= 0)
        )
        for axis in self.positions_on:
            (queries if axis == "q" else keys).resolved(strict, quoted(str(self)))

    def located(self, queries: Extent, keys: Extent) -> Mask:
        def found(sought: Sought) -> Sought:
            sides = (
                extent.positions_of(sought, quoted(str(self))) if axis in self.positions_on else ()
                for axis, extent in (("q", queries), ("k", keys))
            )
            return replace(sought, found=tuple(sides))

        return Rule(
            self.name, tuple(found(n) if isinstance(n, Sought) else n for n in self.numbers)
        )

    def _without_words(self) -> bool | None:
        lacking = (isinstance(each, Word) and each.found == ((), ()) for each in self.numbers)
        return self.name == "hide" if self.numbers and all(lacking) else None

    def _sizes(self) -> tuple[int, ...]:
        name, (_, count, least, *_) = self.name, DEFINITIONS[self.name]
        if count == 0 and self.numbers:
            raise InputError(f"{name} takes no number.", f"{name} 不带数字。")
        if count == 1 and len(self.numbers) != 1:
            raise InputError(
                f"{name} takes one number, as in {name}(2).",
                f"{name} 需要一个数字，例如 {name}(2)。",
            )
        sizes: tuple[Any, ...] = self.numbers
        for size in sizes:
            whole = isinstance(size, Integral) and not isinstance(size, bool)
            if not whole or not least <= size <= MAX_NUMBER:
                shown = str(size) if isinstance(size, Span | Sought) else quoted(size)
                raise InputError(
                    f"{name} takes whole numbers from {least} to {MAX_NUMBER:,}, not {shown}.",
                    f"{name} 需要 {least} 到 {MAX_NUMBER:,} 的整数，不能是 {shown}。",
                )
        return tuple(map(int, sizes))

    def _allows(self, q: Line, k: Line, own: Grid) -> Grid:
        allows = DEFINITIONS[self.name].allows
        return (
            allows(q, k, self.numbers) if self.positions_on else allows(q.at, k.at, *self.numbers)
        )

    def __str__(self) -> str:
        numbers = ", ".join(map(str, self.numbers))
        return f"{self.name}({numbers})" if numbers else self.name


@dataclass(frozen=True, repr=False)
class Near(Leaf):
    """A window in two dimensions. It leaves alone the tokens that are no patches."""

    radius: int
    grid: tuple[int, int, int] | None = field(default=None, compare=False)  # as Patches begins

    def __post_init__(self) -> None:
        object.__setattr__(self, "radius", whole_number("near", self.radius, 0, MAX_NUMBER))

    @property
    def uses_query(self) -> bool:
        return True

    def check(self, queries: Extent, keys: Extent) -> None:
        self.located(queries, keys)

    def located(self, queries: Extent, keys: Extent) -> Mask:
        if keys.patches is None or queries.patches != keys.patches:
            raise no_picture(quoted(str(self)))
        return Near(self.radius, keys.patches[:3])

    def _allows(self, q: Line, k: Line, own: Grid) -> Grid:
        if self.grid is None:
            raise no_picture(quoted(str(self)))
        first, rows, columns = self.grid
        (q_row, q_column), (k_row, k_column) = (divmod(it.at - first, columns) for it in (q, k))
        are_patches = (q_row >= 0) & (q_row < rows) & (k_row >= 0) & (k_row < rows)
        distance = np.maximum(abs(q_row - k_row), abs(q_column - k_column))
        return (distance <= self.radius) | ~are_patches

    def __str__(self) -> str:
        return f"near({self.radius})"


@dataclass(frozen=True, repr=False)
class Cells(Leaf):
    """A user's array. One of a single row holds for every query."""

    shape: tuple[int, int]
    content: bytes

    @classmethod
    def of(cls, values: Any) -> Cells:
        kind, shape = str(values.dtype).removeprefix("torch."), tuple(values.shape)
        if kind != "bool":  # 0 means "allowed" in an additive mask, the opposite in 0/1
            raise InputError(
                f"A mask array must be bool, True where a query may attend, not {kind}. "
                "Convert it, as with array != 0 for a mask of 0 and 1.",
                f"掩码数组必须是 bool 类型，True 表示可以看，不能是 {kind}。"
                "请先转换，例如 0/1 掩码可写成 array != 0。",
            )
        if not shape or 0 in shape or any(size != 1 for size in shape[:-2]):
            raise InputError(
                f"A mask array has the shape (queries, keys), not {shape}. "
                "Give one table, and confine it with layers and heads.",
                f"掩码数组的形状应是 (查询, 键)，不能是 {shape}。"
                "请只给一张表，再用 layers 和 heads 限定范围。",
            )
        grid = np.asarray(values.cpu() if hasattr(values, "cpu") else values)
        return cls((grid.size // shape[-1], shape[-1]), grid.tobytes())

    @property
    def grid(self) -> Grid:
        return np.frombuffer(self.content, bool).reshape(self.shape)

    @property
    def uses_query(self) -> bool:
        return self.shape[0] > 1

    def check(self, queries: Extent, keys: Extent) -> None:
        if keys.grows or (queries.grows and self.uses_query):
            raise InputError(
                "A mask array cannot fit a map that grows while the model writes. "
                "Give a target, or write the mask as an expression.",
                "模型边写边增长的注意力图无法使用掩码数组。请给定 target，或改用掩码表达式。",
            )
        self._fit(queries.most, keys.most)

    def _fit(self, queries: int, keys: int) -> None:
        if self.shape not in ((queries, keys), (1, keys)):
            raise InputError(
                f"The mask array has the shape {self.shape}, and the map {(queries, keys)}. "
                "Give it a row for each query and a column for each key, special tokens included.",
                f"掩码数组的形状是 {self.shape}，而注意力图是 {(queries, keys)}。"
                "每个查询一行，每个键一列，特殊词元也算在内。",
            )

    def _allows(self, q: Line, k: Line, own: Grid) -> Grid:
        self._fit(q.at.size, k.at.size)
        return self.grid

    def __str__(self) -> str:
        return "[an array of {} × {}]".format(*self.shape)


def is_mask(value: object) -> bool:
    """Or an array or a tensor, which may stand for one."""
    return isinstance(value, Mask) or (hasattr(value, "shape") and hasattr(value, "dtype"))


def as_mask(value: Any) -> Mask:
    return value if isinstance(value, Mask) else Cells.of(value)


class Operator(Mask):
    parts: tuple[Mask, ...]

    def __post_init__(self) -> None:
        if self.depth > MAX_OPERATORS:
            raise InputError(
                f"The mask is nested more than {MAX_OPERATORS} deep. Simplify it, or give a "
                "bool array.",
                f"掩码嵌套超过了 {MAX_OPERATORS} 层。请简化，或改用 bool 数组。",
            )

    @cached_property
    def depth(self) -> int:
        return 1 + max((part.depth for part in self.parts if isinstance(part, Operator)), default=0)

    def leaves(self) -> Iterator[Leaf]:
        return (leaf for part in self.parts for leaf in part.leaves())


@dataclass(frozen=True, repr=False)
class Not(Operator):
    part: Mask
    _precedence = 2

    @property
    def parts(self) -> tuple[Mask, ...]:  # type: ignore[override]
        return (self.part,)

    def _allows(self, q: Line, k: Line, own: Grid) -> Grid:
        return ~self.part._allows(q, k, own)

    def located(self, queries: Extent, keys: Extent) -> Mask:
        return Not(self.part.located(queries, keys))

    def _without_words(self) -> bool | None:
        return None if (value := self.part._without_words()) is None else not value

    def __str__(self) -> str:
        return f"~{self.part._inside(self)}"


@dataclass(frozen=True, repr=False)
class Chain(Operator):
    """Masks joined by one operator. Kept flat, so that grouping does not affect equality."""

    parts: tuple[Mask, ...]
    _symbol: ClassVar[str]
    _combine: ClassVar[np.ufunc]

    @classmethod
    def of(cls, *masks: Mask) -> Mask:
        flat = (mask.parts if isinstance(mask, cls) else (mask,) for mask in masks)
        return cls(sum(flat, ()))

    def _allows(self, q: Line, k: Line, own: Grid) -> Grid:
        return reduce(self._combine, (part._allows(q, k, own) for part in self.parts))

    def located(self, queries: Extent, keys: Extent) -> Mask:
        return type(self)(tuple(part.located(queries, keys) for part in self.parts))

    def _without_words(self) -> bool | None:
        values, decisive = {part._without_words() for part in self.parts}, self._symbol == "|"
        return decisive if decisive in values else None if None in values else not decisive

    def __str__(self) -> str:
        return f" {self._symbol} ".join(part._inside(self) for part in self.parts)


class All(Chain):
    _symbol, _combine, _precedence = "&", np.logical_and, 1


class Either(Chain):
    _symbol, _combine, _precedence = "|", np.logical_or, 0


own: Mask = Own()
full: Mask = Rule("full")
causal: Mask = Rule("causal")


def window(radius: int) -> Mask:
    """Keys at most `radius` positions away."""
    return Rule("window", (radius,))


def near(radius: int) -> Mask:
    """In a picture, patches at most `radius` rows and columns away. The class token sees all."""
    return Near(radius)


def box(left: float, top: float, right: float, bottom: float) -> Region:
    """A position for the calls below: `hide(box(0, 0, 0.5, 1))` hides a picture's left half."""
    return Region(Box(left, top, right, bottom))


def dilated(step: int) -> Mask:
    """Every `step`-th key, counted from the query."""
    return Rule("dilated", (step,))


def block(size: int) -> Mask:
    """Keys in the same block of `size` tokens as the query."""
    return Rule("block", (size,))


def prefix(length: int) -> Mask:
    """Causal, except that everyone sees the first `length` tokens."""
    return Rule("prefix", (length,))


def anchor(*positions: Any) -> Mask:
    """These tokens see everyone, and everyone sees them."""
    return Rule("anchor", positions)


def hide(*positions: Any) -> Mask:
    """Nobody sees these tokens. Here and below, a string is a word: `hide("not")`."""
    return Rule("hide", positions)


def queries(*positions: Any) -> Mask:
    """The rows of these tokens."""
    return Rule("queries", positions)


def keys(*positions: Any) -> Mask:
    """The columns of these tokens. `own & ~(queries(5) & keys(2))` cuts one link."""
    return Rule("keys", positions)
