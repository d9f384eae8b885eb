"""Where in a picture an answer looked, and the test by masking a region. `region` lists it."""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from attn_core.analysis.regions import brightest_region, random_region
from attn_core.drawings.overlay import overlay
from attn_core.text.patches import Patches
from attn_core.text.tokens import Axis
from attn_core.trace.overlays import overlay_of

from ...controls import fields, overlays, results
from ...controls.layout import caption, card, heading, line, row
from ...controls.nodes import Parts, el
from ...state import actions
from ...state.models import Models
from ...state.request import Request
from ...strings import language, t
from .answer import job, outcome

if TYPE_CHECKING:
    from attn_core.analysis.answers import Answer

METHODS = ("attention", "mean-attention")
_SMALL = 130  # pixels


def regions(
    request: Request,
    models: Models,
    model: str,
    answer: Answer,
    patches: Patches,
    picked: list[int],
) -> Parts:
    method = fields.segments(
        request, "method", t("ask.method"), METHODS, METHODS[0], lambda each: t(f"ask.{each}")
    )
    scores, about = answer.scores(method.value, picked), t(f"ask.picture.{method.value}")
    words = _as_written(answer.axis, picked)
    drawn = overlays.scores(
        answer.trace, scores, t("ask.looked.at", words=words[:80]), about, weights=True
    )
    can_mask = answer.model.can_intervene
    # The overlay is of the unmasked run, so the browser only outlines the region on it.
    brush = overlays.brush({"region": []}) if can_mask else {}
    figure = overlays.overlay_figure("looked", drawn, **brush)
    yield (
        "passage",
        card(
            "passage",
            row(heading(t("ask.looked")), method),
            figure,
            caption(about),
            can_mask and overlays.for_fingers(),
        ),
    )

    title = heading(t("ask.test")), line(t("ask.test.picture"))
    if not can_mask:
        yield "test", card("test", title, results.read_only(answer.model))
        return
    region = [at - patches.first for at in overlays.painted(request, "region", patches)]
    brightest = brightest_region(scores.reshape(patches.rows, patches.columns))
    masking = actions.put({"region": overlays.list_of(patches.first + at for at in brightest)})
    buttons = row(
        region != brightest
        and fields.button(t("ask.mask_region"), masking | actions.reveal("test"), "primary"),
        bool(region) and fields.button(t("ask.unmask"), actions.forget("region")),
    )
    outcomes = [outcome(t("ask.unmasked.picture"), "", answer.logs, picked)]
    other = random_region(region, patches.rows, patches.columns, answer.text) if region else None
    for which, tried in {"chosen": region, "random": other}.items():
        if not tried:
            continue
        working = el("label.progress", t("job.working"), el("progress"))
        waiting = "test", card("test", title, outcomes, working, buttons)
        found = yield from job(
            models, model, answer, tried, waiting, partial(answer.masked, *tried)
        )
        label = t(f"ask.region.{which}", count=len(tried))
        if which == "random" and (shared := len({*tried} & {*region})):
            label += t("ask.region.overlap", count=shared)
        shown = overlay(overlay_of(found.trace, *answer.model.focus["decoder"]), language())
        small = overlays.overlay_figure(which, shown, _SMALL, saves=False)
        outcomes.append(
            el("div.trial-of-a-region", outcome(label, "", found.logs, picked, found, which), small)
        )
    small_ones = bool(region) and caption(t("ask.small", layer=answer.model.focus["decoder"][0]))
    yield "test", card("test", title, outcomes, buttons, small_ones, caption(t("ask.tower")))


def _as_written(axis: Axis, picked: list[int]) -> str:
    """These tokens, with a space wherever the text has anything between two of them."""
    tokens = [axis.tokens[at] for at in picked]
    spaced = (" " * (before.end < token.start) + token.label for before, token in pairwise(tokens))
    return "".join([tokens[0].label, *spaced]).strip()
