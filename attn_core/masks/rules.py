"""What each mask allows. q and k are token positions from 0, as on a map's axes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from numbers import Integral
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, quoted

Grid = NDArray[np.bool_]
Positions = NDArray[np.int64]

MAX_NUMBER = 1_000_000


class Definition(NamedTuple):
    allows: Callable[..., Grid]  # (q, k, *numbers), broadcast to (Tq, Tk)
    numbers: int | None = 0  # how many it takes; None is one or more
    least: int = 0
    uses_query: bool = True


DEFINITIONS = {
    "full": Definition(lambda q, k: k >= 0, uses_query=False),
    "causal": Definition(lambda q, k: k <= q),
    "window": Definition(lambda q, k, r: abs(q - k) <= r, 1),
    "dilated": Definition(lambda q, k, n: (q - k) % n == 0, 1, least=1),
    "block": Definition(lambda q, k, n: q // n == k // n, 1, least=1),
    "prefix": Definition(lambda q, k, n: (k < n) | (k <= q), 1),
    "anchor": Definition(lambda q, k, *at: np.isin(q, at) | np.isin(k, at), None),
    "hide": Definition(lambda q, k, *at: ~np.isin(k, at), None, uses_query=False),
}


class Mask(ABC):
    """A rule for which query may attend to which key."""

    _precedence: ClassVar[int] = 3

    def allowed(self, queries: int, keys: int, own: Grid | None = None, *, start: int = 0) -> Grid:
        """True where q may attend to k, shaped (..., queries, keys).

        `own` is the model's own rule, which the mask `own` stands for; by default it allows all.
        `start` is the position of the first query.
        """
        everything = np.ones((queries, keys), dtype=bool)
        q, k = np.arange(start, start + queries)[:, None], np.arange(keys)[None, :]
        return everything & self._allows(q, k, everything if own is None else own)

    @property
    def uses_query(self) -> bool:
        """Whether the rule depends on the query's position, which a pooling map does not have."""
        return any(DEFINITIONS[rule.name].uses_query for rule in self._rules())

    @abstractmethod
    def _allows(self, q: Positions, k: Positions, own: Grid) -> Grid: ...

    @abstractmethod
    def _rules(self) -> Iterator[Rule]: ...

    def _inside(self, outer: Mask) -> str:
        return f"({self})" if self._precedence < outer._precedence else str(self)

    def __and__(self, other: Mask) -> Mask:
        return All.of(self, other) if isinstance(other, Mask) else NotImplemented

    def __or__(self, other: Mask) -> Mask:
        return Either.of(self, other) if isinstance(other, Mask) else NotImplemented

    def __invert__(self) -> Mask:
        return Not(self)

    def __bool__(self) -> bool:
        # `causal and window(2)` would silently mean `window(2)`.
        raise TypeError("Combine masks with &, | and ~, not with and, or and not.")

    def __repr__(self) -> str:
        return f"<mask {self}>"


@dataclass(frozen=True, repr=False)
class Own(Mask):
    def _allows(self, q: Positions, k: Positions, own: Grid) -> Grid:
        return own

    def _rules(self) -> Iterator[Rule]:
        return iter(())

    def __str__(self) -> str:
        return "own"


@dataclass(frozen=True, repr=False)
class Rule(Mask):
    """One of DEFINITIONS, with its numbers."""

    name: str
    numbers: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        name, (_, count, least, _) = self.name, DEFINITIONS[self.name]
        if count == 0 and self.numbers:
            raise InputError(f"{name} takes no number.", f"{name} 不带数字。")
        if count == 1 and len(self.numbers) != 1:
            raise InputError(
                f"{name} takes one number, as in {name}(2).",
                f"{name} 需要一个数字，例如 {name}(2)。",
            )
        if count is None and not self.numbers:
            raise InputError(
                f"{name} takes one or more positions, as in {name}(1, 3).",
                f"{name} 需要至少一个位置，例如 {name}(1, 3)。",
            )
        for number in self.numbers:
            whole = isinstance(number, Integral) and not isinstance(number, bool)
            if not whole or not least <= number <= MAX_NUMBER:
                raise InputError(
                    f"{name} takes whole numbers from {least} to {MAX_NUMBER:,}, "
                    f"not {quoted(number)}.",
                    f"{name} 需要 {least} 到 {MAX_NUMBER:,} 的整数，不能是 {quoted(number)}。",
                )
        object.__setattr__(self, "numbers", tuple(int(number) for number in self.numbers))

    def _allows(self, q: Positions, k: Positions, own: Grid) -> Grid:
        return DEFINITIONS[self.name].allows(q, k, *self.numbers)

    def _rules(self) -> Iterator[Rule]:
        yield self

    def __str__(self) -> str:
        numbers = ", ".join(map(str, self.numbers))
        return f"{self.name}({numbers})" if numbers else self.name


@dataclass(frozen=True, repr=False)
class Not(Mask):
    part: Mask
    _precedence = 2

    def _allows(self, q: Positions, k: Positions, own: Grid) -> Grid:
        return ~self.part._allows(q, k, own)

    def _rules(self) -> Iterator[Rule]:
        return self.part._rules()

    def __str__(self) -> str:
        return f"~{self.part._inside(self)}"


@dataclass(frozen=True, repr=False)
class Chain(Mask):
    """Masks joined by one operator. Kept flat, so that grouping does not affect equality."""

    parts: tuple[Mask, ...]
    _symbol: ClassVar[str]
    _combine: ClassVar[np.ufunc]

    @classmethod
    def of(cls, *masks: Mask) -> Mask:
        flat = (mask.parts if isinstance(mask, cls) else (mask,) for mask in masks)
        return cls(sum(flat, ()))

    def _allows(self, q: Positions, k: Positions, own: Grid) -> Grid:
        return reduce(self._combine, (part._allows(q, k, own) for part in self.parts))

    def _rules(self) -> Iterator[Rule]:
        return (rule for part in self.parts for rule in part._rules())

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


def dilated(step: int) -> Mask:
    """Every `step`-th key, counted from the query."""
    return Rule("dilated", (step,))


def block(size: int) -> Mask:
    """Keys in the same block of `size` tokens as the query."""
    return Rule("block", (size,))


def prefix(length: int) -> Mask:
    """Causal, except that everyone sees the first `length` tokens."""
    return Rule("prefix", (length,))


def anchor(*positions: int) -> Mask:
    """These tokens see everyone, and everyone sees them."""
    return Rule("anchor", positions)


def hide(*positions: int) -> Mask:
    """Nobody sees these tokens."""
    return Rule("hide", positions)
