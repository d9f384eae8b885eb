"""Lines of text on a page. All is escaped here, so a user's words never act as Markdown or HTML."""

from html import escape
from typing import Literal

import streamlit as st

from attn_core import InputError, Trace

from .. import runs
from ..strings import language, t


def heading(title: str, source: str = "") -> None:
    st.html(f'<div class="heading"><h3>{escape(title)}</h3><small>{escape(source)}</small></div>')


def line(text: str, *, quiet: bool = False) -> None:
    st.html(f'<div class="prose{" quiet" if quiet else ""}">{escape(text)}</div>')


def notice(text: str, kind: Literal["info", "warning", "error"] = "info") -> None:
    """Lines after the first keep their spacing, for a pointer under a mask expression."""
    first, _, rest = text.partition("\n")
    block = f"<pre>{escape(rest)}</pre>" if rest else ""
    st.html(f'<div class="prose notice {kind}" role="status">{escape(first)}{block}</div>')


def refusal(error: InputError) -> None:
    notice(error.zh if language() == "zh" else str(error), "error")


def cuts(*traces: Trace) -> None:
    """Say how much was read of a text that is too long. Always one element, so nothing shifts."""
    sentences = {}
    for trace in traces:
        source, model = trace.source, runs.title(trace.model)
        if source.cut:
            tokens = sum(token.kind != "padding" for token in source.tokens)
            counts = {"read": source.characters_read, "all": len(source.text), "tokens": tokens}
            sentences[t("cut.text", model=model, **counts)] = True
        if "cross" in trace and (output := trace["cross"].query_axis).cut:
            sentences[t("cut.output", model=model, tokens=len(output))] = True
    with st.empty():
        if sentences:
            notice(" ".join(sentences), "warning")
