"""The tables of figures in the docs and cards, each after a `<!-- figures: NAME -->` mark."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..assets import ASSETS, BUNDLED

Figures = Mapping[str, Any]

_BLOCK = re.compile(r"(<!-- figures: (\S+) -->\n).*?(<!-- /figures -->)", re.DOTALL)
_COLUMNS = {
    "en": "SST-2",
    "zh": "Chinese reviews",
    "zh-en": "zh → en",
    "en-zh": "en → zh",
    "dynasent-1": "DynaSent 1",
    "dynasent-2": "DynaSent 2",
    "ewect": "EWECT",
}
_ROWS = {
    "soft": "Soft, as trained",
    "hard": "Hard, by argmax",
    "draw": "Hard, by a draw (seed 0)",
    "causal": "Encoder under `causal`",
    "window": "Encoder under `window(2)`",
    "local-m": "Local-m",
    "local-p": "Local-p",
    "shifted": "`shift=1000`",
    "stretched": "`stretch=2`",
    "unturned": "No positions",
    "newest": "`budget=16`, the newest",
    "first": "`budget=16`, the first and the newest",
    "attended": "`budget=16`, the most attended and the newest",
}
_BASELINES = {
    "classification": "Baseline: TF-IDF 1-2-grams, linear SVM",
    "translation": "Baseline: the nearest training sentence's translation",
    "language-model": "Baseline: each token's frequency in training",
}
_HEADLINES = {
    "classification": "{:.1f} % on {}",
    "translation": "BLEU {:.1f} {}",
    "language-model": "perplexity {:.1f} in {}",
}


def documents() -> list[Path]:
    """In a checkout, those that may hold a table."""
    root = ASSETS.parent
    return [*root.glob("README.md"), *root.glob("docs/**/*.md"), *ASSETS.glob("models/*/README.md")]


def with_tables(text: str, figures: Figures) -> str:
    return _BLOCK.sub(lambda block: block[1] + _table(block[2], figures) + block[3], text)


def _table(name: str, figures: Figures) -> str:
    if name in BUNDLED:
        return _card(name, figures[name])
    if name.startswith("alignment:"):
        return _alignment(figures[name.removeprefix("alignment:")]["alignment"])
    if name == "headline":
        rows = [[f"`{model}`", _headline(model, figures[model])] for model in BUNDLED]
        return _markdown(["Model", "On the test splits"], rows)
    return _costs({model: figures[model] for model, task in BUNDLED.items() if task == name})


def _column(model: str, name: str) -> str:
    languages = {"en": "English", "zh": "Chinese"}
    return (languages if BUNDLED[model] == "language-model" else _COLUMNS)[name]


def _headline(model: str, entry: Figures) -> str:
    form = _HEADLINES[BUNDLED[model]]
    parts = filter(None, [entry["costs"]["soft"], entry.get("neutral")])
    return ". With neutral, ".join(
        ", ".join(
            form.format(score, _column(model, name)) for name, score in part["scores"].items()
        )
        for part in parts
    )


def _card(model: str, entry: Figures) -> str:
    first = {**entry, "scores": entry["costs"]["soft"]["scores"]}
    if BUNDLED[model] == "translation":
        tables = {"Tatoeba test, sacreBLEU": first}
        tables["STS-B test, chrF"] = {"scores": entry["chrf"]}
        tables["Model-written opinions, chrF"] = {"scores": entry["opinions"]}
    elif BUNDLED[model] == "language-model":
        tables = {"Test perplexity: lower is better": first}
    else:
        tables = {"Two classes: test accuracy, %": first}
        if "neutral" in entry:
            tables["Three classes: test accuracy, %"] = entry["neutral"]
    titles = {
        "scores": f"`{model}`",
        "baseline": _BASELINES[BUNDLED[model]],
        "calibration_error": "The model's calibration error, in points",
    }
    return "\n".join(
        _markdown(
            [heading, *(_column(model, name) for name in table["scores"])],
            (
                [title, *(f"{score:.1f}" for score in table[line].values())]
                for line, title in titles.items()
                if line in table
            ),
        )
        for heading, table in tables.items()
    )


def _alignment(found: Figures) -> str:
    shares, first = np.array(found["shares"]), np.array(found["first_shares"])
    taught = tuple(found["taught"] or ())
    others = sorted((at for at in np.ndindex(shares.shape) if at != taught), key=shares.__getitem__)
    both = np.stack([shares, first], axis=-1)  # (layers, heads, the two columns)
    rows = {"Its one head": both[others[0]]}
    if taught:
        rows = {
            "Layer {}, head {}, which was taught to align".format(*taught): both[taught],
            "The best of the others: layer {}, head {}".format(*others[-1]): both[others[-1]],
            "The median of the others": np.median([both[at] for at in others], axis=0),
        }
    return _markdown(
        [
            "Rows that peak on the right source word, %",
            f"All {found['words']} words",
            f"The {found['first_words']} that begin the source",
        ],
        ([title, *(f"{share:.1f}" for share in row)] for title, row in rows.items()),
    )


def _costs(entries: Figures) -> str:
    columns = [(model, name) for model, entry in entries.items() for name in entry["baseline"]]
    rows = []
    for restriction, title in _ROWS.items():
        found = [
            entries[model]["costs"].get(restriction, {}).get("scores", {}).get(name)
            for model, name in columns
        ]
        if any(score is not None for score in found):
            rows.append([title, *("" if score is None else f"{score:.1f}" for score in found)])
    return _markdown(["", *(f"`{model}`, {_column(model, name)}" for model, name in columns)], rows)


def _markdown(header: list[str], rows: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])
