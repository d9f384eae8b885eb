"""What experiments found: each head's effect, a cut's effect by layer, and each link's."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..text.language import Language
from ..text.tokens import Axis
from ..trace.slices import MapSlice, Masked
from . import theme, ticks
from .drawing import Drawing, by_cell
from .heads import Head, crosses, crosses_in_words, grid
from .heatmap import Scale, heatmap
from .theme import Spec
from .wording import label_name, run_in_words, run_of_table, say

if TYPE_CHECKING:
    import pandas as pd

_SWEEP_AXES = {True: ("sweep.layers", "legend.effect"), False: ("layer", "moves")}


def is_share(frame: pd.DataFrame) -> bool:
    """Whether its metric reads as a percentage."""
    return frame.attrs.get("metric") in ("probability", "fit")


def metric_in_words(frame: pd.DataFrame, language: Language) -> str:
    """And its value without any change."""
    if "metric" not in frame.attrs:  # as after saving it to a file
        return ""
    names = " − ".join(label_name(name, language).strip() for name in frame.attrs["names"])
    name = say(f"metric.{frame.attrs['metric']}", language) + f" ({names})" * bool(names)
    before = format(frame.attrs["before"], ".1%" if is_share(frame) else ".2f")
    return say("metric.before", language, metric=name, value=before)


def head_map(
    frame: pd.DataFrame,
    opened: Head | None = None,
    muted: Collection[Head] = (),
    language: Language = "en",
) -> Drawing:
    """The table of `head_effects`."""
    form = "+.2%" if is_share(frame) else "+.3f"
    colours = theme.signed_colours(largest(frame))
    cells, name = frame.assign(change=frame["effect"]), say("moves", language)
    drawn = _head_cells(cells, "change", name, form, colours, opened, muted, language)
    title = say(f"effects.{frame.attrs.get('method', 'zero')}", language)
    return _described(drawn, frame, title, language)


def head_grid(
    frame: pd.DataFrame,
    value: str = "change",
    opened: Head | None = None,
    muted: Collection[Head] = (),
    language: Language = "en",
) -> Drawing:
    """Any table with the columns layer, head and `value`, such as that of `head_changes`."""
    attrs, values = frame.attrs, frame[value].astype(float)
    limit = float(values.abs().max()) or 1.0
    colours = theme.signed_colours(limit) if values.min() < 0 else theme.weight_colours(limit)
    title, name, form = say("grid.title", language, name=value), value, ".3~g"
    about = []
    if "baseline" in attrs and value == "change":
        title, name, form = say("changes.title", language), say("changes.scale", language), ".2~%"
        colours = theme.weight_colours(max(float(values.max()), 1e-3))  # rounding errors stay pale
        rule = attrs.get("baseline_intervention", {}).get(language, ())
        baseline = run_in_words(attrs["baseline"], rule, language)
        about = [say("baseline.is", language, run=baseline)]
        about.append(say("changes.texts", language, count=attrs["texts"]))
    drawn = _head_cells(frame, value, name, form, colours, opened, muted, language)
    return _described(drawn, frame, title, language, *about)


def _head_cells(
    frame: pd.DataFrame,
    column: str,
    name: str,
    form: str,
    colours: Spec,
    opened: Head | None,
    muted: Collection[Head],
    language: Language,
) -> Drawing:
    layers, heads = (range(frame[each].max() + 1) for each in ("layer", "head"))
    values = np.full((len(layers), len(heads)), np.nan, np.float32)
    values[frame["layer"], frame["head"]] = frame[column]
    said = ticks.as_text(name).replace("%{", "%&#123;")  # or Plotly would fill it in
    said = f"{say('layer_and_head', language)}<br>{said}"
    cells: Spec = {
        "type": "heatmap",
        "z": values,
        "coloraxis": "coloraxis",
        "xgap": 1,
        "ygap": 1,
        "hoverongaps": False,
        "hovertemplate": f"{said} <b>%{{z:{form}}}</b><extra></extra>",
    }
    layout = grid(len(layers), len(heads), opened, language)
    layout["margin"] |= {"r": 84, "autoexpand": False}
    bar = {"thickness": 10, "outlinewidth": 0, "tickformat": form, "tickfont": {"size": 11}}
    layout["coloraxis"] = colours | {"colorbar": bar}
    return Drawing(
        [cells, crosses(muted)],
        layout,
        lambda: by_cell({"layer": layers}, {"head": heads}, **{column: values}),
        scales={"coloraxis": name},
        keys=crosses_in_words(muted, language),
    )


def _described(
    drawn: Drawing, frame: pd.DataFrame, title: str, language: Language, *about: str
) -> Drawing:
    """With what the table's `attrs` say of its run."""
    attrs = frame.attrs
    remark = attrs.get("remark", {}).get(language, "")
    if "map" in attrs:
        opened = attrs["map"] == "decoder" and bool(remark)
        title += " · " + say(f"map.{attrs['map']}" + ".open" * opened, language)
    subtitle = " · ".join(filter(None, [*about, metric_in_words(frame, language)]))
    run = run_of_table(attrs, language)
    return replace(drawn, title=title, subtitle=subtitle, run=run, remark=remark)


