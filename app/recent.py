"""Recent traces, and the few threads that compute new ones for all visitors."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor

import psutil
from cachetools import LRUCache

from attn_core.trace import Trace

CORES = psutil.cpu_count(logical=False) or 1
_MOST_TRACES = 256


def use_threads(count: int) -> None:
    """For what the calling thread computes next."""
    import torch

    if torch.get_num_threads() != count:
        torch.set_num_threads(count)


class Recent:
    """Runs wait their turn: more at once would only slow each other, and each takes memory."""

    def __init__(self, megabytes: int, workers: int, threads: int) -> None:
        self._room, self._threads = megabytes * 2**20, threads
        self._kept: LRUCache[Hashable, Trace] = LRUCache(self._room, self._size)
        self._running: dict[Hashable, Future[Trace]] = {}
        self._pool, self._lock = ThreadPoolExecutor(workers), threading.Lock()

    def get(self, key: Hashable, run: Callable[[], Trace]) -> Future[Trace]:
        """Starts `run`, unless its trace is kept or on its way."""
        with self._lock:
            if (trace := self._kept.get(key)) is not None:
                done: Future[Trace] = Future()
                done.set_result(trace)
                return done
            if key not in self._running:
                self._running[key] = self._pool.submit(self._compute, key, run)
            return self._running[key]

    def _compute(self, key: Hashable, run: Callable[[], Trace]) -> Trace:
        try:
            use_threads(self._threads)
            trace = run()
            with self._lock:
                self._kept[key] = trace
            return trace
        finally:
            with self._lock:
                del self._running[key]

    def _size(self, trace: Trace) -> int:
        """A huge trace counts as a quarter, so that the four panels of a page always stay."""
        size = trace.nbytes + 8 * len(trace.text)
        return min(self._room // 4, max(self._room // _MOST_TRACES, size))
