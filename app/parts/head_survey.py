"""What every head does: the table of patterns, and each head's effect on the prediction."""

from collections.abc import Callable, Collection
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st

from attn_core import Trace
from attn_core.analysis.heads import head_effects, head_table, repetition, support
from attn_core.drawings.heads import Place, effect_map
from attn_core.trace import AttentionMap, Prediction

from .. import runs, settings
from ..components import figure
from ..strings import language, t
from . import notices
from .downloads import downloads

_SHARES = ("previous", "next", "self", "special", "duplicate", "induction")
_tables: WeakKeyDictionary[AttentionMap, Any] = WeakKeyDictionary()  # as long as their traces live


def pattern_table(model: str, trace: Trace, name: str) -> None:
    repeated = (
        None
        if name not in ("encoder", "decoder")
        else runs.run(model, **repetition(runs.model(model).maps, name))[name]
    )
    if trace[name] not in _tables:
        _tables[trace[name]] = head_table(trace[name], repeated)
    shares = _tables[trace[name]]
    with st.container(horizontal=True, vertical_alignment="center"):
        notices.heading(t("table.title"), t("table.about"))
        downloads("heads", list(shares), lambda: shares.itertuples(index=False))
    table = shares.copy()
    columns: dict[str, Any] = {}
    for column in table.columns:
        words: dict[str, Any] = {"label": t(f"column.{column}"), "help": t(f"column.{column}.help")}
        if column in _SHARES:
            table[column] *= 100
            columns[column] = st.column_config.ProgressColumn(
                **words, min_value=0, max_value=100, format="%.0f%%", width=82
            )
        else:
            columns[column] = st.column_config.NumberColumn(
                **words, format="%d" if column in ("layer", "head") else "%.2f"
            )

    def open_row() -> None:
        for row in st.session_state["head-table"].selection.rows:
            settings.put(layer=table["layer"][row], head=table["head"][row])

    st.dataframe(
        table,
        hide_index=True,
        column_config=columns,
        key="head-table",
        on_select=open_row,
        selection_mode="single-row",
    )


def effects(
    model: str,
    text: str,
    name: str,
    options: dict[str, Any],
    prediction: Prediction,
    opened: Place | None,
    muted: Collection[Place],
    clicked: Callable[[int, int], None],
) -> None:
    """Measured on a click, since it takes a pass for each head. `prediction` is under `options`."""
    loaded = runs.model(model)
    if loaded.read_only or support(prediction, prediction) is None:
        return
    notices.heading(t("effects.title"))
    options = runs.inputs(model) | options
    key = repr((loaded.name, text, name, options))
    if st.session_state.get("effects", (None,))[0] != key:
        place = st.empty()
        if not place.button(
            t("effects.measure", count=loaded.maps[name].layers * loaded.maps[name].heads)
        ):
            return
        runs.before_long_work()
        bar = place.progress(0.0)
        st.session_state.effects = key, head_effects(loaded, text, name, bar.progress, **options)
        place.empty()
    drawn = effect_map(
        st.session_state.effects[1], opened, muted, language(), score=prediction.score is not None
    )
    figure.show("effects", drawn, height=400, description=t("effects.title"), clicked=clicked)
    notices.line(t("effects.about"), quiet=True)
