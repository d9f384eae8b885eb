"""The visitor's own model: choosing it, downloading it on a click, and what it reads."""

import streamlit as st

from attn_core import InputError
from attn_core.models.hf import hub

from .. import hosting, runs, settings
from ..runs import Source
from ..strings import t
from . import notices

MAX_NEW_TOKENS = 40
_FIELDS = ("own", "tokenizer", "labels")


def chooser() -> None:
    allowed = hosting.allowed_models()
    if allowed == ():
        return
    with settings.popover(t("own.open"), "own-model") as shown:
        if not shown:
            return
        with st.form("own-form", border=False, width=420):
            if allowed is None:
                for field in _FIELDS:
                    st.text_input(
                        t(f"own.{field}"),
                        settings.get(field) or "",
                        key=f"form-{field}",
                        placeholder=t(f"own.{field}.example"),
                    )
            else:
                st.selectbox(t("own.listed"), allowed, key="form-own")
            st.form_submit_button(t("own.use"), type="primary", on_click=_choose)
        if settings.get("own"):
            st.button(t("own.close"), on_click=_switch, kwargs=dict.fromkeys(_FIELDS))


def open_chosen() -> None:
    """Until it is open, the pages go on with the bundled models."""
    state = st.session_state
    state.source = None
    if not (source := _chosen()):
        return
    try:
        _check_allowed(source)
        if state.get("refused", (None,))[0] == source:  # do not try again on every keystroke
            raise state.refused[1]
        if _is_here(source):
            runs.bring(source)
        elif not _download(source):
            return
        state.source = source
    except InputError as error:
        state.refused = source, error.detached()
        notices.refusal(error)


def inputs() -> None:
    """What the model is, its limits, and the fields that only it has."""
    if (model := runs.own_model()) is None:
        return
    megabytes = (
        sum(4 * size.layers * size.heads for size in model.maps.values())
        * model.max_tokens**2
        / 1e6
    )
    about = t(
        "own.about",
        name=model.name,
        task=t(f"task.{model.task}"),
        tokens=model.max_tokens,
        megabytes=megabytes,
    )
    if model.mask_token:
        about += " " + t("own.mask", token=model.mask_token)
    notices.line(about, quiet=True)
    for flag in ("read_only", "untrained_head"):
        if getattr(model, flag):
            notices.notice(t(f"own.{flag}"), "warning")
    if "pair" in model.takes and model.task in ("classification", "encoding"):
        settings.optional_text("pair", t("own.pair"))


def continuation(name: str, default: int = 0) -> dict[str, int]:
    """For a language model, a slider for how many tokens it writes."""
    if runs.model(name).task != "language-model":
        return {}
    return {
        "max_new_tokens": settings.slider(
            "new", t("own.continue"), 0, MAX_NEW_TOKENS, default, width=260
        )
    }


def _chosen() -> Source | None:
    name, tokenizer, labels = ((settings.get(field) or "").strip() for field in _FIELDS)
    names = (
        tuple(label.strip() for label in labels.replace("，", ",").split(",")) if labels else None
    )
    return Source(name, tokenizer or None, names) if name else None


def _choose() -> None:
    _switch(**{field: st.session_state.get(f"form-{field}") or None for field in _FIELDS})


def _switch(**fields: str | None) -> None:
    settings.start_over_everywhere()  # layers, heads and masks meant another model
    settings.put(pair=None, **fields)
    st.session_state.pop("refused", None)


def _check_allowed(source: Source) -> None:
    allowed = hosting.allowed_models()
    if allowed is not None and source not in map(Source, allowed):
        raise InputError(
            "This server offers only the models that its operator listed.",
            "这台服务器只提供管理员列出的模型。",
        )


def _is_here(source: Source) -> bool:
    return hub.is_here(source.name) and hub.is_here(
        source.tokenizer or source.name, tokenizer_only=True
    )


def _download(source: Source) -> bool:
    place = st.empty()
    with place.container(horizontal=True, vertical_alignment="center"):
        notices.notice(t("own.missing", name=" + ".join(filter(None, source[:2]))))
        if not st.button(t("own.download"), type="primary"):
            return False
    bar = place.progress(0.0, t("own.connecting"))

    def report(_: str, done: int, size: int) -> None:
        bar.progress(
            min(1.0, done / (size or done or 1)),
            t("own.progress", done=done / 1e6, size=size / 1e6),
        )

    try:
        runs.bring(source, report)
    finally:
        place.empty()
    return True
