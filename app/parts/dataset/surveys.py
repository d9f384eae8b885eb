"""Classify the file a slice of time at once, so that the page answers and can cancel."""

import time
from collections.abc import Sequence

import streamlit as st

from attn_core.analysis.corpus import Survey

from ... import runs
from ...components.mount import mount
from ...strings import t
from .. import notices
from .source import Desk

SLICE_SECONDS = 1.0


def advance(desk: Desk, model: str, masks: Sequence[str]) -> list[Survey]:
    """A survey for each mask, once they are finished or cancelled. Until then, none."""
    found = [_survey(desk, model, mask) for mask in masks]
    runs.before_long_work()
    deadline = time.monotonic() + SLICE_SECONDS
    while not desk.cancelled and time.monotonic() < deadline:
        with desk.lock:
            behind = min(found, key=lambda survey: survey.done)
            if behind.finished:
                break
            behind.advance()

    done, count = min(survey.done for survey in found), len(desk.texts)
    running = done < count and not desk.cancelled
    # The browser asks for the next slice, so the work ends when the visitor leaves.
    tick = {"delay": 0 if running else None, "step": sum(survey.done for survey in found)}
    mount("timer", "dataset-timer", tick)
    with st.container(horizontal=True, vertical_alignment="center"):
        if running:
            st.progress(done / count, t("dataset.progress", done=done, count=count))
            st.button(t("dataset.cancel"), on_click=setattr, args=[desk, "cancelled", True])
        elif done < count:
            notices.notice(t("dataset.cancelled", done=done, count=count), "warning")
            st.button(t("dataset.resume"), on_click=setattr, args=[desk, "cancelled", False])
        elif found[0].cut:
            tokens = runs.model(model).max_tokens
            notices.line(t("dataset.cut", count=found[0].cut, tokens=tokens), quiet=True)
    return [] if running or not done else found


def _survey(desk: Desk, model: str, mask: str) -> Survey:
    loaded, key = runs.model(model), (runs.identity(model), mask)
    if key not in desk.surveys:
        intervention = loaded.intervention(mask=None if mask == "own" else mask)
        desk.surveys[key] = Survey(loaded, desk.texts, intervention)
    return desk.surveys[key]
