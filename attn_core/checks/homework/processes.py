"""Run each job in a process of its own, a few at a time, and end those that pass a limit."""

import multiprocessing
import os
import pickle
import signal
import sys
import time
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil

from . import child
from .attempting import Attempt, Job

_GLANCE = 0.05  # seconds between looks at the limits
_TO_START = 120  # seconds. Without a fork server, each process imports torch first
_MOST_AT_ONCE = 4  # each may take its full memory


class Limits(NamedTuple):
    seconds: int
    megabytes: int  # beyond what Python and torch take


def attempts(jobs: Iterable[Job], limits: Limits) -> Generator[tuple[int, Attempt], None, None]:
    """Each job's number and attempt, as they finish. Closing this ends what still runs."""
    context, waiting = _context(), deque(enumerate(jobs))
    running: dict[int, _Run] = {}
    with TemporaryDirectory(prefix="attn-lab-", ignore_cleanup_errors=True) as scratch:
        try:
            while waiting or running:
                while waiting and len(running) < min(_cores(), _MOST_AT_ONCE):
                    number, job = waiting.popleft()
                    running[number] = _Run(context, job, Path(scratch, str(number)), limits)
                wait([run.process.sentinel for run in running.values()], _GLANCE)
                for number, run in list(running.items()):
                    if (result := run.result()) is not None:
                        running.pop(number).end()
                        yield number, result
        finally:
            for run in running.values():
                run.end()


def _context() -> Any:
    if sys.platform == "win32":
        return multiprocessing.get_context("spawn")
    # The server imports torch once. Its copies hold no answer and no other student's work.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([f"{__package__}.preload", child.__name__])
    return context


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class _Run:
    def __init__(self, context: Any, job: Job, folder: Path, limits: Limits) -> None:
        folder.mkdir()
        self.folder, self.limits = folder, limits
        # Pickled here, since multiprocessing would put each tensor into shared memory.
        arguments = pickle.dumps(job), folder, limits.megabytes * 10**6
        self.process = context.Process(target=child.main, args=arguments)
        self.process.start()
        self.deadline = time.monotonic() + _TO_START
        self.memory_at_start: int | None = None

    def result(self) -> Attempt | None:
        if (code := self.process.exitcode) is not None:
            try:
                return Attempt.decoded((self.folder / child.RESULT).read_text("utf-8"))
            except (OSError, ValueError):
                return Attempt(stopped="stopped.crash", detail=str(code))
        if self.memory_at_start is not None:
            if self._memory() - self.memory_at_start > self.limits.megabytes * 10**6:
                return Attempt(stopped="stopped.memory", detail=str(self.limits.megabytes))
        elif (self.folder / child.BEGUN).exists():
            self.memory_at_start = self._memory()
            self.deadline = time.monotonic() + self.limits.seconds
        if time.monotonic() > self.deadline:
            return Attempt(stopped="stopped.time", detail=str(self.limits.seconds))
        return None

    def _memory(self) -> int:
        with suppress(psutil.Error):
            return psutil.Process(self.process.pid).memory_info().rss
        return 0

    def end(self) -> None:
        with suppress(OSError, psutil.Error):
            if sys.platform != "win32":
                os.killpg(self.process.pid, signal.SIGKILL)
            elif self.process.is_alive():
                for each in psutil.Process(self.process.pid).children(recursive=True):
                    each.kill()
        self.process.kill()
        self.process.join()
        self.process.close()
