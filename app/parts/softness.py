"""Controls for hard attention and the softmax's temperature."""

from typing import Any

import streamlit as st

from .. import settings
from ..strings import t

TEMPERATURES = (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 4, 10)
_SEEDS = 9999


def choose_hardness(
    suffix: str = "", kinds: tuple[str, ...] = ("soft", "argmax", "draw")
) -> tuple[str, int | None]:
    """The kind, and for a draw its seed."""
    kind = settings.segments(
        f"hard{suffix}", t("hard"), kinds, kinds[0], lambda each: t(f"hard.{each}")
    )
    if kind != "draw":
        return kind, None
    name = f"seed{suffix}"
    seed = settings.read_number(name, 0, _SEEDS, 0)
    settings.widget(
        st.number_input,
        name,
        seed,
        lambda value: settings.put(**{name: value}),
        t("seed"),
        0,
        _SEEDS,
        width=140,
    )
    return kind, seed


def choose_temperature(suffix: str = "") -> float:
    name = f"temperature{suffix}"
    value = settings.read_choice(name, TEMPERATURES, 1)
    return settings.widget(
        st.select_slider,
        name,
        value,
        lambda value: settings.put(**{name: value}),
        t("temperature"),
        TEMPERATURES,
        help=t("temperature.help"),
        width=260,
    )


def options(
    map_name: str, kind: str = "soft", seed: int | None = None, temperature: float = 1
) -> dict[str, Any]:
    """For `run`. Defaults are left out, so that equal runs have equal options."""
    chosen = {
        "hard": None if kind == "soft" else [map_name],
        "seed": seed,
        "temperature": None if temperature == 1 else {map_name: temperature},
    }
    return {name: value for name, value in chosen.items() if value is not None}
