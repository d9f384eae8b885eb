"""What a model made of the last few pictures, so that another mask need not repeat it."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from cachetools import LRUCache
from PIL import Image

from ..picture import Picture

T = TypeVar("T")

_KEPT_PICTURES = 8
_lock = threading.Lock()
_all: WeakSet["PerPicture[Any]"] = WeakSet()


class PerPicture(Generic[T]):
    def __init__(self, make: Callable[[Image.Image], T]) -> None:
        self._make = make
        self.kept: LRUCache[str, T] = LRUCache(_KEPT_PICTURES)
        with _lock:
            _all.add(self)

    def __call__(self, picture: Picture) -> T:
        with _lock:
            known = self.kept.get(picture.digest)
        if known is None:
            known = self._make(picture.pixels())
            with _lock:
                self.kept[picture.digest] = known
        return known


def forget(digest: str) -> None:
    """In every model, and with the picture's greyed forms."""
    with _lock:
        for each in _all:
            for key in [key for key in each.kept if key.startswith(digest)]:
                del each.kept[key]
