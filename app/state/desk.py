"""What a browser has that no address can hold: its files, and the work done on them.

A desk goes by a secret that only its browser knows. The address names a file on the desk, so the
same link gives another browser nothing.
"""

from __future__ import annotations

import hashlib
import threading
import time
from dataclasses import dataclass, field

from attn_core import InputError
from attn_core.tables.formats import Choices

from .. import turns
from .upload import Upload
from .watching import Watching

KEPT_HOURS = 2  # after the browser's last tab has closed
KEPT_FILES = 8  # on one desk
MOST_ABSENT = 200  # desks whose visitors have left
MOST_TRAINED = 20  # of those, how many keep their runs of Train, which take up to 40 MB
MEGABYTES = 2048  # for the files on all desks

_desks: dict[str, Desk] = {}
_lock = threading.RLock()
_reading = threading.Semaphore(2)  # a file takes most memory while it is being read


@dataclass(eq=False)
class Desk:
    secret: str = field(default="", repr=False)
    files: dict[str, Upload] = field(default_factory=dict)  # by reference, the newest last
    example: Upload | None = None
    refused: tuple[object, InputError] | None = None  # a model that could not be opened
    drafts: dict[str, str] = field(default_factory=dict)
    watching: Watching | None = None
    tabs: int = 0  # that are open
    left: float = field(default_factory=time.monotonic)  # when the last of them closed

    @staticmethod
    def entered(secret: str) -> Desk:
        """Until `leave`, no other visitor's files can push this desk's out."""
        with _lock:
            clear_old_desks()
            desk = _desks.setdefault(secret, Desk(secret)) if secret else Desk()
            desk.tabs += 1
        return desk

    def leave(self) -> None:
        with _lock:
            self.tabs, self.left = self.tabs - 1, time.monotonic()

    def keep(self, name: str, content: bytes) -> str:
        """Returns its reference, which is the same whenever this browser opens this file."""
        digest = hashlib.sha256(self.secret.encode())
        digest.update(content)
        reference = f"{digest.hexdigest()[:8]}-{name}"
        if (known := self.files.get(reference)) is None or known.problem:
            self._put(reference, Upload(name, content))
        return reference

    def read(self, reference: str, choices: Choices) -> Upload | None:
        """None if the desk does not have that file."""
        upload = self.files.get(reference)
        if upload is None or upload.choices == choices:
            return upload
        with turns.holding(_reading), turns.aside():  # reading cannot pause
            upload = upload.read(choices)
        try:
            self._put(reference, upload)
        except InputError as error:
            upload = Upload(upload.name, upload.content, choices, problem=error.detached())
            self._put(reference, upload)
        return upload

    def remove(self, reference: str) -> None:
        with _lock:
            self.files = {key: each for key, each in self.files.items() if key != reference}

    def _put(self, reference: str, upload: Upload) -> None:
        """Room is made first on the desks that were left longest ago, and then on this one."""
        lacking = upload.size - MEGABYTES * 2**20
        with _lock:
            others = [desk for desk in _desks.values() if desk is not self]
            lacking += sum(each.size for desk in others for each in desk.files.values())
            own = [(self, key) for key in self.files if key != reference]
            lacking += sum(self.files[key].size for _, key in own)
            left = [(desk, key) for desk in _absent() if desk is not self for key in desk.files]
            if lacking > sum(desk.files[key].size for desk, key in left + own):
                raise InputError(
                    f"There is no room for this file: the files open on this server may take "
                    f"{MEGABYTES:,} MB of memory in all. Use a smaller one, or try later.",
                    f"没有空间容纳这个文件：服务器上所有打开的文件合计最多占用 {MEGABYTES:,} MB "
                    "内存。请换个小一些的文件，或稍后再试。",
                )
            for desk, key in left + own:
                if lacking > 0:
                    lacking -= desk.files[key].size
                    desk.remove(key)
            self.remove(reference)
            # A new dict each time, since a scene may be listing the old one.
            self.files = dict([*self.files.items(), (reference, upload)][-KEPT_FILES:])


def name_in(reference: str) -> str:
    return reference.partition("-")[2] or reference


def clear_old_desks() -> None:
    with _lock:
        for rank, desk in enumerate(reversed(_absent())):
            if rank >= MOST_ABSENT or time.monotonic() - desk.left > KEPT_HOURS * 3600:
                del _desks[desk.secret]
        for desk in [each for each in _absent() if each.watching][:-MOST_TRAINED]:
            desk.watching = None


def _absent() -> list[Desk]:
    return sorted((desk for desk in _desks.values() if not desk.tabs), key=lambda desk: desk.left)
