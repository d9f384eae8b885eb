"""The translation's direction, and the box in which it can be overtyped."""

from typing import Any

import streamlit as st

from attn_core.text.language import DIRECTIONS, detect_direction

from .. import runs, settings
from ..strings import t

_CHOICES = ("auto", *DIRECTIONS)


def direction(text: str) -> str:
    chosen = settings.read_choice("direction", _CHOICES, "auto")
    return detect_direction(text) if chosen == "auto" else chosen


def direction_box(text: str) -> None:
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


def options(text: str) -> dict[str, Any]:
    """For `run`: the direction, and the user's own translation if they typed one."""
    typed = settings.get("target") or ""
    return {"direction": direction(text)} | ({"target": typed} if typed.strip() else {})


def target_box(model: str, text: str) -> None:
    own = runs.run(model, text, direction=direction(text)).prediction.text or ""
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
