"""Models and recent traces, shared by all visitors. Neither is ever changed."""

from __future__ import annotations

import gc
import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import psutil
import streamlit as st
from cachetools import LRUCache, cached

import attn_core as ac
from attn_core.assets import BUNDLED
from attn_core.trace import Trace

from . import settings
from .strings import t

if TYPE_CHECKING:
    from attn_core.models.base import Model

CLASSIFIER, BILSTM = "transformer-classifier", "bilstm-classifier"
TRANSLATOR, LUONG = "transformer-translator", "luong-translator"
OWN = "own"  # stands for the model that this visitor brought

KEPT_MODELS = 2  # besides the bundled ones
TRACE_BYTES = 2**30

_CORES = psutil.cpu_count(logical=False) or 1


class Source(NamedTuple):
    """Where a visitor's model comes from."""

    name: str
    tokenizer: str | None = None
    labels: tuple[str, ...] | None = None


_loading, _bringing = threading.Lock(), threading.Lock()
_bundled: dict[str, Model] = {}
_brought: LRUCache[Source, Model] = LRUCache(KEPT_MODELS)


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
    asked = json.dumps(inputs(name) | options, sort_keys=True)
    return _run(model(name), identity(name), text, asked)


def identity(name: str) -> str | Source:
    """What tells this model from other visitors' own."""
    return st.session_state.source if name == OWN else name


@contextmanager
def computing(large: bool) -> Iterator[None]:
    """One short text gains nothing from torch's threads, and visitors already share the cores."""
    import torch

    torch.set_num_threads(_CORES if large else 1)
    yield


def warm_up() -> None:
    """Load while the browser is still fetching the page."""
    for name in BUNDLED:
        _load(name)


def _load(name: str) -> None:
    with _loading:
        if name not in _bundled:
            _bundled[name] = ac.load(name)
            gc.freeze()  # or every collection walks through all of torch again


def _size(trace: Trace) -> int:
    # The floor bounds the number of small traces, at 256.
    return max(TRACE_BYTES // 256, trace.nbytes + 8 * len(trace.text))


@cached(LRUCache(TRACE_BYTES, _size), key=lambda _, *rest: rest, lock=threading.Lock(), info=True)
def _run(loaded: Model, key: str | Source, text: str, options: str) -> Trace:
    with computing(large=key not in BUNDLED):
        return loaded.run(text, **json.loads(options))
