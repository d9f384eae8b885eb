"""Mount one of the scripts in this folder."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


def mount(name: str, key: str, data: Any, clicked: Callable[[Any], None] | None = None) -> None:
    """`clicked` gets what the script reports, before the page runs again."""

    def report() -> None:
        if clicked and (value := st.session_state[key].get("click")) is not None:
            clicked(value)

    component = st.components.v2.component(
        f"attn_lab_{name}", js=_script(name), isolate_styles=False
    )
    component(key=key, data=data, on_click_change=report)


@cache
def _script(name: str) -> str:
    return Path(__file__).with_name(f"{name}.js").read_text(encoding="utf-8")
