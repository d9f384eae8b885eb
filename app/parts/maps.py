"""The controls and the legend that heatmaps share."""

from collections.abc import Sequence

import streamlit as st

from attn_core.drawings.heatmap import Scale
from attn_core.drawings.legend import legend
from attn_core.trace import main_map
from attn_core.trace.slices import MapSlice

from .. import runs, settings
from ..components import figure
from ..strings import language, t

ZOOM_FROM = 30  # tokens; below this every label fits


def model_and_map(bundled: Sequence[str], *, without: str = "") -> tuple[str, str]:
    """A visitor's own model comes first. Choosing anew resets the page's other settings."""
    own = runs.own_model()
    models = [*([runs.OWN] if own and set(own.maps) != {without} else []), *bundled]
    model = settings.read_choice("model", models, models[0])
    settings.pick(
        "model",
        t("model"),
        models,
        model,
        lambda name: settings.start_over(model=name),
        runs.title,
        label_visibility="collapsed",
        width=205,
    )
    offered = [name for name in runs.model(model).maps if name != without]
    name = settings.read_choice("map", offered, main_map(offered))
    settings.pick(
        "map",
        t("map"),
        offered,
        name,
        lambda name: settings.start_over(model=model, map=name),
        lambda name: t(f"map.{name}"),
        label_visibility="collapsed",
        width=225,
    )
    return model, name


def layer_and_head(
    model: str, name: str, prefix: str = "", *, mean: bool = True
) -> tuple[int, int | None]:
    """They open on the ones that show the most. A head of None is the mean over heads."""
    loaded = runs.model(model)
    return place(loaded.maps[name], loaded.focus.get(name, (0, 0)), prefix, mean=mean)


def place(
    size: tuple[int, int], default: tuple[int, int | None], prefix: str = "", *, mean: bool = True
) -> tuple[int, int | None]:
    (layers, count), (layer, head) = size, default
    if layers > 1:
        layer = settings.choice(
            f"{prefix}layer",
            t("layer"),
            range(layers),
            layer,
            lambda number: t("layer.number", number=number),
            label_visibility="collapsed",
            width=108,
        )
    if count == 1:
        return layer, 0
    heads: list[int | str] = [*(["mean"] if mean else []), *range(count)]
    chosen = settings.choice(
        f"{prefix}head",
        t("head"),
        heads,
        heads[0] if head is None else head,
        lambda each: t("head.mean") if each == "mean" else t("head.number", number=each),
        label_visibility="collapsed",
        width=138 if mean else 110,
    )
    return layer, chosen if isinstance(chosen, int) else None


def by_words(default: str = "pieces") -> bool:
    return settings.read_choice("unit", ("pieces", "words"), default) == "words"


def unit_switch(default: str = "pieces") -> None:
    settings.segments(
        "unit",
        t("unit"),
        ("pieces", "words"),
        default,
        lambda unit: t(f"unit.{unit}"),
        label_visibility="collapsed",
    )


def show_legend(slices: Sequence[MapSlice], scale: Scale = "weights", limit: float = 1.0) -> None:
    tokens = (token for each in slices for token in (*each.queries.tokens, *each.keys.tokens))
    unknown = any(token.kind == "unknown" for token in tokens)
    figure.show(
        f"legend-{scale}",
        legend(language(), scale, limit, unknown),
        description=t("legend"),
        saves=False,
    )


def zoom(slices: Sequence[MapSlice]) -> list[MapSlice]:
    """For a long text, a slider that cuts all maps down to one stretch of it."""
    longest = max(max(each.values.shape) for each in slices)
    with st.empty():
        if longest < ZOOM_FROM:
            return list(slices)
        first = settings.read_number("from", 0, longest - 1, 0)
        last = settings.read_number("to", first, longest - 1, longest - 1)
        settings.widget(
            st.slider,
            "zoom",
            (first, last),
            lambda span: settings.put(**{"from": span[0], "to": span[1]}),
            t("zoom"),
            0,
            longest - 1,
        )

    def stretch(length: int) -> slice:
        # A shorter axis shows the same share of its text.
        start = first * length // longest
        return slice(start, max(start + 1, -(-(last + 1) * length // longest)))

    return [each.crop(*map(stretch, each.values.shape)) for each in slices]
