"""The stages of Step by step: each one's formula, and which of the run's values it shows."""

from typing import Literal, NamedTuple

from ...store import BILSTM, CLASSIFIER, TRANSLATOR

# How a value is drawn. "queries" and "keys" have a row for each of those tokens.
Form = Literal[
    "queries", "keys", "vector", "scores", "masked", "softmax", "weights", "class", "vocabulary"
]


class Value(NamedTuple):
    symbol: str
    recorded_as: str  # its name in trace.detail
    form: Form
    map_name: str | None = None  # if not the path's own map
    layer: int | None = None  # if not the chosen layer; -1 is the last


class Stage(NamedTuple):
    name: str  # its title is the string stage.NAME; its text is stage.NAME.about[.PATH]
    formula: str
    values: tuple[Value, ...]


class Path(NamedTuple):
    model: str
    map_name: str
    stages: tuple[Stage, ...]


def _stage(name: str, formula: str, *values: Value) -> Stage:
    return Stage(name, formula, values)


def _lines(*lines: str) -> str:
    return (
        r"\begin{aligned}"
        + r"\\".join(line.replace("=", "&=", 1) for line in lines)
        + r"\end{aligned}"
    )


def _embeddings(formula: str, symbol: str) -> Stage:
    return _stage(
        "embeddings",
        formula,
        Value("E", "tokens", "queries", layer=0),
        Value("P", "positions", "queries", layer=0),
        Value(symbol, "stream", "queries", layer=0),
    )


def _qkv(queries: str, keys: str) -> Stage:
    return _stage(
        "qkv",
        _lines(f"Q = {queries}W_Q + b_Q", f"K = {keys}W_K + b_K", f"V = {keys}W_V + b_V"),
        Value("Q", "q", "queries"),
        Value("K", "k", "keys"),
        Value("V", "v", "keys"),
    )


_SCORES = _stage("scores", r"S = \frac{QK^\top}{\sqrt{d}}", Value("S", "scores", "scores"))
_KEY_MASK = _stage(
    "key_mask",
    r"S_{ij} \leftarrow -\infty \quad \text{if } j \in \mathrm{pad}",
    Value("S", "scores", "masked"),
)
_SOFTMAX = _stage(
    "softmax",
    r"\alpha_{ij} = \frac{e^{S_{ij}}}{\sum_k e^{S_{ik}}}",
    Value("α", "softmax", "softmax"),
)
_MIX = _stage("mix", r"Z = \alpha V", Value("V", "v", "keys"), Value("Z", "mixed", "queries"))
_JOIN = _stage(
    "join",
    r"A = [Z_0; Z_1; \dots]\,W_O + b_O",
    Value("[Z₀; Z₁; …]", "joined", "queries"),
    Value("A", "projected", "queries"),
)
_ADD = _stage("add", "Y' = Y + A", Value("Y", "stream", "queries"), Value("Y′", "added", "queries"))


def _class(symbol: str) -> Stage:
    return _stage(
        "class",
        rf"p = \mathrm{{softmax}}\!\left(\frac{{{symbol}W_c + b_c}}{{\tau}}\right)",
        Value("p", "logits", "class", "pooling", 0),
    )


