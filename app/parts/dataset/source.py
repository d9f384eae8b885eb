"""The page's file: getting it, and saying how it and its labels were read."""

from __future__ import annotations

import threading
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import streamlit as st
from cachetools import LRUCache
from streamlit.delta_generator import DeltaGenerator

from attn_core.analysis.corpus import Survey, as_classifier
from attn_core.assets import ASSETS
from attn_core.tables import account, table
from attn_core.tables.labels import match_labels

from ... import runs, settings
from ...strings import language, t
from .. import notices, results, upload
from ..upload import Upload

MOST_LABELS_BY_HAND = 24
KEPT_SURVEYS = 4  # of one file, by model and mask
_EXAMPLE = ASSETS / "example-reviews.csv"


@dataclass
class Desk:
    """A visitor's file, and the work done on it."""

    upload: Upload
    example: bool = False
    surveys: LRUCache[Any, Survey] = field(default_factory=lambda: LRUCache(KEPT_SURVEYS))
    by_hand: dict[str, str | None] = field(default_factory=dict)  # labels that the user matched
    cancelled: bool = False
    opened: int | None = None  # the text that was clicked
    # A rerun starts before the run that it interrupts has finished its batch.
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def texts(self) -> list[str]:
        return self.upload.dataset.texts if self.upload.dataset else []


def current() -> Desk | None:
    state = st.session_state
    if settings.read_flag("example") and not state.get("desk"):
        state.desk = Desk(Upload(_EXAMPLE.name, _EXAMPLE.read_bytes()), example=True)
    return state.get("desk")


def invitation() -> None:
    left, right = (column.container(border=True, height="stretch") for column in st.columns([3, 2]))
    with left:
        notices.heading(t("dataset.yours"))
        _uploader()
        notices.line(t("dataset.forms"))
        notices.line(f"{upload.limits()} {t('dataset.private')}", quiet=True)
    with right:
        notices.heading(t("dataset.example.title"))
        notices.line(t("dataset.example.about"))
        st.button(
            t("dataset.example"), type="primary", on_click=settings.put, kwargs={"example": 1}
        )
        notices.line(t("dataset.train"), quiet=True)
        st.code("attn-lab train reviews.csv --out my-model", language=None)


def describe(desk: Desk, model: str, controls: DeltaGenerator) -> np.ndarray | None:
    """Returns each text's true label as an index of the model's, -1 where it has none."""
    file, dataset = desk.upload, desk.upload.dataset
    unsure = dataset is None or len(dataset.table.label_candidates) > 1
    with controls:
        st.space("stretch")
        reading = None if unsure else st.popover(t("dataset.reading"), key="reading")
        labels = st.popover(t("dataset.labels")) if dataset and any(dataset.labels) else None
        with st.popover(t("dataset.another")), st.container(width=360):
            _uploader()
            st.button(t("file.close"), on_click=_close)
    if file.problem:
        notices.refusal(file.problem)
    upload.how_it_was_read(file)
    with reading.container(width=480) if reading else st.container():
        upload.overrides(file, lambda anew: _replace(desk, anew), labels=True)
    if dataset is None or labels is None:
        return None

    known = as_classifier(runs.model(model)).labels
    counts = Counter(filter(None, dataset.labels))
    matched = match_labels(counts, known)
    matched |= {a: b for a, b in desk.by_hand.items() if a in matched and b in (*known, None)}
    with labels, st.container(width=380):
        _match_by_hand(desk, counts, matched, known)
    said = " ".join(account.matching(dataset, matched, language()))
    if None in matched.values():
        notices.notice(f"{said} {t('dataset.labels.cure')}", "warning")
    else:
        notices.line(said + (f" {t('dataset.example.made')}" if desk.example else ""), quiet=True)
    numbers = {ours: known.index(theirs) for ours, theirs in matched.items() if theirs}
    truths = np.array([numbers.get(label or "", -1) for label in dataset.labels])
    return truths if numbers else None


def _match_by_hand(
    desk: Desk, counts: Counter[str], matched: dict[str, str | None], known: tuple[str, ...]
) -> None:
    for number, (ours, count) in enumerate(sorted(counts.most_common(MOST_LABELS_BY_HAND))):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            notices.line(f"{ours} ({count:,}) →")
            settings.pick(
                f"match{number}",
                t("dataset.labels"),
                [*known, ""],
                matched[ours] or "",
                lambda theirs, ours=ours: desk.by_hand.update({ours: theirs or None}),  # type: ignore[misc]
                lambda each: results.label_name(each) if each else t("dataset.unscored"),
                label_visibility="collapsed",
                width=180,
            )


def _uploader() -> None:
    def got(name: str, content: bytes) -> None:
        settings.forget("example")
        st.session_state.desk = Desk(Upload(name, content))

    upload.uploader("dataset", t("dataset.upload"), table.SUFFIXES, got)


def _replace(desk: Desk, anew: Upload) -> None:
    """Another label column needs no new predictions."""
    fresh = st.session_state.desk = Desk(anew, desk.example, lock=desk.lock)
    if fresh.texts == desk.texts:
        fresh.surveys = desk.surveys


def _close() -> None:
    settings.forget("example")
    st.session_state.desk = None
