"""Rotary positions: shifted, stretched or taken away, beside the unchanged model."""

import numpy as np

from attn_core import Trace
from attn_core.drawings.heatmap import heatmap
from attn_core.drawings.tensors import tensor_picture
from attn_core.drawings.turns import turned_pairs
from attn_core.text.tokens import Token
from attn_core.trace.slices import map_slice

from ...controls import fields, maps, results
from ...controls.figures import figure
from ...controls.layout import caption, card, columns, heading, notice, row, stack
from ...controls.nodes import Facts, Node, Parts
from ...shared.store import DECODER
from ...state import actions
from ...state.request import Request
from ...state.run import Run
from ...strings import language, t
from .pieces import ALIKE, labels_of, perplexity_line, perplexity_of, result

SHIFTS = range(201)
STRETCHES = (0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 8)
NEW_TOKENS = 8
SAME = 1e-3  # a smaller change of a weight is rounding
_STAGES = "q_unturned", "q", "k_unturned", "k"


def view(request: Request, run: Run, layer: int, head: int) -> Parts:
    if not run.models[run.model].can_turn:
        bundled = actions.put({"model": DECODER, "layer": None, "head": None})
        none = notice(t("turn.none", model=run.models.title(run.model)))
        yield "controls", stack(none, row(fields.button(t("turn.bundled"), bundled)), key="no-turn")
        return
    shift = fields.number(request, "shift", t("turn.shift"), SHIFTS, 0)
    stretch = request.choice("stretch", STRETCHES, 1)
    slider = fields.slider(
        "stretch", t("turn.stretch"), STRETCHES, stretch, actions.into("stretch")
    )
    options: dict[str, float] = {"shift": shift.value} if shift.value else {}
    options |= {"stretch": stretch} if stretch != 1 else {}
    back = actions.forget("shift", "stretch")
    reset = fields.button(t("turn.reset"), back, "plain", disabled=not options)
    yield "controls", row(shift, slider, reset, key="decoder-sliders")

    runs = run, run.changed(**options)
    plain, moved = (each.changed(detail=_STAGES).trace() for each in runs)
    wrote = [each.changed(max_new_tokens=NEW_TOKENS).trace().prediction for each in runs]
    before, now = perplexity_of(plain), perplexity_of(moved)
    gap = float(np.abs(moved["decoder"].weights - plain["decoder"].weights).max())
    last = len(labels_of(plain)) - 1
    token = fields.number(request, "row", t("turn.token"), range(last + 1), last)
    slices = [map_slice(each, "decoder", layer, head) for each in (plain, moved)]

    def side(at: int, key: str, title: str, perplexity: Node | None) -> Node:
        drawn = heatmap(slices[at], language=language(), marked=(token.value, None))
        return card(
            key,
            heading(title),
            perplexity,
            caption(t("turn.continues.either" if run.model == DECODER else "turn.continues")),
            results.translation(wrote[at], wrote[0]),
            figure(key, drawn, title, height=340),
        )

    said = _effect(gap, before, now) if options else []
    sides = columns(
        side(0, "unchanged", t("turn.unchanged"), perplexity_line(before)),
        side(1, "changed", t("turn.changed"), perplexity_line(now, before)),
    )
    working = stack(
        results.unread(run.models, plain),
        result(_change(shift.value, stretch), *said),
        sides,
        maps.legend(slices),
        caption(t("decoder.perplexity.about")),
        key="turned-maps",
    )
    yield "working", working
    place = token.value * stretch + shift.value
    yield "more", _turn(run, moved, layer, head, token.value, place, row(last > 0 and token))
    facts = {
        "view": "positions",
        "shift": shift.value,
        "stretch": stretch,
        "same_as_unchanged": gap < SAME,
        "same_continuation": wrote[0].text == wrote[1].text,
        "perplexity": now or 0,
        "plain_perplexity": before or 0,
        "perplexity_ratio": now / before if now and before else 1,
    }
    yield "facts", Facts(lambda: facts)


def _change(shift: int, stretch: float) -> str:
    if stretch == 1:
        return t("turn.shifted", shift=shift) if shift else t("turn.nothing")
    return t("turn.stretched", stretch=stretch) if stretch else t("turn.gone", shift=shift)


def _effect(gap: float, before: float | None, now: float | None) -> list[str]:
    said = [t("turn.same") if gap < SAME else t("turn.differs", points=100 * gap)]
    if before and now:
        way = "worse" if now > before * ALIKE else "better" if before > now * ALIKE else "alike"
        said.append(t(f"turn.{way}", before=before, now=now))
    return said


def _turn(
    run: Run, trace: Trace, layer: int, head: int, at: int, place: float, slider: Node
) -> Node:
    """One token's q and k, before and after."""
    if (rotary := run.models[run.model].rotary("decoder", layer)) is None:
        return notice(t("turn.not_here", layer=layer))
    vectors = np.stack([trace.detail["decoder", layer, stage][head, at] for stage in _STAGES])
    names = [Token(t(f"turn.row.{stage}"), "text", 0, 0) for stage in _STAGES]

    count = len(rotary.speeds)
    pairs = 0, count // 4  # later ones hardly move within a sentence
    numbers = [(2 * i, 2 * i + 1) if rotary.neighbours else (i, i + count) for i in pairs]
    arrows = vectors[:, np.array(numbers)].astype(float) + 1e-12  # (stages, pairs, x and y)
    arrows *= 2 / np.linalg.norm(arrows, axis=-1, keepdims=True)  # real lengths differ too much
    fast, slow = (float(np.degrees(float(rotary.speeds[i]))) for i in pairs)
    titles = [t("turn.pair", x=x, y=y) for x, y in numbers]
    dials = turned_pairs(arrows[::2], arrows[1::2], titles)
    angles = t("turn.angles", place=place, fast=fast, slow=slow, a=place * fast, b=place * slow)
    title = t("turn.title", token=labels_of(trace)[at], place=place)
    cells = tensor_picture(vectors, names, language(), pitch=40)
    return card(
        "turn",
        heading(title),
        slider,
        columns(
            stack(figure("arrows", dials, title, saves=False), caption(angles)),
            stack(
                figure("vectors", cells, title, of=trace),
                caption(t("turn.numbers", width=vectors.shape[1], pairs=count)),
            ),
        ),
    )
