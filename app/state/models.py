"""The models that one request can use, and their runs."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from attn_core import InputError, Trace
from attn_core.assets import BUNDLED
from attn_core.picture import Picture
from attn_core.text.chat import Prompt

from ..shared import store, turns
from ..shared.store import Source
from ..strings import t
from .request import Request
from .session import Session
from .upload import Upload

if TYPE_CHECKING:
    from attn_core.analysis.answers import Answer
    from attn_core.models.base import Model

T = TypeVar("T")
Read = str | Picture  # what a model reads

_large_runs = threading.Semaphore(3)  # each may hold hundreds of MB until it ends


def use_threads(count: int) -> None:
    import torch  # which a model has loaded by now

    if torch.get_num_threads() != count:
        torch.set_num_threads(count)


def _studied(key: Hashable) -> Any:
    result = store.studies.get(key)
    return store.large_traces.get(key) if result is None else result


class Opened(NamedTuple):
    source: Source
    model: Model


def is_yours(name: str) -> bool:
    """Whether the address's name for a model stands for one that the visitor brought."""
    return name not in BUNDLED


@dataclass(frozen=True)
class Models:
    request: Request
    session: Session = field(default_factory=Session)
    # The visitor's, by name. They are held until the request is answered, whatever the store drops.
    opened: Mapping[str, Opened] = field(default_factory=dict)
    neutral: bool = True  # for the classifiers that can do with that class and without
    file: Upload | None = None  # the visitor's open texts

    def yours(self, fits: Callable[[Model], object] = lambda _: True) -> list[str]:
        """The names of the visitor's models of text that fit."""
        return [name for name, (_, it) in self.opened.items() if it.can_read_text and fits(it)]

    def of_pictures(self) -> list[str]:
        return [name for name, each in self.opened.items() if not each.model.can_read_text]

    def __getitem__(self, name: str) -> Model:
        model = self._stored(name)
        return model.with_neutral() if self.neutral and model.offers_neutral else model

    def has_two_forms(self, name: str) -> bool:
        model = self._stored(name)
        return model.offers_neutral and model.with_neutral() is not model

    def identity(self, name: str) -> Hashable:
        """What tells this model from other visitors', and from its other form."""
        source = self.opened[name].source if is_yours(name) else name
        return source, self.neutral and self.has_two_forms(name)

    def title(self, name: str) -> str:
        if name in BUNDLED:
            return t(f"model.{name}")
        if name not in self.opened:
            return name
        titles = [each.model.name for each in self.opened.values()]
        alike = titles.count(title := self[name].name) > 1  # as two folders called "final" are
        return f"{title} ({[*self.opened].index(name) + 1})" if alike else title

    def inputs(self, name: str) -> dict[str, Any]:
        """What the visitor's model reads besides the text."""
        pair = is_yours(name) and "pair" in self[name].takes and self.request.get("pair").strip()
        return {"pair": pair} if pair else {}

    def run(self, name: str, text: Read, **options: Any) -> Trace:
        """`model.run`, remembered: choosing another layer or head runs nothing."""
        return self.run_each(name, text, [options])[0]

    def run_each(self, name: str, text: Read, changes: Sequence[Mapping[str, Any]]) -> list[Trace]:
        """Those that are not remembered run as one batch."""
        recent = store.large_traces if is_yours(name) else store.small_traces
        asked = [self.inputs(name) | dict(change) for change in changes]
        keys = [self.key(name, text, options) for options in asked]
        traces = {key: recent.get(key) for key in keys}
        missing = {key: each for key, each in zip(keys, asked, strict=True) if traces[key] is None}
        if missing:
            found = self._compute(name, text, list(missing.values()))
            for key, trace in zip(missing, found, strict=True):
                traces[key] = trace
                recent.keep(key, trace)
        return [traces[key] for key in keys]

    def studied(self, name: str, text: Read, what: object) -> bool:
        return _studied(self.key(name, text, [what, self.inputs(name)])) is not None

    def study(self, name: str, text: Read, what: object, work: Callable[[Model], T]) -> T:
        """The result of a long job, remembered."""
        key = self.key(name, text, [what, self.inputs(name)])
        if (result := _studied(key)) is None:
            result = work(self.ready(name, long=True))
            holds_a_trace = isinstance(getattr(result, "trace", None), Trace)
            (store.large_traces if holds_a_trace else store.studies).keep(key, result)
        return result

    def answer(self, name: str, prompt: Prompt, target: str | None, most: int) -> Answer:
        """Of up to `most` tokens."""
        from attn_core.analysis.answers import Answer  # imports torch

        if (known := self.known_answer(name, prompt, target, most)) is None:
            with self.one_large_run():
                known = Answer(self.ready(name), prompt, target, most)
            store.large_traces.keep(self.key(name, "", [prompt, target]), known)
        return known

    def known_answer(
        self, name: str, prompt: Prompt, target: str | None, most: int
    ) -> Answer | None:
        """A longer one serves too, since greedy writing begins alike."""
        known: Answer | None = store.large_traces.get(self.key(name, "", [prompt, target]))
        return known if known and (known.is_whole or len(known.ids) >= most) else None

    def one_large_run(self) -> AbstractContextManager[None]:
        return turns.holding(_large_runs)

    def ready(self, name: str, long: bool = False) -> Model:
        """For work in this thread. A bundled model's single run is too short to gain from more."""
        model = self[name]
        use_threads(1 + turns.spare_cores() * (long or is_yours(name)))
        return model

    def _stored(self, name: str) -> Model:
        if not is_yours(name):
            return store.bundled(name)
        if name not in self.opened:
            raise InputError(
                "Your model is not open. Open it under Your model.",
                "你的模型还没有打开。请在“我的模型”里打开它。",
            )
        return self.opened[name].model

    def _compute(self, name: str, text: Read, changes: list[dict[str, Any]]) -> list[Trace]:
        model, (first, *others) = self.ready(name), changes
        if isinstance(text, str) and not model.can_read_text:
            model.encode(text)  # refuses it. `run` would open the server's file of that name
        if "draft" in model.takes and not others and first.get("target") is None:
            # A key seldom changes much of a translation, and one pass can check the last one.
            trace = model.run(text, draft=self.session.drafts.get(name), **first)
            self.session.drafts[name] = trace.prediction.text or ""
            return [trace]
        with self.one_large_run() if is_yours(name) else nullcontext():
            return model.run_each(text, changes)

    def key(self, name: str, text: Read, options: object) -> Hashable:
        read = text if isinstance(text, str) else repr(text)  # its digest, and not its file
        return self.identity(name), read, json.dumps(options, sort_keys=True, default=repr)
