"""One visitor's questions, answered one at a time: always the newest."""

import logging
import threading
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from attn_core import InputError

from . import exports, turns, wire
from .controls.layout import notice, refusal
from .nodes import Again, Node
from .scenes import commands, pages
from .state.desk import Desk
from .state.tab import Handed, Tab
from .strings import speaking, t
from .wire import Question

MOST_COMMANDS = 100  # that may wait

log = logging.getLogger(__name__)


class Answerer:
    """`ask` may be called at any time. `answer` blocks, and needs a thread of its own."""

    def __init__(self, send: Callable[[str], object]) -> None:
        self._send, self._lock = send, threading.Lock()
        self._turn = turns.Turn(self._report, show=lambda name, node: self._part(name, node, {}))
        self._waiting: Question | None = None
        self._commands: list[Question] = []  # unlike a request, none is dropped for a newer one
        self._saves: list[tuple[str, str]] = []
        self._answering, self._reported = (0, 0), 0.0
        self._sent: dict[str, int] = {}  # a checksum of each part that the browser has
        self._desk: Desk | None = None
        self._tab = Tab()  # until Streamlit has named the visitor's

    @property
    def asked(self) -> bool:
        return self._waiting is not None

    def ask(self, question: Question | None) -> None:
        """None says that the visitor has left."""
        with self._lock:
            if question and not self._desk:
                self._desk = Desk.entered(question.desk)
                self._desk.refused = None  # a reload tries the model again
            elif self._desk and not question:
                self._desk.leave()
            self._waiting = question
            if question and question.command and len(self._commands) < MOST_COMMANDS:
                self._commands.append(question)
            self._turn.outdate()

    def answer(self) -> None:
        with suppress(turns.Stopped), self._turn.taken():
            with self._lock:  # only now, since a newer one may have come during the wait
                question, self._waiting, self._turn.outdated = self._waiting, None, False
                wishes, self._commands = self._commands, []
            if question is None or (desk := self._desk) is None:
                return
            if question.visit != self._answering[1]:
                self._sent = {}
            self._answering = question.number, question.visit
            self._tab = Tab.named(question.tab) or self._tab
            shown: dict[str, Any] = {}
            with speaking(question.request.language):
                try:
                    for wish in wishes:
                        self._obey(wish, desk)
                    self._show(question, desk, shown)
                except InputError as error:
                    self._part("problem", refusal(error), shown)
                except Exception:
                    log.exception("A fault of ours, on the page %s", question.request.page)
                    self._part("problem", notice(t("fault"), "error"), shown)
            self._finish(question, shown)

    def _obey(self, wish: Question, desk: Desk) -> None:
        match wish.command:
            case ["save", key, suffix]:
                self._saves = [*self._saves[-MOST_COMMANDS:], (key, suffix)]
            case _:
                if action := commands.carry_out(wish.command, wish.request, desk):
                    self._tell(action=action)

    def _show(self, question: Question, desk: Desk, shown: dict[str, Any]) -> None:
        request, tab = question.request, self._tab
        with closing(pages.show(request, desk)) as parts:
            for name, part in parts:
                shown[name] = part
                if isinstance(part, Node):
                    self._part(name, part, shown)
                    self._save_from(part, question)
                elif not isinstance(part, Again):
                    earlier = tab.handed.on(request.page).parts
                    tab.handed = Handed(request.page, {**earlier, name: part})
                    self._tell(stamp=tab.handed.stamp(request.language))

    def _part(self, name: str, node: Node, shown: dict[str, Any]) -> None:
        shown[name], text = node, wire.encoded(node)
        if self._sent.get(name) != (checksum := zlib.crc32(text.encode())):
            self._sent[name] = checksum
            head = wire.encoded({"answers": self._answering, "part": name})
            self._send(f'{head[:-1]},"node":{text}}}')

    def _save_from(self, part: Node, question: Question) -> None:
        for key, suffix in list(self._saves):
            for node in (each for each in part.walk() if each.attributes.get("key") == key):
                self._saves.remove((key, suffix))
                with turns.aside():
                    file = exports.saved(node, suffix, question.request.language)
                if file:
                    self._tell(file=file)
                break

    def _finish(self, question: Question, shown: dict[str, Any]) -> None:
        handed = {name: each for name, each in shown.items() if not isinstance(each, Node | Again)}
        self._tab.handed, self._saves = Handed(question.request.page, handed), []
        self._sent = {name: each for name, each in self._sent.items() if name in shown}
        pauses = [each.milliseconds for each in shown.values() if isinstance(each, Again)]
        stamp = self._tab.handed.stamp(question.request.language)
        self._tell(done=list(self._sent), stamp=stamp, again=min(pauses, default=None))

    def _report(self, done: float) -> None:
        if abs(done - self._reported) >= 0.02:
            self._reported = done
            self._tell(progress=done)

    def _tell(self, **message: object) -> None:
        self._send(wire.encoded({"answers": self._answering, **message}))
