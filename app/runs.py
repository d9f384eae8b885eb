"""Models and recent traces, shared by all visitors. Neither is ever changed."""

from __future__ import annotations

import gc
import json
import threading
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import streamlit as st

import attn_core as ac
from attn_core.assets import BUNDLED
from attn_core.trace import Trace

from .strings import t

if TYPE_CHECKING:
    from attn_core.models.base import Model

CLASSIFIER, BILSTM = "transformer-classifier", "bilstm-classifier"
TRANSLATOR, LUONG = "transformer-translator", "luong-translator"
_CACHED_TEXT = 10_000  # characters; a trace holds its text, so longer ones are not kept

_loading = threading.Lock()
_models: dict[str, Model[Any]] = {}


def model(name: str) -> Model[Any]:
    if name not in _models:
        with st.spinner(t("loading")):
            _load(name)
    return _models[name]


def run(name: str, text: str, **options: Any) -> Trace:
    """`model.run`, remembered: choosing another layer or head runs nothing."""
    model(name)
    remembering = _detailed if options.get("detail") else _plain
    run_once = remembering if len(text) <= _CACHED_TEXT else _run
    return run_once(name, text, json.dumps(options, sort_keys=True))


def warm_up() -> None:
    """Load while the browser is still fetching the page."""
    for name in BUNDLED:
        _load(name)


def _load(name: str) -> None:
    with _loading:
        if name not in _models:
            import torch  # seconds: the page's frame is painted first

            # The models are small, and visitors' runs already use the cores side by side.
            torch.set_num_threads(1)
            _models[name] = ac.load(name)
            gc.freeze()  # or every collection walks through all of torch again


def _run(name: str, text: str, options: str) -> Trace:
    return _models[name].run(text, **json.loads(options))


_plain = lru_cache(maxsize=64)(_run)  # at most 5 MB each
_detailed = lru_cache(maxsize=6)(_run)  # at most 35 MB each
