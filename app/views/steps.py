"""One block of a real model, stage after stage, with the values of this very run."""

import streamlit as st

from .. import runs, settings
from ..parts import maps, notices, target
from ..parts.arithmetic import arithmetic
from ..parts.inspection import GRIDS, Inspection, show_value
from ..parts.sentence import is_blank, sentence_box
from ..stages import OWN_STAGES, PATHS, Path, Stage
from ..strings import STRINGS, t

_OWN_DETAIL = sorted({value.recorded_as for stage in OWN_STAGES for value in stage.values})
PADDING = 2  # tokens added, so that the padding masks have something to do


def page() -> None:
    text = sentence_box()
    if is_blank(text):
        return
    paths = _own_paths() | PATHS
    with st.container(horizontal=True, vertical_alignment="center"):
        name = settings.segments(
            "path",
            t("path"),
            list(paths),
            next(iter(paths)),
            _path_title,
            resets=["stage", "layer", "head", "row", "column"],
            label_visibility="collapsed",
        )
        path, model = paths[name], runs.model(paths[name].model)
        layer, head = maps.layer_and_head(path.model, path.map_name, mean=False)
        options = target.options(path.model, text)
        if target.writes(path.model):
            target.direction_box(path.model, text)
            target.target_box(path.model, text)
    if name in PATHS:
        options["pad_to"] = min(model.max_tokens, len(model.read(text).ids) + PADDING)
    trace = runs.run(path.model, text, detail=True if name in PATHS else _OWN_DETAIL, **options)
    notices.cuts(trace)
    inspection = Inspection(trace, path.map_name, layer, head or 0)

    names = [stage.name for stage in path.stages]
    chosen = settings.choice(
        "stage",
        t("stage"),
        names,
        names[0],
        lambda each: f"{names.index(each) + 1} · {t(f'stage.{each}')}",
        draw=st.pills,
        label_visibility="collapsed",
        size="small",
    )
    index = names.index(chosen)
    stage = path.stages[index]

    left, right = (column.container(border=True, height="stretch") for column in st.columns([2, 3]))
    with left:
        with st.container(key="explanation"):
            _explanation(stage, name, runs.title(path.model), names, index)
        if any(value.form in GRIDS for value in stage.values):
            arithmetic(inspection, own_model=name not in PATHS)
    with right:
        for place, value in enumerate(stage.values):
            with st.container():
                show_value(
                    inspection,
                    value,
                    "grid" if value.form in GRIDS else f"value{place}",
                    crowded=len(stage.values) > 2,
                )


def _own_paths() -> dict[str, Path]:
    own = runs.own_model()
    names = (
        []
        if own is None or own.read_only
        else [name for name in own.maps if own.output_projection(name, 0) is not None]
    )
    return {f"own-{name}": Path(runs.OWN, name, OWN_STAGES) for name in names}


def _path_title(name: str) -> str:
    if name in PATHS:
        return t(f"path.{name}")
    return t("path.own", map=t(f"path.{name.removeprefix('own-')}"))


def _explanation(stage: Stage, path: str, model: str, names: list[str], index: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        notices.heading(f"{index + 1} · {t(f'stage.{stage.name}')}", model)
        for word, to in (("previous", index - 1), ("next", index + 1)):
            st.button(
                t(word),
                key=f"{word}-stage",
                type="primary" if to > index else "secondary",
                on_click=settings.put,
                kwargs={"stage": names[to % len(names)]},
                disabled=not 0 <= to < len(names),
            )
    st.latex(stage.formula)
    about = f"stage.{stage.name}.about"
    notices.line(t(f"{about}.{path}" if f"{about}.{path}" in STRINGS else about))
