"""Streamlit's script: navigation, and each page's layout, whose slots the browser fills."""

from collections.abc import Mapping, Sequence
from functools import partial
from html import escape
from itertools import accumulate
from pathlib import Path
from typing import Any

import streamlit as st

from ...pages.navigation import NAVIGATION, PAGES, UNLISTED
from ...pages.page import FRAME, Element, Group, Item
from ...state.request import Request
from ...state.tab import Tab
from ...strings import STRINGS, in_language, t
from ..scripts import MAIN_URL
from . import patches
from .tables import table

_APP = Path(__file__).parents[2]
# Later rules win, so a page's own come last.
_SHEETS = (sorted((_APP / folder).rglob("*.css")) for folder in ("server", "controls", "pages"))
_STYLE = "".join(path.read_text("utf-8") for paths in _SHEETS for path in paths)
_ICON = (_APP / "icon.svg").read_text(encoding="utf-8")
# Streamlit sends a component's script with every use, so this one only fetches the real one.
# Of all that the scripts and styles use, browsers got these three last.
_LOADER = f"""export default async (component) => {{
  const styles = CSS.supports("color", "light-dark(red, red)") && CSS.supports("selector(:has(a))");
  if (styles && Map.groupBy)
    (await import(new URL("{MAIN_URL}", document.baseURI))).default(component);
  else if (component.data.old) document.documentElement.dataset.old = component.data.old;
}};"""


def main() -> None:
    st.set_page_config(page_title="Attention Lab", page_icon=_ICON, layout="wide")
    st.logo(_ICON, size="medium")
    language = Request("", st.query_params.to_dict(), st.context.locale or "").language
    if "tab" not in st.session_state:
        st.session_state.tab = Tab()
    tab: Tab = st.session_state.tab
    with in_language(language):
        starts = zip(accumulate(map(len, NAVIGATION.values()), initial=0), NAVIGATION, strict=False)
        groups = {start: t(f"group.{name}") for start, name in starts if name}
        st.html(f"<style>{_STYLE}{patches.navigation_style(groups, t('group.pages'))}</style>")
        pages = [
            st.Page(
                partial(_draw_page, page.layout),
                title=t(f"page.{name}"),
                url_path=name,
                visibility="hidden" if page in UNLISTED else "visible",
            )
            for name, page in PAGES.items()
        ]
        current = st.navigation(pages, position="top")
        # One snapshot for the whole run, since the socket's thread may hand over newer parts.
        handed = st.session_state.handed = tab.handed.on(current.url_path or next(iter(PAGES)))
        header, *others = FRAME
        with st.container(key="header"):
            _draw([header], {})
            linking = st.container()
        _draw(others, {})
        current.run()
        with linking:  # tells the browser what Streamlit has drawn, and what its table reported
            drawn = {"stamp": handed.stamp(language), "action": st.session_state.get("action")}
            _mount("link", {"tab": tab.name, "old": t("old_browser"), **drawn})


def apologise(_: Exception) -> bool:
    """A fault of ours. Streamlit logs its traceback in the terminal; the page stays clean."""
    st.error(" ".join(STRINGS["fault"]))
    return True


def _draw_page(layout: Sequence[Element]) -> None:
    _draw(layout, st.session_state.handed.parts)


def _draw(elements: Sequence[Element], parts: Mapping[str, Any]) -> None:
    for element in elements:
        match element:
            case str():
                _mount(f"slot-{element.split()[0]}", {"slots": element.split()})
            case Group("stack", inner):
                _draw(inner, parts)
            case Group("row", inner, key):
                with st.container(horizontal=True, key=key):
                    _draw(inner, parts)
            case Group("card", inner, key):
                with st.container(border=True, height="stretch", key=key):
                    _draw(inner, parts)
            case Group("columns", inner, _, widths):
                made = st.columns(widths or len(inner), gap="medium" if widths else "small")
                for column, each in zip(made, inner, strict=True):
                    with column:
                        _draw([each], parts)
            case Item("title", name):
                title, note = escape(t(f"{name}.title")), escape(t(f"{name}.subtitle"))
                st.html(f'<div class="heading"><h3>{title}</h3><small>{note}</small></div>')
            case Item("help", name):
                st.expander(t(name)).markdown(t(f"{name}.table"))
            case Item(kind, name):
                with st.container():  # which keeps its place while the part is missing
                    if part := parts.get(name):
                        table(name, part) if kind == "table" else st.latex(part)


def _mount(key: str, data: dict[str, Any]) -> None:
    st.components.v2.component("attn_lab", js=_LOADER, isolate_styles=False)(key=key, data=data)
