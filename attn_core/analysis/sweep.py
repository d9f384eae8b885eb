"""One text, run once as it is and then once for each of many changes."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..errors import InputError, listed, quoted, several, some_texts
from ..intervention import Intervention
from ..intervention.edits import Edit
from ..masks.parser import parse_positions
from ..masks.positions import Extent
from ..picture import open_picture
from ..text.chat import is_chat
from ..text.language import Language
from ..text.tokens import Axis
from ..text.words import find_words
from ..trace import Trace, main_map
from ..trace.future import future_remark
from . import metric as metrics

if TYPE_CHECKING:
    from ..models.base import Model

MAX_COST = 2_000_000  # tokens, over all the runs of a sweep
TOKENS_AT_ONCE = 768
_POSITIONS = re.compile(r"\W*\d[\W\d]*|(.*,)?\s*box\s*[(（].*")  # digits without letters, or a box

log = logging.getLogger(__name__)

Progress = Callable[[int, int], object]  # gets the runs done and the runs in all, first with 0


class Trial:
    """A text with `run`'s keywords, and the metric. Whatever the model would write is fixed."""

    def __init__(self, model: Model, text: str, metric: Any = None, **options: Any) -> None:
        model.intervention(mask="own")  # refuses a read-only model
        # A translator's rows are counted in its target, so that has to be there first.
        if model.can_rewrite and options.get("target") is None:
            if metric is not None and not metrics.asks_for_target(model, metric):
                options["target"] = ""  # the metric is about the first token that it writes
            else:
                options["target"] = _written(model, text, options)
        elif options.get("max_new_tokens") and options.get("target") is None:
            options["target"] = _written(model, text, options)
        self.model, self.options = model, options
        self.given, self.intervention = model.checked(text, **options)
        (self.trace,) = model.run_each(text, [options])
        self.metric = metrics.resolved(model, self.given, self.trace.prediction, metric)
        self.tokens = model.tokens_read(self.given)
        self.taken: dict[str, dict[int, str]] = {}  # the tokens that each argument stood for

    def map_name(self, name: str | None) -> str:
        return self.trace[main_map(self.model.maps) if name is None else name].name

    def positions(self, argument: str, given: Any, name: str, axis: int) -> list[int]:
        """On the map's queries (0) or keys (1)."""
        along = (self.trace[name].query_axis, self.trace[name].key_axis)[axis]
        found = positions_along(along, self.model.extents(self.given)[name][axis], argument, given)
        self.taken[argument] = {at: label for at, label in enumerate(along.labels) if at in found}
        return found

    def values(self, changes: Sequence[Sequence[Edit]]) -> Iterator[np.ndarray]:
        """The metric without any change, and then with each, a batch at a time."""
        import torch

        from ..attention import RunState
        from ..models.reuse import Reuse

        size, reuse = self.model.rows_at_once(self.given, TOKENS_AT_ONCE), Reuse()
        batches = (changes[start : start + size] for start in range(0, len(changes), size))
        extents = self.model.extents(self.given)
        for batch in ([()], *batches):
            added = (Intervention(edits=each).located(extents).edits for each in batch)
            state = RunState(*(Intervention(edits=self.intervention.edits + it) for it in added))
            with torch.inference_mode():
                with reuse:
                    logits = self.model.last_logits(self.given, state, self.metric.rows)
                found = self.metric.of(logits).cpu().double().numpy()
            yield found

    def described(self, frame: pd.DataFrame, name: str, before: float) -> pd.DataFrame:
        """With what a figure of it needs to know."""
        about = {"metric": self.metric.kind, "names": self.metric.names, "before": float(before)}
        frame.attrs |= about_run(self.trace) | {"map": name, **about}
        return frame


def some_inputs(model: Model, name: str, value: Any) -> list[Any]:
    """One text or several. For a model of pictures, those pictures, each opened only once."""
    if model.can_read_text:
        return some_texts(name, value)
    given = [value] if isinstance(value, bytes) else several(value) or [value]
    return [each if is_chat(each) else open_picture(each) for each in given]


