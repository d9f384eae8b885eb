"""Which map, layer and forward pass a recorded call belongs to. It has to be guessed."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from .attending import Attending
from .callers import Caller, Callers

_CROSS = re.compile("cross|multihead_attn|encoder_attn|enc_?dec|src_att|EncDec", re.IGNORECASE)
# It weighs experts just as attention weighs tokens.
_ROUTER = re.compile("moe|expert|rout", re.IGNORECASE)


class Spot(NamedTuple):
    """Which attention a step is."""

    name: str  # the module's path
    map: str
    layer: int
    line: str
    run: int  # counts the forward passes
    start: int  # the position of its first query, which is not 0 after a cache


class Filing:
    def __init__(
        self, callers: Callers, maps: Mapping[str, str], expected: Collection[str]
    ) -> None:
        self._callers, self._named, self._expected = callers, maps, expected
        self._outermost: object = None
        self._run, self._counts = 0, Counter[object]()
        self._earlier: dict[object, str] = {}  # the map of each call, from earlier passes
        self._keys: dict[str, int] = {}  # of this pass's decoder calls, by path
        self._decoded: range | None = None  # the positions of their queries

    def spot(self, step: Attending, crosses: bool | None) -> Spot | None:
        """None outside the module. `crosses` is known only of `nn.MultiheadAttention`."""
        if not (caller := self._callers.here()) or _ROUTER.search(type(caller.module).__name__):
            return None
        queries, keys = step.shape[2:]
        # A module may do all its cached steps within one forward.
        goes_on = self._keys.get(caller.path) == keys - queries
        if caller.outermost is not self._outermost or goes_on:
            self._outermost, self._run, self._counts = caller.outermost, self._run + 1, Counter()
            self._keys, self._decoded = {}, None
        name = self._map(caller, step, crosses)
        if name == "decoder":
            self._keys[caller.path], self._decoded = keys, range(max(0, keys - queries), keys)
        rows = self._decoded if name in ("decoder", "cross") else None
        start = rows.start if rows and len(rows) == queries else 0
        self._counts[name] += 1
        return Spot(caller.path, name, self._counts[name] - 1, caller.line, self._run, start)

    def _map(self, caller: Caller, step: Attending, crosses: bool | None) -> str:
        for pattern, name in self._named.items():
            if within(caller.path, [pattern]):
                return name
        call, (queries, keys) = (caller.path, self._counts[caller.path,]), step.shape[2:]
        self._counts[caller.path,] += 1
        if queries < keys and self._earlier.get(call) in ("decoder", "cross"):
            return self._earlier[call]  # a step of writing, with cached keys
        if queries == 1 < keys:
            decodes = self._decoded is not None and len(self._decoded) == 1
            asked = "cross" in self._expected and "pooling" not in self._expected
            return "cross" if decodes or asked else "pooling"
        names = f"{caller.path} {type(caller.module).__name__}"
        if queries != keys or crosses or _CROSS.search(names):
            self._earlier[call] = "cross"
        elif not _sees_ahead(step):
            self._earlier[call] = "decoder"
        else:
            two = crosses is None and self._callers.has_two_sequences()
            self._earlier[call] = "cross" if two else "encoder"
        return self._earlier[call]


def within(path: str, patterns: Sequence[str]) -> bool:
    """A pattern also stands for all that lies below it."""
    return any(fnmatchcase(path, each) or fnmatchcase(path, f"{each}.*") for each in patterns)


def _sees_ahead(step: Attending) -> bool:
    seen = step.weights() > 0 if step.rescaled else step.seen
    return bool(seen.expand(-1, -1, *step.shape[2:]).any(dim=(0, 1)).triu(1).any())
