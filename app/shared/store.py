"""Open models and recent results, shared by all visitors. Neither is ever changed."""

from __future__ import annotations

import gc
import threading
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakValueDictionary

from cachetools import LRUCache

import attn_core as ac
from attn_core.drawings import small_overlays
from attn_core.models import per_picture
from attn_core.models.hf import hub

from . import turns

if TYPE_CHECKING:
    from attn_core.models.base import Model

CLASSIFIER, BILSTM = "transformer-classifier", "bilstm-classifier"
TRANSLATOR, LUONG = "transformer-translator", "luong-translator"
DECODER = "rotary-decoder"

KEPT_MODELS = 2  # besides the bundled ones
_MOST_RESULTS = 256
_MODEL_FILES = (".safetensors", ".bin", ".json", ".model", ".spm", ".txt")


class Source(NamedTuple):
    """Where a visitor's model comes from."""

    name: str
    tokenizer: str | None = None
    labels: tuple[str, ...] | None = None
    files: tuple[object, ...] = ()  # in a folder, so that one trained again is another source

    def as_it_is_now(self) -> Source:
        files: list[object] = []
        for folder in filter(None, map(hub.as_folder, (self.name, self.tokenizer))):
            with suppress(OSError):  # opening it will say what is wrong
                paths = sorted(path for path in folder.iterdir() if path.suffix in _MODEL_FILES)
                files += [(path.name, path.stat().st_mtime_ns) for path in paths]
        return self._replace(files=tuple(files))


class Recent:
    """Results by what was asked, up to a size."""

    def __init__(self, megabytes: int) -> None:
        self._capacity, self._lock = megabytes * 2**20, threading.Lock()
        self._kept: LRUCache[Any, Any] = LRUCache(self._capacity, self._size)

    def get(self, key: Hashable) -> Any:
        with self._lock:
            return self._kept.get(key)

    def keep(self, key: Hashable, result: Any) -> None:
        with self._lock:
            self._kept[key] = result

    def forget(self, digest: str) -> None:
        """All that was made of one picture. A key names that in one of its strings."""
        with self._lock:
            for key in list(self._kept):
                if any(isinstance(part, str) and digest in part for part in key):
                    del self._kept[key]

    def _size(self, result: Any) -> int:
        """A huge trace counts as a quarter, so that the four panels of a page always stay."""
        trace = getattr(result, "trace", result)
        size = trace.nbytes + 8 * len(trace.text) if isinstance(trace, ac.Trace) else 0
        return min(self._capacity // 4, max(self._capacity // _MOST_RESULTS, size))


@dataclass
class Fetch:
    """A download. It goes on whatever its visitor does next."""

    done: int = 0
    size: int = 0
    finished: bool = False
    problem: ac.InputError | None = None


small_traces, large_traces, studies = Recent(64), Recent(512), Recent(1)
fetches: dict[Source, Fetch] = {}

_loading, _bringing, _listing = threading.Lock(), threading.Lock(), threading.Lock()
_bundled: dict[str, Model] = {}
_brought: LRUCache[Source, Model] = LRUCache(KEPT_MODELS)
_in_use: WeakValueDictionary[Source, Model] = WeakValueDictionary()  # also those that gave way


def bundled(name: str) -> Model:
    if name not in _bundled:
        with turns.released(), _loading:
            if name not in _bundled:
                _bundled[name] = ac.load(name)
    return _bundled[name]


def opened(source: Source) -> Model | None:
    with _listing:
        if (model := _in_use.get(source)) is not None:
            _brought[source] = model
        return model


def bring(source: Source) -> Model:
    """Others' models may push it out at any time, so hold on to what this returns."""
    with turns.released(), _bringing:
        return opened(source) or _open(source)


def is_here(source: Source) -> bool:
    tokenizer = source.tokenizer or source.name
    return hub.is_here(source.name) and hub.is_here(tokenizer, tokenizer_only=True)


def fetch(source: Source) -> None:
    def on_progress(_: str, done: int, size: int) -> None:
        started.done, started.size = done, size

    def download() -> None:
        try:
            _open(source, on_progress)
        except ac.InputError as error:
            started.problem = error.detached()
        finally:
            started.finished = True

    with _listing:
        if source not in fetches or fetches[source].finished:
            fetches[source] = started = Fetch()
            threading.Thread(target=download, daemon=True).start()


def forget_picture(digest: str) -> None:
    """A trace holds a small copy of its picture, and an answer the whole file."""
    for recent in (large_traces, studies):
        recent.forget(digest)
    per_picture.forget(digest)
    small_overlays.sheet.cache_clear()


def warm_up() -> None:
    """Load Overview's models while the browser is still fetching the page."""
    gc.disable()  # importing torch makes many objects, and no garbage
    try:
        for name in (CLASSIFIER, TRANSLATOR):
            bundled(name)
    finally:
        gc.freeze()  # or every collection walks through all of torch again
        gc.enable()


def _open(source: Source, progress: hub.Progress | None = None) -> Model:
    model = ac.load(
        source.name, tokenizer=source.tokenizer, labels=source.labels, progress=progress
    )
    with _listing:
        _brought[source] = _in_use[source] = model
    return model
