"""What every page has: the style, the language, the navigation and the address."""

from pathlib import Path

import streamlit as st

from attn_core import InputError

from . import settings
from .components.address import show_in_address_bar
from .parts import notices
from .strings import choose_language, language, t
from .views import classify, compare, overview, steps, translate

_HERE = Path(__file__).parent
_STYLE = (_HERE / "style.css").read_text(encoding="utf-8")
_ICON = (_HERE / "icon.svg").read_text(encoding="utf-8")

# The names are the pages' URLs.
PAGES = {
    "overview": overview.page,
    "compare": compare.page,
    "steps": steps.page,
    "classify": classify.page,
    "translate": translate.page,
}


def main() -> None:
    st.set_page_config(page_title="Attention Lab", page_icon=_ICON, layout="wide")
    settings.begin()
    with st.container(key="chrome"):
        st.html(f"<style>{_STYLE}</style>")
        choose_language()
        address = st.container()
    st.logo(_ICON, size="medium")
    pages = [st.Page(page, title=t(f"page.{name}"), url_path=name) for name, page in PAGES.items()]
    current = st.navigation(pages, position="top")
    settings.enter(current.url_path or "overview")
    try:
        current.run()
    except InputError as error:
        notices.refusal(error)
    with address:
        show_in_address_bar(settings.in_use(), language())


def apologise(_: Exception) -> bool:
    """A fault of ours. Streamlit logs its traceback in the terminal; the page stays clean."""
    st.error(t("fault"))
    return True
