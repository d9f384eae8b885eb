"""What every page has in Streamlit: the style, the navigation, and the link to the browser."""

from pathlib import Path

import streamlit as st

from .components.mount import link, slot
from .state.request import Request
from .strings import STRINGS, speaking, t
from .views import (
    ask,
    classify,
    compare,
    dataset,
    heads,
    learning,
    overview,
    steps,
    trace,
    translate,
)
from .views.session import tab

_HERE = Path(__file__).parent
_STYLE = "".join(path.read_text("utf-8") for path in sorted(_HERE.glob("styles/*.css")))
_ICON = (_HERE / "icon.svg").read_text(encoding="utf-8")

# The names are the pages' URLs.
VIEWS = {
    "overview": overview.view,
    "lessons": learning.lessons,
    "steps": steps.view,
    "hand": learning.hand,
    "train": learning.train,
    "compare": compare.view,
    "classify": classify.view,
    "translate": translate.view,
    "heads": heads.view,
    "ask": ask.view,
    "dataset": dataset.view,
    "trace": trace.view,
}
_UNLISTED = ("trace",)  # opened by a file


def main() -> None:
    st.set_page_config(page_title="Attention Lab", page_icon=_ICON, layout="wide")
    st.logo(_ICON, size="medium")
    language = Request("", st.query_params.to_dict(), st.context.locale or "").language
    with speaking(language):
        groups = "; ".join(f'--{n}: "{t(f"group.{n}")}"' for n in ("learn", "investigate", "pages"))
        st.html(f"<style>{_STYLE} :root {{ {groups} }}</style>")
        pages = [
            st.Page(
                view,
                title=t(f"page.{name}"),
                url_path=name,
                visibility="hidden" if name in _UNLISTED else "visible",
            )
            for name, view in VIEWS.items()
        ]
        current = st.navigation(pages, position="top")
        # One snapshot for the whole run, since the socket's thread may hand over newer parts.
        handed = st.session_state.handed = tab().handed.on(current.url_path or "overview")
        with st.container(key="header"):
            slot("header")
            linking = st.container()
        slot("lesson", "check")
        slot("opening")
        current.run()
        with linking:
            link(
                tab=tab().name,
                old=t("old_browser"),
                stamp=handed.stamp(language),
                action=st.session_state.get("action"),
            )


def apologise(_: Exception) -> bool:
    """A fault of ours. Streamlit logs its traceback in the terminal; the page stays clean."""
    st.error(" ".join(STRINGS["fault"]))
    return True
