"""One tab's requests, answered one at a time: always the newest."""

import logging
import threading
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from attn_core import InputError

from ..controls.layout import notice, refusal
from ..controls.nodes import Again, Node
from ..pages import commands
from ..pages.showing import show
from ..shared import turns
from ..state.session import Session
from ..state.tab import Handed, Tab
from ..strings import in_language, t
from . import exports, wire
from .wire import Message

MOST_COMMANDS = 100  # that may wait

log = logging.getLogger(__name__)


class Responder:
    """`ask` may be called at any time. `answer` blocks, and needs a thread of its own."""

    def __init__(self, send: Callable[[str], object]) -> None:
        self._send, self._lock = send, threading.Lock()
        self._turn = turns.Turn(self._report, show=lambda name, node: self._part(name, node, {}))
        self._waiting: Message | None = None
        self._commands: list[Message] = []  # unlike a request, none is dropped for a newer one
        self._saves: list[tuple[str, str]] = []
        self._answering, self._reported = (0, 0), 0.0
        self._sent: dict[str, int] = {}  # a checksum of each part that the browser has
        self._images: set[str] = set()  # the names of those that it has
        self._session: Session | None = None
        self._tab = Tab()  # until Streamlit has named the visitor's

    @property
    def asked(self) -> bool:
        return self._waiting is not None

    def ask(self, message: Message | None) -> None:
        """None says that the visitor has left."""
        with self._lock:
            if message and not self._session:
                self._session = Session.entered(message.session)
                self._session.refused = {}  # a reload tries the model again
            elif self._session and not message:
                self._session.leave()
            self._waiting = message
            if message and message.command and len(self._commands) < MOST_COMMANDS:
                self._commands.append(message)
            self._turn.outdate()

    def answer(self) -> None:
        with suppress(turns.Stopped), self._turn.taken():
            with self._lock:  # only now, since a newer one may have come during the wait
                message, self._waiting, self._turn.outdated = self._waiting, None, False
                commanding, self._commands = self._commands, []
            if message is None or (session := self._session) is None:
                return
            if message.visit != self._answering[1]:
                self._sent, self._images = {}, set()
            self._answering = message.number, message.visit
            self._tab = Tab.named(message.tab) or self._tab
            shown: dict[str, Any] = {}
            with in_language(message.request.language):
                try:
                    for each in commanding:
                        self._carry_out(each, session)
                    self._show(message, session, shown)
                except InputError as error:
                    self._part("problem", refusal(error), shown)
                except Exception:
                    log.exception("A fault of ours, on the page %s", message.request.page)
                    self._part("problem", notice(t("fault"), "error"), shown)
            self._finish(message, shown)

    def _carry_out(self, each: Message, session: Session) -> None:
        match each.command:
            case ["save", key, suffix]:
                self._saves = [*self._saves[-MOST_COMMANDS:], (key, suffix)]
            case _:
                if action := commands.carry_out(each.command, each.request, session):
                    self._tell(action=action)

    def _show(self, message: Message, session: Session, shown: dict[str, Any]) -> None:
        request, tab = message.request, self._tab
        with closing(show(request, session)) as parts:
            for name, part in parts:
                shown[name] = part
                if isinstance(part, Node):
                    self._part(name, part, shown)
                    self._save_from(part, message)
                elif not isinstance(part, Again):
                    earlier = tab.handed.on(request.page).parts
                    tab.handed = Handed(request.page, {**earlier, name: part})
                    self._tell(stamp=tab.handed.stamp(request.language))

    def _part(self, name: str, node: Node, shown: dict[str, Any]) -> None:
        images: dict[str, str] = {}
        shown[name], text = node, wire.encoded(node, images)
        for image in images.keys() - self._images:
            self._images.add(image)
            self._tell(image=[image, images[image]])
        if self._sent.get(name) != (checksum := zlib.crc32(text.encode())):
            self._sent[name] = checksum
            head = wire.encoded({"answers": self._answering, "part": name})
            self._send(f'{head[:-1]},"node":{text}}}')

    def _save_from(self, part: Node, message: Message) -> None:
        for key, suffix in list(self._saves):
            for node in (each for each in part.walk() if each.attributes.get("key") == key):
                self._saves.remove((key, suffix))
                with turns.released():
                    file = exports.saved(node, suffix, message.request.language)
                if file:
                    self._tell(file=file)
                break

    def _finish(self, message: Message, shown: dict[str, Any]) -> None:
        handed = {name: each for name, each in shown.items() if not isinstance(each, Node | Again)}
        self._tab.handed, self._saves = Handed(message.request.page, handed), []
        self._sent = {name: each for name, each in self._sent.items() if name in shown}
        pauses = [each.milliseconds for each in shown.values() if isinstance(each, Again)]
        stamp = self._tab.handed.stamp(message.request.language)
        self._tell(done=list(self._sent), stamp=stamp, again=min(pauses, default=None))

    def _report(self, done: float) -> None:
        if abs(done - self._reported) >= 0.02:
            self._reported = done
            self._tell(progress=done)

    def _tell(self, **news: object) -> None:
        self._send(wire.encoded({"answers": self._answering, **news}))
