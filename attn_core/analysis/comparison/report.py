"""A comparison in words: one sentence on what it shows, and its table as a reader wants it."""

from pathlib import Path
from typing import Any

import pandas as pd

from ...tables import markup, spreadsheets
from ...text.language import Language
from ...text.phrases import Phrases
from .statistics import LEVEL
from .table import ALL

say = Phrases(Path(__file__).with_name("strings.toml")).say

SUFFIXES = (*spreadsheets.SUFFIXES, *markup.SUFFIXES)
_NAMED = 3  # differences, in one sentence


def described(frame: pd.DataFrame, language: Language = "en") -> pd.DataFrame:
    """With its words, which must come from all its rows: a user may sort them, or drop some."""
    languages: tuple[Language, ...] = ("en", "zh")
    frame.attrs["summary"], frame.attrs["baseline"] = summary(frame, language), frame["change"][0]
    frame.attrs["captions"] = {it: f"{summary(frame, it)} {notes(frame, it)}" for it in languages}
    return frame


def summary(frame: pd.DataFrame, language: Language = "en") -> str:
    """About all the texts, whichever groups the table has too."""
    rows = frame[frame["group"] == ALL] if "group" in frame else frame
    if "accuracy" not in rows or rows["accuracy"].isna().all():
        return say("no_shared_labels" if rows["model"].nunique() > 1 else "no_labels", language)
    top, tests = rows.iloc[0], rows.dropna(subset="p_adjusted").sort_values("p_adjusted")
    if tests.empty:
        return say("alone", language, name=_name(rows, top, language), **_numbers(top))
    allowing = say("allowing", language, count=len(tests)) if len(tests) > 1 else ""
    clear = tests[tests["p_adjusted"] < LEVEL]
    if clear.empty:
        unadjusted = tests["model_p"].fillna(tests["p"]) if "model_p" in tests else tests["p"]
        best = tests.loc[unadjusted.idxmin()]
        facts = _difference(rows, best, language) | {"p": _p(best["p_adjusted"], "= ")}
        tie = facts["ours"] == facts["theirs"]
        key = "all_chance" if len(tests) > 1 else "tie" if tie else "chance"
        return say(key, language, allowing=allowing, texts=top["texts"], **facts)
    named = (_difference(rows, row, language) for _, row in clear.head(_NAMED).iterrows())
    found = [say("worse" if each["lower"] else "better", language, **each) for each in named]
    if more := len(clear) - len(found):
        found.append(say("more", language, count=more))
    rest = len(tests) - len(clear)
    others = say("one_other" if rest == 1 else "others", language, count=rest) if rest else ""
    listed = say("separator", language).join(found)
    return say("clear", language, texts=top["texts"], allowing=allowing, found=listed, rest=others)


def baseline_of(frame: pd.DataFrame, row: pd.Series) -> pd.Series:
    """What a row is tested against: its model's first change, or else the first model's."""
    rows = frame[frame["group"] == row["group"]] if "group" in frame else frame
    own = rows[rows["model"] == row["model"]].iloc[0]
    return rows.iloc[0] if own["change"] == row["change"] else own


def readable(frame: pd.DataFrame, language: Language = "en") -> tuple[list[str], list[list[str]]]:
    """A header and rows of text, for the screen and for a paper."""
    rows = [_cells(row, language) for _, row in frame.iterrows()]
    shown = [name for name in rows[0] if any(row[name] for row in rows)]
    header = [say(f"column.{name}", language) for name in shown]
    return header, [[row[name] or "–" for name in shown] for row in rows]


def charted(frame: pd.DataFrame, language: Language) -> tuple[pd.DataFrame, list[str], list[bool]]:
    """The rows that were scored, their names, and which of them stand out from chance."""
    rows = frame.dropna(subset="accuracy")
    varying = [n for n in ("model", "change", "group") if n in rows and rows[n].nunique() > 1]
    cells = (_cells(row, language) for _, row in rows.iterrows())
    names = [" · ".join(each[name] for name in varying or ["model"]) for each in cells]
    return rows, names, (rows["p_adjusted"] < LEVEL).tolist()


def notes(frame: pd.DataFrame, language: Language = "en") -> str:
    """What the columns of `readable` mean."""
    tested = "p" in frame and bool(frame["p_adjusted"].notna().any())
    keys = ["note.flips", *["note.interval"] * ("p" in frame), *["note.p"] * tested]
    keys += ["note.models"] * ("model_flips" in frame) + ["note.seeds"] * ("spread" in frame)
    keys += ["note.groups"] * ("group" in frame and tested)
    first = frame.iloc[0][["model", "change"]]
    return (" " * (language == "en")).join(say(key, language, **first) for key in keys)


def _cells(row: pd.Series, language: Language) -> dict[str, str]:
    def value(name: str) -> Any:
        return None if pd.isna(found := row.get(name)) else found

    scored, tested, between = (
        value(n) is not None for n in ("accuracy", "p_adjusted", "model_flips")
    )
    flips, group = value("model_flips" if between else "flips"), value("group")
    spread = f" ± {100 * row['spread']:.1f}" if value("spread") is not None else ""
    return {
        "model": row["model"],
        "change": row["change"],
        "group": say("all", language) if group == ALL else group or "",
        "seeds": str(value("seeds") or ""),
        "texts": f"{row['texts']:,}" if scored else "",
        "accuracy": f"{100 * row['accuracy']:.1f}{spread}" if scored else "",
        "interval": f"{100 * row['low']:.1f}–{100 * row['high']:.1f}" if scored else "",
        "macro_f1": f"{100 * row['macro_f1']:.1f}" if scored else "",
        "flips": _count(flips),
        "p": _p(row["model_p" if between else "p"]) if tested else "",
        "p_adjusted": _p(row["p_adjusted"]) if tested else "",
        "without_words": _count(row["without_words"]) if value("without_words") else "",
    }


def _difference(rows: pd.DataFrame, row: pd.Series, language: Language) -> dict[str, Any]:
    other = baseline_of(rows, row)
    names = {"one": _name(rows, row, language), "other": _name(rows, other, language)}
    counts = {"ours": _count(row["right"]), "theirs": _count(other["right"])}
    return names | counts | {"lower": row["accuracy"] < other["accuracy"]}


def _name(rows: pd.DataFrame, row: pd.Series, language: Language) -> str:
    varying = [name for name in ("model", "change") if rows[name].nunique() > 1] or ["model"]
    return say("name", language, name=say("comma", language).join(row[name] for name in varying))


def _numbers(row: pd.Series) -> dict[str, Any]:
    return {"right": _count(row["right"]), **row[["texts", "low", "high"]]}


def _count(value: float) -> str:
    return f"{value:,.1f}".removesuffix(".0")


def _p(value: float, sign: str = "") -> str:
    """Never rounded across the level, or 0.0496 would read as 0.05 and yet be called clear."""
    if value < 0.001:
        return "< 0.001"
    digits = next(n for n in range(2, 17) if (round(value, n) < LEVEL) == (value < LEVEL))
    return f"{sign}{value:.{max(digits, 3 if value < 0.1 else 2)}f}"


def table_bytes(frame: pd.DataFrame, suffix: str, language: Language = "en") -> bytes:
    """A spreadsheet gets the numbers as they are, and a paper the table as it reads."""
    if suffix in spreadsheets.SUFFIXES:
        return spreadsheets.table_bytes(suffix, list(frame), frame.itertuples(index=False))
    return markup.table_bytes(suffix, *readable(frame, language), frame.attrs["captions"][language])
