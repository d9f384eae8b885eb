"""A whole file through a classifier: its predictions, its mistakes, and what a mask changes."""

import streamlit as st

from attn_core.analysis.corpus import classifies
from attn_core.trace import main_map

from .. import runs, settings
from ..mask_presets import OFFERED, PRESETS
from ..parts import notices
from ..parts.dataset import class_words, flips, predictions, source, surveys
from ..runs import BILSTM, CLASSIFIER, OWN
from ..strings import t

VIEWS = ("predictions", "masks", "words")


def page() -> None:
    notices.heading(t("dataset.title"), t("dataset.subtitle"))
    if (desk := source.current()) is None:
        return source.invitation()
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    about = st.container()
    own = runs.own_model()
    models = [*([OWN] if own and classifies(own) else []), CLASSIFIER, BILSTM]
    with controls:
        view = settings.segments(
            "view",
            t("view"),
            VIEWS,
            VIEWS[0],
            lambda name: t(f"dataset.{name}"),
            label_visibility="collapsed",
        )
        model = settings.choice(
            "model", t("model"), models, models[0], runs.title, resets=["mask1", "mask2"], width=205
        )
        masks = [_mask(model, number) for number in ((1, 2) if view == "masks" else (1,))]
    with about:
        truths = source.describe(desk, model, controls)
    if desk.upload.dataset is None:
        return None

    with st.container():
        found = surveys.advance(desk, model, masks)
    if not found:
        return None
    if view == "predictions":
        return predictions.show(desk, found[0], truths, model, masks)
    if view == "masks":
        return flips.show(desk, found, truths, model, masks)
    return class_words.show(found[0])


def _mask(model: str, number: int) -> str:
    """One of the presets, or any expression that is typed in."""
    loaded, name = runs.model(model), f"mask{number}"
    presets = OFFERED["own encoder" if "encoder" in loaded.maps else main_map(loaded.maps)]
    offered = [str(PRESETS[each].mask()) for each in presets if each != "full"]
    offered += ["own & hide(0)", "own & hide(0, 1, 2)"] if len(offered) == 1 else []
    current = settings.get(name) or offered[number - 1]
    return settings.pick(
        name,
        t(f"dataset.{name}"),
        list(dict.fromkeys([*offered, current])),
        current,
        lambda value: settings.put(**{name: value}),
        accept_new_options=True,
        filter_mode="prefix",
        help=t("dataset.mask.help"),
        width=230,
    )
