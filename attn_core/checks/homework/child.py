"""The process in which one answer runs. Its limits catch accidents. It is no sandbox."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import torch

from .attempting import Attempt, Job, attempt

BEGUN, RESULT = "begun", "result.json"  # files in its folder


def main(pickled: bytes, folder: Path, memory: int) -> None:
    job: Job = pickle.loads(pickled)
    if sys.platform != "win32":
        os.setsid()  # so that whatever it starts can be ended with it
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _silence()
    torch.set_num_threads(1)
    _limit(memory)
    sys.dont_write_bytecode = True  # nothing is left in the student's folder
    sys.path.insert(0, str(job.file.parent))  # one answer may import another
    (work := folder / "work").mkdir()
    os.chdir(work)
    (folder / BEGUN).touch()
    try:
        result = attempt(job)
    except SystemExit:
        result = Attempt(stopped="stopped.exit")
    (folder / RESULT).write_text(result.encoded(), "utf-8")
    os._exit(0)  # without waiting for the student's threads


def _end_with_parent() -> None:
    """For a parent that was killed, and could not tidy up."""
    if parent := multiprocessing.parent_process():
        parent.join()
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
        os._exit(1)


def _silence() -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nothing, descriptor)
    sys.stdin = os.fdopen(os.dup(nothing))
    sys.stdout = sys.stderr = os.fdopen(nothing, "w", encoding="utf-8", errors="replace")


def _limit(memory: int) -> None:
    """Linux refuses a huge tensor at once. Everywhere, the parent also watches the memory."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is already set
            most = psutil.Process().memory_info().data + memory
            resource.setrlimit(resource.RLIMIT_DATA, (most, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
