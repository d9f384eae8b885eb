"""The places in a Streamlit page that the browser fills."""

from html import escape
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from .scripts import MAIN_URL

# Streamlit sends a component's script with every use, so this one only fetches the real one.
# Of all that the scripts and styles use, browsers got these three last.
_LOADER = f"""export default async (component) => {{
  const styles = CSS.supports("color", "light-dark(red, red)") && CSS.supports("selector(:has(a))");
  if (styles && Map.groupBy)
    (await import(new URL("{MAIN_URL}", document.baseURI))).default(component);
  else if (component.data.old) document.documentElement.dataset.old = component.data.old;
}};"""


def slot(*names: str) -> None:
    """For the scene's parts of these names, one under the other."""
    _mount(f"slot-{names[0]}", {"slots": names})


def link(**facts: Any) -> None:
    """Tells the browser what Streamlit has drawn, and what its widgets reported."""
    _mount("link", facts)


def card(name: str) -> DeltaGenerator:
    """A frame, which hides while its slots are empty."""
    return st.container(border=True, height="stretch", key=f"card-{name}")


def title(text: str, note: str = "") -> None:
    st.html(f'<div class="heading"><h3>{escape(text)}</h3><small>{escape(note)}</small></div>')


def _mount(key: str, data: dict[str, Any]) -> None:
    st.components.v2.component("attn_lab", js=_LOADER, isolate_styles=False)(key=key, data=data)
