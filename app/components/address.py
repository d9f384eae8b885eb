"""Keep the address bar a link to what the page shows."""

from urllib.parse import urlencode

import streamlit as st

from .mount import mount


def show_in_address_bar(settings: dict[str, str], language: str) -> None:
    # Writing st.query_params would add a history entry for every keystroke.
    query = urlencode(settings, errors="replace")
    mount(
        "address", "address", {"query": query, "language": language, "page": st.session_state.page}
    )
