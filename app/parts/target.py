"""The translation's direction, and the box in which it can be overtyped."""

from typing import Any

import streamlit as st

from attn_core.text.language import DIRECTIONS, detect_direction

from .. import runs, settings
from ..strings import t

_CHOICES = ("auto", *DIRECTIONS)


def direction(model: str, text: str) -> dict[str, Any]:
    """For `run`, if the model has directions."""
    if "direction" not in runs.model(model).takes:
        return {}
    chosen = settings.read_choice("direction", _CHOICES, "auto")
    return {"direction": detect_direction(text) if chosen == "auto" else chosen}


def direction_box(model: str, text: str) -> None:
    if not direction(model, text):
        return

    def name(choice: str) -> str:
        if choice == "auto":
            return t("direction.auto", direction=t(f"direction.{detect_direction(text)}"))
        return t(f"direction.{choice}")

    settings.choice(
        "direction",
        t("direction"),
        _CHOICES,
        "auto",
        name,
        resets=["target"],
        label_visibility="collapsed",
        width=145,
    )


def writes(model: str) -> bool:
    """Whether it has a decoder that writes an output of its own."""
    return runs.model(model).task in ("translation", "text-to-text")


def options(model: str, text: str) -> dict[str, Any]:
    """For `run`: the direction, and the user's own translation if they typed one."""
    typed = (settings.get("target") or "") if writes(model) else ""
    return direction(model, text) | ({"target": typed} if typed.strip() else {})


def fixed_target(model: str, text: str) -> dict[str, Any]:
    """Draws the target's box. Under these options, all runs read the same target."""
    target_box(model, text)
    return {"target": _own_output(model, text)} | options(model, text)


def _own_output(model: str, text: str) -> str:
    return runs.run(model, text, **direction(model, text)).prediction.text or ""


def target_box(model: str, text: str) -> None:
    own = _own_output(model, text)
    typed = settings.get("target")
    settings.widget(
        st.text_input,
        "target",
        own if typed is None else typed,
        lambda value: settings.put(target=None if value == own else value),
        t("target.label"),
        placeholder=own,
        label_visibility="collapsed",
        live="150ms",
        autocomplete="off",
    )
    if typed is not None:
        st.button(
            "↺",
            key="own-translation",
            help=t("target.reset"),
            on_click=settings.forget,
            args=["target"],
        )
