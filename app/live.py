"""Let a keystroke redraw only what follows from the text.

Running and rendering a page's unchanged controls would take longer than the model does.
"""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from attn_core import InputError

from . import settings
from .parts import notices

ADDRESS = "address"  # the key of the fragment that writes the address bar


class _Offer(NamedTuple):
    controls_need: Callable[[str], object]
    drawn_for: object


def begin() -> None:
    st.session_state.update(live_offer=None, live_ready=False, live_typed=False)


def end() -> None:
    """Only a page that was drawn to its end can be redrawn in part."""
    st.session_state.live_ready = True


def follow_text(
    draw: Callable[[str], None], controls_need: Callable[[str], object] = lambda _: None
) -> None:
    """`draw` fills containers that the page made. When `controls_need` changes, all is redrawn."""
    state = st.session_state

    @st.fragment(key="live")
    def fragment() -> None:
        if state.live_ready and not state.pop("live_typed", False):
            st.rerun()  # one of its own widgets changed a setting, which any control may show
        text = settings.get("text") or ""
        try:
            draw(text)
        except InputError as error:
            state.live_offer = None  # containers that it did not reach have no place kept
            notices.refusal(error)
        else:
            state.live_offer = _Offer(controls_need, controls_need(text))

    fragment()


def typed(text: str) -> None:
    """For the text box's callback, once the text is stored."""
    state = st.session_state
    offer: _Offer | None = state.live_offer
    if state.live_ready and offer and offer.controls_need(text) == offer.drawn_for:
        state.live_typed = True
        st.rerun(["live", ADDRESS])
