"""Models and recent traces, shared by all visitors. Neither is ever changed."""

from __future__ import annotations

import gc
import json
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, NamedTuple

import streamlit as st
from cachetools import LRUCache

import attn_core as ac
from attn_core.assets import BUNDLED
from attn_core.trace import Trace

from . import hosting, settings
from .recent import CORES, Recent, use_threads
from .strings import t

if TYPE_CHECKING:
    from attn_core.models.base import Model

CLASSIFIER, BILSTM = "transformer-classifier", "bilstm-classifier"
TRANSLATOR, LUONG = "transformer-translator", "luong-translator"
OWN = "own"  # stands for the model that this visitor brought

KEPT_MODELS = 2  # besides the bundled ones


class Source(NamedTuple):
    """Where a visitor's model comes from."""

    name: str
    tokenizer: str | None = None
    labels: tuple[str, ...] | None = None


_loading, _bringing = threading.Lock(), threading.Lock()
_bundled: dict[str, Model] = {}
_brought: LRUCache[Source, Model] = LRUCache(KEPT_MODELS)
# The bundled models are too small to gain from torch's threads, so they run side by side instead.
_small = Recent(megabytes=64, workers=CORES, threads=1)
_large = Recent(megabytes=512, workers=1, threads=CORES)


def model(name: str) -> Model:
    if name == OWN:
        return bring(st.session_state.source)
    if name not in _bundled:
        with st.spinner(t("loading")):
            _load(name)
    return _bundled[name]


def own_model() -> Model | None:
    return model(OWN) if st.session_state.get("source") else None


def title(name: str) -> str:
    """Plain text: a visitor's model has the name that they typed."""
    return t(f"model.{name}") if name in BUNDLED else model(name).name if name == OWN else name


def bring(source: Source, progress: Callable[[str, int, int], None] | None = None) -> Model:
    with _loading:
        found = _brought.get(source)
    if found is None:
        with st.spinner(t("loading")), _bringing:
            found = _brought.get(source) or ac.load(
                source.name, tokenizer=source.tokenizer, labels=source.labels, progress=progress
            )
            with _loading:
                _brought[source] = found
    return found


def inputs(name: str) -> dict[str, Any]:
    """What the visitor's model reads besides the text."""
    pair = name == OWN and "pair" in model(name).takes and (settings.get("pair") or "").strip()
    return {"pair": pair} if pair else {}


def run(name: str, text: str, **options: Any) -> Trace:
    """`model.run`, remembered: choosing another layer or head runs nothing."""
    return start(name, text, **options).result()


def start(name: str, text: str, **options: Any) -> Future[Trace]:
    """The same without waiting, so that a page's runs can share the cores."""
    loaded, asked = model(name), inputs(name) | options
    key = identity(name), text, json.dumps(asked, sort_keys=True)
    return (_large if name == OWN else _small).get(key, lambda: loaded.run(text, **asked))


def identity(name: str) -> str | Source:
    """What tells this model from other visitors' own."""
    return st.session_state.source if name == OWN else name


def before_long_work() -> None:
    """For work in the visitor's own thread. It gets all cores, unless it would stall a class."""
    use_threads(CORES if hosting.is_private() else 1)


def warm_up() -> None:
    """Load Overview's models while the browser is still fetching the page."""
    gc.disable()  # importing torch makes many objects, and no garbage
    try:
        for name in (CLASSIFIER, TRANSLATOR):
            _load(name)
    finally:
        gc.freeze()  # or every collection walks through all of torch again
        gc.enable()


def _load(name: str) -> None:
    with _loading:
        if name not in _bundled:
            _bundled[name] = ac.load(name)