def layer_bars(frame: pd.DataFrame, language: Language = "en") -> Drawing:
    windows = zip(frame["first_layer"], frame["last_layer"], strict=True)
    names = [str(first) if first == last else f"{first}–{last}" for first, last in windows]
    effects = frame["effect"].to_numpy(np.float32)
    scale = _effect_axis(effects, is_share(frame))
    form, heads = scale["tickformat"], ", ".join(map(str, frame.attrs.get("heads", ())))
    is_cut = "mask" in frame.attrs  # or else it is hard attention, or a temperature
    across, up = (say(each, language) for each in _SWEEP_AXES[is_cut])
    across += f" · {say('at.head', language, number=heads)}" * bool(heads)
    said = f"{say('layer', language)} %{{x}}<br>{say('moves', language)} <b>%{{y:{form}}}</b>"
    bars: Spec = {
        "type": "bar",
        "y": effects,
        "marker": {"color": [theme.ORANGE if each < 0 else theme.BLUE for each in effects]},
        "hovertemplate": said + "<extra></extra>",
    }
    layout = {
        "height": 260,
        "margin": {"l": 72, "r": 10, "t": 10, "b": 52},
        "xaxis": {
            "title": theme.axis_title(across, 8),
            "tickvals": list(range(len(names))),
            "ticktext": names,
        },
        "yaxis": {"title": theme.axis_title(up, 8)} | scale,
    }
    drawn = Drawing([bars], layout, lambda: {name: frame[name].tolist() for name in frame})
    cut = say("sweep.cut", language, mask=frame.attrs["mask"]) if is_cut else ""
    return _described(drawn, frame, say("sweep.title", language), language, cut)


def _effect_axis(effects: np.ndarray, share: bool) -> Spec:
    """With as many decimals as tell its ticks apart. Its floor keeps rounding errors short."""
    low, high = min(0.0, float(effects.min())), max(0.0, float(effects.max()))
    span = max(high - low, 1e-3)
    power = math.floor(math.log10(span / 5))
    step = next(each * 10.0**power for each in (1, 2, 5, 10) if each * 10.0**power >= span / 5)
    space = (1.1 * span - (high - low)) / 2
    form = f"+.{max(1, -power - 2)}%" if share else f"+.{max(2, -power)}f"
    return {"range": [low - space, high + space], "tick0": 0, "dtick": step, "tickformat": form}


def link_slice(frame: pd.DataFrame, column: str, queries: Axis, keys: Axis) -> MapSlice:
    """One column of `link_effects` as a table. Links that the model lacks anyway are masked."""
    values = np.zeros((len(queries), len(keys)), np.float32)
    masked = np.full(values.shape, Masked.RULE, np.int8)
    cells = frame["query_position"], frame["key_position"]
    values[cells], masked[cells] = frame[column], Masked.NO
    return MapSlice(values, masked, queries, keys)


def link_scale(frame: pd.DataFrame) -> Scale:
    return "effect" if is_share(frame) else "shift"


def link_map(
    frame: pd.DataFrame,
    queries: Axis,
    keys: Axis,
    language: Language = "en",
    marked: tuple[int, int] | None = None,
) -> Drawing:
    drawn = heatmap(
        link_slice(frame, "effect", queries, keys),
        language=language,
        scale=link_scale(frame),
        limit=largest(frame),
        positions=False,
        marked=marked,
    )
    return _described(drawn, frame, say("links.title", language), language)


def largest(frame: pd.DataFrame) -> float:
    """The end of a colour scale. It has a floor, so that rounding errors stay pale."""
    return max(1e-3, float(frame["effect"].abs().max()))