PATHS = {
    "encoder": Path(
        CLASSIFIER,
        "encoder",
        (
            _embeddings(r"X = \mathrm{LayerNorm}(E + P)", "X"),
            _qkv("X", "X"),
            _SCORES,
            _KEY_MASK,
            _SOFTMAX,
            _stage(
                "query_mask",
                r"\alpha_{ij} \leftarrow 0 \quad \text{if } i \in \mathrm{pad}",
                Value("α", "softmax", "weights"),
            ),
            _MIX,
            _JOIN,
            _stage(
                "add_norm",
                r"X' = \mathrm{LayerNorm}(X + A)",
                Value("X", "stream", "queries"),
                Value("X′", "added", "queries"),
            ),
            _stage(
                "feed_forward",
                _lines(
                    r"F = \mathrm{GELU}(X'W_1 + b_1)", r"X'' = \mathrm{LayerNorm}(X' + FW_2 + b_2)"
                ),
                Value("F", "hidden", "queries"),
                Value("X″", "output", "queries"),
            ),
            _stage(
                "pooled",
                r"r = \frac{1}{n}\sum_{i \notin \mathrm{pad}} X''_i",
                Value("X″", "states", "queries", "pooling", 0),
                Value("r", "pooled", "vector", "pooling", 0),
            ),
            _class("r"),
        ),
    ),
    "decoder": Path(
        TRANSLATOR,
        "decoder",
        (
            _embeddings("Y = E + P", "Y"),
            _stage(
                "norm",
                r"\hat{Y} = \mathrm{LayerNorm}(Y)",
                Value("Y", "stream", "queries"),
                Value("Ŷ", "input", "queries"),
            ),
            _qkv(r"\hat{Y}", r"\hat{Y}"),
            _SCORES,
            _stage(
                "causal_mask",
                r"S_{ij} \leftarrow -\infty \quad \text{if } j > i",
                Value("S", "scores", "masked"),
            ),
            _SOFTMAX,
            _MIX,
            _JOIN,
            _ADD,
        ),
    ),
    "cross": Path(
        TRANSLATOR,
        "cross",
        (
            _stage(
                "two_inputs",
                _lines(r"\hat{Y} = \mathrm{LayerNorm}(Y)", r"M = \mathrm{Encoder}(\text{source})"),
                Value("Ŷ", "input", "queries"),
                Value("M", "source", "keys"),
            ),
            _qkv(r"\hat{Y}", "M"),
            _SCORES,
            _KEY_MASK,
            _SOFTMAX,
            _MIX,
            _JOIN,
            _ADD,
            _stage(
                "feed_forward",
                _lines(
                    r"F = \mathrm{GELU}(\mathrm{LayerNorm}(Y')W_1 + b_1)", "Y'' = Y' + FW_2 + b_2"
                ),
                Value("F", "hidden", "queries"),
                Value("Y″", "output", "queries"),
            ),
            _stage(
                "vocabulary",
                r"p = \mathrm{softmax}\big(\mathrm{LayerNorm}(Y'')\,W_E^\top\big)",
                Value("p", "logits", "vocabulary", layer=-1),
            ),
        ),
    ),
    "bilstm": Path(
        BILSTM,
        "pooling",
        (
            _stage("embeddings", r"E_i = W_E[\text{token}_i]", Value("E", "tokens", "keys")),
            _stage(
                "states",
                r"h_i = \overrightarrow{h_i} + \overleftarrow{h_i}",
                Value("H", "states", "keys"),
            ),
            _stage("tanh", r"M = \tanh(H)", Value("M", "tanh", "keys")),
            _stage(
                "scores",
                r"s = M \cdot W",
                Value("W", "w", "vector"),
                Value("s", "scores", "scores"),
            ),
            _stage(
                "alpha",
                r"\alpha = \mathrm{softmax}(\tanh(H) \cdot W)",
                Value("α", "alpha", "weights"),
            ),
            _stage(
                "sum",
                r"R = \sum_i \alpha_i h_i",
                Value("H", "states", "keys"),
                Value("R", "pooled", "vector"),
            ),
            _stage(
                "squash",
                r"H_r = \tanh(R)",
                Value("R", "pooled", "vector"),
                Value("Hᵣ", "squashed", "vector"),
            ),
            _class("H_r"),
        ),
    ),
}

# Of another model we see only what passes through the attention function.
YOUR_STAGES = (
    _stage("own_qkv", r"Q,\; K,\; V", *_qkv("X", "X").values),
    _stage("own_scores", r"S = c \cdot QK^\top + B", *_SCORES.values),
    _stage("own_mask", r"S_{ij} \leftarrow -\infty \quad \text{if masked}", *_KEY_MASK.values),
    _SOFTMAX,
    _MIX,
)
