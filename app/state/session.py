"""What a browser has that no address can hold: its files, and the work done on them.

All its tabs share one session, named by a secret that only the browser knows. The address names a
file in the session, so the same link gives another browser nothing.
"""

from __future__ import annotations

import hashlib
import threading
import time
from dataclasses import dataclass, field

from attn_core import InputError
from attn_core.picture import Picture, is_picture_name
from attn_core.tables.formats import Choices

from ..shared import store, turns
from .trainings import Trainings
from .upload import Upload

KEPT_HOURS = 2  # after the browser's last tab has closed
KEPT_FILES = 8  # in one session, and as many pictures beside them
MOST_ABSENT = 200  # sessions whose visitors have left
MOST_TRAINED = 20  # of those, how many keep their runs of Train, which take up to 40 MB
MEGABYTES = 2048  # for the files in all sessions

_sessions: dict[str, Session] = {}
_lock = threading.RLock()
_reading = threading.Semaphore(2)  # a file takes most memory while it is being read


@dataclass(eq=False)
class Session:
    secret: str = field(default="", repr=False)
    files: dict[str, Upload] = field(default_factory=dict)  # by reference, the newest last
    example: Upload | None = None
    # By a model's name: the source that could not be opened under it, and why.
    refused: dict[str, tuple[object, InputError]] = field(default_factory=dict)
    drafts: dict[str, str] = field(default_factory=dict)  # each translator's last output
    trainings: Trainings | None = None
    tabs: int = 0  # that are open
    left: float = field(default_factory=time.monotonic)  # when the last of them closed

    @staticmethod
    def entered(secret: str) -> Session:
        """Until `leave`, no other visitor's files can push this session's out."""
        with _lock:
            clear_old_sessions()
            session = _sessions.setdefault(secret, Session(secret)) if secret else Session()
            session.tabs += 1
        return session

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
        """None if the session does not have that file."""
        upload = self.files.get(reference)
        if upload is None or upload.choices == choices:
            return upload
        with turns.holding(_reading), turns.released():  # reading cannot pause
            upload = upload.read(choices)
        try:
            self._put(reference, upload)
        except InputError as error:
            upload = Upload(upload.name, upload.content, choices, problem=error.detached())
            self._put(reference, upload)
        return upload

    def picture(self, reference: str) -> Picture | InputError | None:
        """None if the session does not have that file."""
        if (upload := self.files.get(reference)) and "picture" not in vars(upload):
            with turns.holding(_reading), turns.released():
                return upload.picture
        return upload.picture if upload else None

    def remove(self, reference: str) -> None:
        with _lock:
            upload = self.files.get(reference)
            self.files = {key: each for key, each in self.files.items() if key != reference}
        if upload and isinstance(picture := vars(upload).get("picture"), Picture):
            store.forget_picture(picture.digest)

    def _put(self, reference: str, upload: Upload) -> None:
        """Files give way first in the sessions that were left longest ago, and then in this one."""
        lacking = upload.size - MEGABYTES * 2**20
        with _lock:
            others = [session for session in _sessions.values() if session is not self]
            lacking += sum(each.size for session in others for each in session.files.values())
            own = [(self, key) for key in self.files if key != reference]
            lacking += sum(self.files[key].size for _, key in own)
            left = [
                (session, key)
                for session in _absent()
                if session is not self
                for key in session.files
            ]
            if lacking > sum(session.files[key].size for session, key in left + own):
                raise InputError(
                    f"There is no room for this file: the files open on this server may take "
                    f"{MEGABYTES:,} MB of memory in all. Use a smaller one, or try later.",
                    f"没有空间容纳这个文件：服务器上所有打开的文件合计最多占用 {MEGABYTES:,} MB "
                    "内存。请换个小一些的文件，或稍后再试。",
                )
            for session, key in left + own:
                if lacking > 0:
                    lacking -= session.files[key].size
                    session.remove(key)
            self.remove(reference)
            # A new dict each time, since a scene may be listing the old one.
            self.files = self.files | {reference: upload}
            alike = [
                key for key in self.files if is_picture_name(key) == is_picture_name(reference)
            ]
            for key in alike[:-KEPT_FILES]:
                self.remove(key)


def name_in(reference: str) -> str:
    return reference.partition("-")[2] or reference


def clear_old_sessions() -> None:
    with _lock:
        for rank, session in enumerate(reversed(_absent())):
            if rank >= MOST_ABSENT or time.monotonic() - session.left > KEPT_HOURS * 3600:
                for reference in _sessions.pop(session.secret).files:
                    session.remove(reference)
        for session in [each for each in _absent() if each.trainings][:-MOST_TRAINED]:
            session.trainings = None


def _absent() -> list[Session]:
    return sorted(
        (session for session in _sessions.values() if not session.tabs),
        key=lambda session: session.left,
    )
