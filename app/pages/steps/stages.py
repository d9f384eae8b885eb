"""A network as a row of stages: each one's formula, and which of the run's values it shows."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

# How a value is drawn. "queries" and "keys" have a row for each of those tokens.
Form = Literal[
    "queries", "keys", "vector", "scores", "masked", "softmax", "weights", "class", "vocabulary"
]
GRIDS = ("scores", "masked", "softmax", "weights")


class Value(NamedTuple):
    symbol: str
    recorded_as: str  # its name in trace.detail
    form: Form = "queries"
    map_name: str | None = None  # if not the path's own map
    layer: int | None = None  # if not the chosen layer; -1 is the last
    key_head: int | None = None  # if not the one that the chosen head reads


class Stage(NamedTuple):
    name: str  # in the address
    formula: str
    values: tuple[Value, ...]
    text: str  # its title is the string stage.TEXT, and its explanation stage.TEXT.about[.MAP]
    results: int = 1  # how many of the last values it makes. The diagram shows those
    repeats: bool = False  # in every layer
    residual: Literal["", "leaves", "joins"] = ""  # it leaves before this stage, or joins in it


def stage(name: str, formula: str, *values: Value, text: str = "", results: int = 1) -> Stage:
    return Stage(name, formula, values, text or name, results)


def lines(*formulas: str) -> str:
    aligned = r"\\".join(each.replace("=", "&=", 1) for each in formulas)
    return rf"\begin{{aligned}}{aligned}\end{{aligned}}"


def around(*stages: Stage) -> Iterator[Stage]:
    """With a path that goes around them, and joins in the last."""
    first, *between, last = stages
    yield from (first._replace(residual="leaves"), *between, last._replace(residual="joins"))


def classify(symbol: str) -> Stage:
    return stage(
        "class",
        rf"p = \mathrm{{softmax}}\!\left(\frac{{{symbol}W_c + b_c}}{{\tau}}\right)",
        Value("p", "logits", "class", "pooling", 0),
    )


_H, _R = Value("H", "states", "keys"), Value("R", "pooled", "vector")
BILSTM_STAGES = (
    stage("embeddings", r"E_i = W_E[\text{token}_i]", Value("E", "tokens", "keys"), text="lookup"),
    stage("states", r"h_i = \overrightarrow{h_i} + \overleftarrow{h_i}", _H),
    *around(
        stage("tanh", r"M = \tanh(H)", Value("M", "tanh", "keys")),
        stage(
            "scores",
            r"s_i = M_i \cdot W",
            Value("W", "w", "vector"),
            Value("s", "scores", "scores"),
        ),
        stage(
            "alpha", r"\alpha = \mathrm{softmax}(\tanh(H) \cdot W)", Value("α", "alpha", "weights")
        ),
        stage("sum", r"R = \sum_i \alpha_i h_i", _H, _R),
    ),
    stage("squash", r"H_r = \tanh(R)", _R, Value("Hᵣ", "squashed", "vector")),
    classify("H_r"),
)
