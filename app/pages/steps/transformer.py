"""The stages around one map of a Transformer, in the order in which that model takes them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .stages import Stage, Value, around, classify, lines, stage

if TYPE_CHECKING:
    from attn_core.models.networks.interfaces import Block

_Q, _K, _V = Value("Q", "q"), Value("K", "k", "keys"), Value("V", "v", "keys")
_UNTURNED = Value("Q", "q_unturned"), Value("K", "k_unturned", "keys")
_TURNED = Value("Q′", "q"), Value("K′", "k", "keys")
_SCORES, _MASKED = Value("S", "scores", "scores"), Value("S", "scores", "masked")
_TO_INFINITY = r"S_{ij} \leftarrow -\infty \quad \text{if }"
_RMS = r"\mathrm{RMSNorm}(y) = \frac{y \odot w}{\sqrt{\mathrm{mean}(y^2) + \epsilon}}"
_MOST_IN_A_BOX = 6


@dataclass(frozen=True)
class Transformer:
    """Of a visitor's model we know what passes through attention, and perhaps its `block`.

    The bundled classifier and translator normalise after adding.
    """

    map_name: str
    block: Block | None
    yours: bool
    turns: bool = False  # this layer has rotary positions
    key_heads: int = 0  # if query heads share them

    def stages(self, pools: bool) -> Iterator[Stage]:
        if self.map_name == "cross":
            formula = r"M = \mathrm{Encoder}(\text{source})"
            yield stage("two_inputs", formula, Value("Y", "stream"), Value("M", "source", "keys"))
        elif not self.yours:
            yield from self._embeddings()
        yield from (each._replace(repeats=True) for each in self._layer())
        if self.block and self.block.pre_norm and self.block.hidden:
            x, last = self._x, f"{self._x}''"
            result = Value(f"{x}̂", "last_normed", layer=-1)
            yield stage("last_norm", rf"\hat{{{x}}} = {self._normed(last)}", result)
        if not self.yours:
            yield from self._output(pools)

    @property
    def _x(self) -> str:
        return "X" if self.map_name == "encoder" else "Y"

    @property
    def _pre_norm(self) -> bool:
        return self.block is not None and self.block.pre_norm

    def _normed(self, formula: str) -> str:
        return rf"\mathrm{{{self.block and self.block.norm}}}({formula})"

    def _bias(self, name: str) -> str:
        return f" + b_{name}"

    def _embeddings(self) -> Iterator[Stage]:
        parts = Value("E", "tokens", layer=0), Value("P", "positions", layer=0)
        summed = Value("E + P", "summed", layer=0)
        formula = lines(r"E_i = W_E[\text{token}_i]", "P_i = W_P[i]")
        yield stage("embeddings", formula, *parts, summed, results=3)
        first, formula = Value(self._x, "stream", layer=0), f"{self._x} = {self._normed('E + P')}"
        yield stage("norm", formula, summed, first, text="first_norm")

    def _layer(self) -> Iterator[Stage]:
        if self.block is None:
            yield from self._attention()
            return
        x, stream = self._x, Value(self._x, "stream")
        joined = Value("[Z₀; Z₁; …]", "joined"), Value("A", "projected")
        formula = r"A = [Z_0; Z_1; \dots]\,W_O" + self._bias("O")
        join = stage("join", formula, *joined, text="join_shared" if self.key_heads else "")
        formula = rf"\hat{{{x}}} = {self._normed(x)}"
        norm = stage("norm", formula, stream, Value(f"{x}̂", "input"))
        if self.block.norm == "RMSNorm":
            norm = norm._replace(formula=lines(formula, _RMS), text="rms_norm")
        added = Value(f"{x}′", "added")
        name = "add_norm" if self.map_name == "encoder" else "add"
        add = self._add(name, f"{x}'", f"{x} + A", stream, added)
        yield from around(*[norm] * self._pre_norm, *self._attention(), join, add)
        if self.block.hidden:
            yield from around(*self._feed_forward(added))

    def _attention(self) -> Iterator[Stage]:
        q, k = _UNTURNED if self.turns else (_Q, _K)
        product = r"Q'K'^\top" if self.turns else r"QK^\top"
        if self.yours:
            text = "own_unturned" if self.turns else ""
            yield stage("own_qkv", r"Q,\; K,\; V", q, k, _V, text=text, results=3)
            yield from self._turn_and_share()
            yield stage("own_scores", rf"S = c \cdot {product} + B", _SCORES)
            yield stage("own_mask", _TO_INFINITY + r"\text{masked}", _MASKED)
        else:
            asks = rf"\hat{{{self._x}}}" if self._pre_norm else self._x
            answers = "M" if self.map_name == "cross" else asks
            inputs = {"Q": asks, "K": answers, "V": answers}
            formula = lines(*(f"{it} = {x}W_{it}{self._bias(it)}" for it, x in inputs.items()))
            text = "qkv_shared" if self.key_heads else ""
            yield stage("qkv", formula, q, k, _V, text=text, results=3)
            yield from self._turn_and_share()
            yield stage("scores", rf"S = \frac{{{product}}}{{\sqrt{{d}}}}", _SCORES)
            if self.map_name == "decoder":
                yield stage("causal_mask", _TO_INFINITY + "j > i", _MASKED)
            else:
                yield stage("key_mask", _TO_INFINITY + r"j \in \mathrm{pad}", _MASKED)
        formula = r"\alpha_{ij} = \frac{e^{S_{ij}}}{\sum_k e^{S_{ik}}}"
        yield stage("softmax", formula, Value("α", "softmax", "softmax"))
        if self.map_name == "encoder" and not self.yours:
            formula = r"\alpha_{ij} \leftarrow 0 \quad \text{if } i \in \mathrm{pad}"
            yield stage("query_mask", formula, Value("α", "softmax", "weights"))
        yield stage("mix", r"Z = \alpha V", _V, Value("Z", "mixed"))

    def _turn_and_share(self) -> Iterator[Stage]:
        if self.turns:
            formula = lines(r"Q'_i = R(i)\,Q_i", r"K'_j = R(j)\,K_j")
            yield stage("turn", formula, *_UNTURNED, *_TURNED, results=2)
        if self.key_heads:
            kinds = _TURNED[1] if self.turns else _K, _V
            kept = [it._replace(key_head=at) for at in range(self.key_heads) for it in kinds]
            formula = r"g = \left\lfloor \frac{h}{H / G} \right\rfloor"
            yield stage("share", formula, *kept, results=min(len(kept), _MOST_IN_A_BOX))

    def _feed_forward(self, added: Value) -> Iterator[Stage]:
        x, hidden = self._x, Value("F", "hidden")
        given = rf"\hat{{{x}}}'" if self._pre_norm else f"{x}'"
        taken = Value(f"{x}̂′", "normed") if self._pre_norm else added
        if self._pre_norm:
            formula = f"{given} = " + self._normed(f"{x}'")
            yield stage("second_norm", formula, added, taken)
        yield self._widening(given, taken, hidden)
        output = Value(f"{x}″", "output")
        yield self._add("second_add", f"{x}''", f"{x}' + FW_2{self._bias('2')}", hidden, output)

    def _widening(self, given: str, *values: Value) -> Stage:
        widened = f"f({given})" if self.yours else rf"\mathrm{{GELU}}({given}W_1 + b_1)"
        text = "own_feed_forward" if self.yours else ""
        return stage("feed_forward", f"F = {widened}", *values, text=text)

    def _add(self, name: str, result: str, total: str, *values: Value) -> Stage:
        texts = ("second_add_norm", "second_add") if name == "second_add" else ("add_norm", "add")
        formula = f"{result} = {total if self._pre_norm else self._normed(total)}"
        return stage(name, formula, *values, text=texts[self._pre_norm])

    def _output(self, pools: bool) -> Iterator[Stage]:
        if pools:
            yield stage(
                "pooled",
                r"r = \frac{1}{n}\sum_{i \notin \mathrm{pad}} X''_i",
                Value("X″", "states", "queries", "pooling", 0),
                Value("r", "pooled", "vector", "pooling", 0),
            )
            yield classify("r")
        elif self.map_name == "cross":
            formula = r"p = \mathrm{softmax}\big((Y''W_r + b_r)\,W_E^\top + b\big)"
            yield stage("vocabulary", formula, Value("p", "logits", "vocabulary", layer=-1))
