"""What every page has: the style, the language, the navigation and the address."""

from pathlib import Path

import streamlit as st

from attn_core import InputError

from . import live, settings
from .components import figure
from .components.address import show_in_address_bar
from .parts import notices, own_model
from .strings import choose_language, language, t
from .views import classify, compare, dataset, heads, overview, steps, trace, translate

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
    "heads": heads.page,
    "dataset": dataset.page,
    "trace": trace.page,
}
_UNLISTED = ("trace",)  # opened by a file


def main() -> None:
    st.set_page_config(page_title="Attention Lab", page_icon=_ICON, layout="wide")
    settings.begin()
    live.begin()
    st.html(f"<style>{_STYLE}</style>")
    with st.container(key="chrome", horizontal=True, vertical_alignment="center", wrap=False):
        own_model.chooser()
        choose_language()
        with (address := st.container(width=1, height=1, border=False)):
            figure.prepare()
    st.logo(_ICON, size="medium")
    st.session_state.pages = {
        name: st.Page(
            page,
            title=t(f"page.{name}"),
            url_path=name,
            visibility="hidden" if name in _UNLISTED else "visible",
        )
        for name, page in PAGES.items()
    }
    current = st.navigation(list(st.session_state.pages.values()), position="top")
    settings.enter(current.url_path or "overview")
    with st.container():
        own_model.open_chosen()
    try:
        current.run()
    except InputError as error:
        notices.refusal(error)
    with address:
        _address()
    live.end()


@st.fragment(key=live.ADDRESS)
def _address() -> None:
    show_in_address_bar(settings.in_use(), language())


def apologise(_: Exception) -> bool:
    """A fault of ours. Streamlit logs its traceback in the terminal; the page stays clean."""
    st.error(t("fault"))
    return True