def positions_along(axis: Axis, extent: Extent, argument: str, given: Any) -> list[int]:
    """One or more. A text that names no positions is looked for."""
    if isinstance(given, str) and not _POSITIONS.fullmatch(given):
        if not (found := find_words(axis, given) or find_words(axis, given.strip("\"'"))):
            raise _not_found(argument, given, axis)
        return found
    positions = parse_positions(argument, given)
    if not (found := extent.resolved(positions, argument)):
        named = ", ".join(map(str, positions))
        raise InputError(
            f"{argument}: no token matches {named}. A word must be whole, and a box must hold "
            "the centre of a patch that the model saw.",
            f"{argument}：没有词元与 {named} 对应。词必须完整；box 里必须有模型看到的图块的中心。",
        )
    return found


def about_run(trace: Trace) -> dict[str, Any]:
    """For a table's `attrs`, so that its figure can name the run in either language."""
    languages: tuple[Language, ...] = ("en", "zh")
    changes = {each: trace.changes(each) for each in languages}
    about: dict[str, Any] = {"model": trace.model, "intervention": changes}
    if future_remark(trace):
        about["remark"] = {each: future_remark(trace, each) for each in languages}
    return about | ({"read": trace.source} if trace.source.cut else {})


def _not_found(argument: str, words: str, axis: Axis) -> InputError:
    if not axis.text:
        return InputError(
            f"{argument}: a picture has no word {quoted(words)}. Name its patches, as in "
            "box(0, 0, 0.5, 1), or give positions such as 0.",
            f"{argument}：图片里没有 {quoted(words)} 这样的词。请用 box(0, 0, 0.5, 1) 指出图块，"
            "或给出 0 这样的位置。",
        )
    text, zh = ("the part that was read", "读到的部分") if axis.cut else ("the text", "文本")
    tokens = listed([token.label for token in axis.tokens if not token.box], 30)
    return InputError(
        f"{argument}: {text} has no {quoted(words)} as a whole word. Copy whole words from it "
        f"(in Chinese, whole tokens), or give positions such as 1..3. Its tokens: {tokens}",
        f"{argument}：{zh}中没有完整的 {quoted(words)}。"
        f"请照抄完整的词（中文则是完整的词元），或给出 1..3 这样的位置。它的词元：{tokens}",
    )


def _written(model: Model, text: str, options: dict[str, Any]) -> str:
    """What it writes with these options, or without the mask, if that needs a target to fit."""
    try:
        (trace,) = model.run_each(text, [options])
    except InputError:
        (trace,) = model.run_each(text, [options | {"mask": None, "layers": None, "heads": None}])
    return trace.prediction.text or ""


def checked_progress(progress: Any) -> Progress | None:
    if progress and not callable(progress):
        raise InputError(
            f"progress takes a function of (done, total), such as print, not {quoted(progress)}.",
            f"progress 应是参数为 (已完成, 总数) 的函数，例如 print，不能是 {quoted(progress)}。",
        )
    return progress or None


@dataclass
class Budget:
    """States a sweep's cost before it starts, refuses too much, and reports what is done."""

    runs: int
    tokens: int  # over all the runs
    progress: Progress | None
    max_cost: int
    done: int = 0

    def __post_init__(self) -> None:
        checked_progress(self.progress)
        if not isinstance(self.max_cost, Real) or not self.max_cost >= 0:
            raise InputError(
                f"max_cost takes a number of tokens, not {quoted(self.max_cost)}.",
                f"max_cost 应是词元的数量，不能是 {quoted(self.max_cost)}。",
            )
        if self.tokens > self.max_cost:
            raise InputError(
                f"This takes {self.runs:,} runs, which read {self.tokens:,} tokens in all. The "
                f"limit is {self.max_cost:,}. Use a shorter text, or fewer texts.",
                f"这需要运行 {self.runs:,} 次，共读 {self.tokens:,} 个词元，"
                f"超过了 {self.max_cost:,} 的上限。请缩短文本，或减少文本的数量。",
            )
        log.info("%s runs, which read %s tokens in all.", f"{self.runs:,}", f"{self.tokens:,}")
        self.spend(0)

    def spend(self, runs: int) -> None:
        self.done += runs
        if self.progress:
            self.progress(self.done, self.runs)

    def effects(self, trial: Trial, changes: Sequence[Sequence[Edit]]) -> tuple[float, np.ndarray]:
        """The metric without a change, and how far each change moves it."""
        batches = trial.values(changes)
        before, found = float(next(batches)[0]), [np.empty(0)]
        for values in batches:
            found.append(values - before)
            self.spend(len(values))
        return before, np.concatenate(found)
