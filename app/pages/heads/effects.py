"""Each head's effect on the prediction, by one of three methods."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

from attn_core import InputError
from attn_core.analysis.metric import TARGET
from attn_core.analysis.patching import METHODS, check_alike, head_effects
from attn_core.drawings import experiments
from attn_core.drawings.heads import Head
from attn_core.text.tokens import visible

from ...controls import fields, jobs, results
from ...controls.experiments import note
from ...controls.figures import figure
from ...controls.layout import caption, heading, notice, refusal, row, stack
from ...controls.nodes import Field, Node, Parts
from ...state import actions
from ...state.actions import Action
from ...state.request import Request
from ...state.run import Run
from ...strings import language, t

if TYPE_CHECKING:
    import pandas as pd

    from attn_core.models.base import Model

HEIGHT = 400
_MOST_LABELS, _MOST_TO_PAIR = 30, 4
_START = actions.put({"effects": 1}) | actions.reveal("figure-effects")


def parts(
    request: Request,
    run: Run,
    name: str,
    opened: Head | None,
    muted: Collection[Head],
    clicked: Callable[[int, int], Action],
) -> Parts:
    model = run.models[run.model]
    method = fields.segments(
        request, "method", t("method"), METHODS, METHODS[0], lambda each: t(f"method.{each}")
    )
    at = fields.choice(request, "at", t("at"), ("all", "last"), "all", lambda each: t(f"at.{each}"))
    metric, compares = _metric(request, model), method.value != "zero"
    against = request.get("against") if compares and request.get("against").strip() else None
    top = stack(
        heading(t("effects.title")),
        row(method, at),
        caption(t(f"method.{method.value}.about")),
        compares and fields.labelled(t("against"), fields.text_box("against", t("against"))),
        metric,
        note(request, run.models),
        key="effects",
    )
    obstacle = _unmeasurable(model, metric.value) if _takes_words(model) else None
    if method.value == "patch":
        obstacle = obstacle or _unpatchable(run, name, against)
    if obstacle:
        yield "effects", stack(top, obstacle)
        return
    if not request.flag("effects"):
        layers, heads = model.maps[name]
        label = t(f"method.{method.value}.start", count=layers * heads)
        yield "effects", stack(top, row(fields.button(label, _START)))
        return

    asked = {"method": method.value, "against": against, "metric": metric.value}
    asked |= {"at": -1 if at.value == "last" else None, "map": name}

    def work(ready: Model, options: dict[str, Any]) -> pd.DataFrame:
        return head_effects(ready, run.text, progress=jobs.report, **asked, **options)

    frame = yield from jobs.job(run, "effects", asked, work, top, actions.forget("effects"))
    if frame is not None:
        drawn = experiments.head_map(frame, opened, muted, language())
        shown = figure("effects", drawn, t("effects.title"), height=HEIGHT, clicked=clicked)
        about = experiments.metric_in_words(frame, language()) + t("effects.about")
        yield (
            "effects",
            stack(top, shown, caption(about), bool(muted) and caption(t("effects.muted"))),
        )


def _takes_words(model: Model) -> bool:
    return bool(model.can_continue or model.mask_token)


def _unmeasurable(model: Model, metric: str | tuple[str, ...] | None) -> Node | None:
    """Why the words that the visitor typed make no metric."""
    words = (metric,) if isinstance(metric, str) else metric or ()
    if len(words) > 2:
        return notice(t("metric.many"), "error")
    for word in words:
        try:
            model.choice(word)
        except InputError:
            pieces = _pieces(model, word)
            said = "metric.pieces" if len(pieces) > 1 else "metric.unknown"
            listed = " | ".join(pieces[:_MOST_LABELS])
            return notice(
                t(said, word=word.strip()[:60], count=len(pieces), pieces=listed), "error"
            )
    return None


def _pieces(model: Model, word: str) -> list[str]:
    try:
        return [visible(token.label) for token in model.encode(word).axis.tokens if token.typed]
    except InputError:  # its tokenizer drops all these characters
        return []


def _unpatchable(run: Run, name: str, against: str | None) -> Node | None:
    if against is None:
        return notice(t("against.missing"))
    if name != "encoder" and "cross" in run.models[run.model].maps:
        return None  # its rows are the translation's, which both runs read
    try:
        check_alike(run.trace(), replace(run, text=against).trace(), name)
    except InputError as error:
        return refusal(error)
    return None


def _metric(request: Request, model: Model) -> Field[Any]:
    if _takes_words(model):
        typed = (each.strip() for each in request.get("metric").replace("，", ",").split(","))
        # Inside a sentence, such a word's token begins with its space.
        words = tuple(" " * (word.isascii() and word[0].isalnum()) + word for word in typed if word)
        box = fields.text_box("metric", t("metric.words"))
        return Field(
            words[0] if len(words) == 1 else words or None, fields.labelled(t("metric"), box)
        )
    offered: dict[str, tuple[Any, str]] = {"": (None, t("metric.prediction"))}
    if model.can_rewrite:
        offered[TARGET] = TARGET, t("metric.target")
    labels = getattr(model, "labels", ())[:_MOST_LABELS] if model.can_classify else ()
    for label in labels:
        offered[label] = label, t("metric.label", label=results.label_name(label))
    for pair in combinations(labels[::-1], 2) if len(labels) <= _MOST_TO_PAIR else ():
        one, other = map(results.label_name, pair)
        offered[",".join(pair)] = pair, t("metric.pair", one=one, other=other)
    chosen = fields.choice(
        request, "metric", t("metric"), list(offered), "", lambda each: offered[each][1]
    )
    return Field(offered[chosen.value][0], row(len(offered) > 1 and chosen))
