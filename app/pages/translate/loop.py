"""The decoding loop, a step at a time."""

from dataclasses import replace

from attn_core import Trace
from attn_core.drawings.bars import probability_bars
from attn_core.drawings.heatmap import heatmap
from attn_core.text.tokens import visible
from attn_core.trace import Candidate, Prediction
from attn_core.trace.slices import map_slice

from ...controls import fields, maps, results, writing
from ...controls.figures import figure
from ...controls.layout import caption, card, columns, heading, notice, row, stack
from ...controls.nodes import Facts, Field, Node, Parts, el
from ...controls.sentence import text_of
from ...state import actions
from ...state.models import Models
from ...state.request import Request
from ...strings import language, t
from . import facts

MAP_HEIGHT = 440
_WHOSE = {"step": "appended", "given": "yours", "given_last": "end"}  # the blue bar, by kind


def decoding_loop(request: Request, models: Models, model: str) -> Parts:
    target = writing.target(request, models, model)
    continuation = writing.continuation(request, models, model, default=8)
    trace = models.run(model, text_of(request), **target.value, **continuation.value)
    steps = trace.prediction.steps
    player = _player(request, len(steps))
    now = player.value - 1

    kind = _kind(trace, now, typed="target" in target.value)
    told = t(
        f"loop.{kind}",
        number=now + 1,
        read=visible(trace["decoder"].queries[now]),
        produced=visible(steps[now].token),
        probability=steps[now].probability,
    )
    produced = tuple(step.token for step in steps)
    layer_heads, slices, cards = [], [], []
    for name in filter(trace.__contains__, ("cross", "decoder")):
        layer_head = maps.layer_head_of(request, models, model, name, f"{name}_")
        layer_heads.append(layer_head.value)
        slices.append(replace(map_slice(trace, name, *layer_head.value), produced=produced))
        # Under the causal mask, row t of the finished map is exactly what step t computed.
        drawn = heatmap(slices[-1], language=language(), rows_shown=now + 1, marked=(now, None))
        shown = figure(f"loop-{name}", drawn, maps.map_title(name), height=MAP_HEIGHT)
        title = heading(maps.map_title(name), t("loop.rows"))
        aligns = maps.alignment_note(models, model, name, layer_head.value)
        cards.append(card(name, title, layer_head, shown, aligns))
    loop = stack(
        row(continuation, target),
        writing.small_model(request, models, model),
        results.unread(models, trace),
        player,
        notice(told),
        columns(cards, _candidates(trace, now, kind), key="loop"),
        maps.legend(slices),
    )
    yield "translation", loop
    yield "facts", Facts(lambda: facts.of_step(trace, now, slices[0], layer_heads[0]))


def _kind(trace: Trace, now: int, typed: bool) -> str:
    """Whose token follows this step: the model's or the visitor's, and whether the loop ends."""
    if now + 1 < len(trace.prediction.steps):
        in_prompt = "cross" not in trace and now + 1 < len(trace.source)
        return "given" if typed or in_prompt else "step"
    if "cross" in trace and trace["cross"].query_axis.cut:  # the last token is the model's guess
        return "given_cut" if typed else "cut"
    return "given_last" if typed else "last"


def _player(request: Request, count: int) -> Field[int]:
    steps = range(1, count + 1)
    step = fields.number(request, "step", t("loop.slider"), steps, (count + 1) // 2)
    back, on = (actions.move("step", steps, step.value, by) for by in (-1, 1))
    goes_on = step.value < count and "step" in request.values
    play = el(
        "button.primary.play",
        el("span", t("play")),
        el("span", t("pause")),
        key="play",
        action=on if goes_on else actions.put({"step": 1}),
        data_last=step.value == count,
    )
    buttons = [
        fields.button(t("previous"), back, disabled=step.value == 1),
        fields.button(t("next"), on, disabled=step.value == count),
    ]
    return Field(step.value, el("div.row.player", play, buttons, count > 1 and step, key="player"))


def _candidates(trace: Trace, now: int, kind: str) -> Node:
    step = trace.prediction.steps[now]
    candidates = list(step.candidates)
    # Case and width are folded away before the model reads, so the probability tells which it is.
    chosen = next(
        (i for i, each in enumerate(candidates) if each.probability == step.probability), None
    )
    if chosen is None:
        chosen, candidates = len(candidates), [*candidates, Candidate(step.token, step.probability)]
    names, probabilities = zip(*candidates, strict=True)
    written = trace["decoder"].query_axis
    end = written.tokens[now + 1].end if now + 1 < len(written) else written.characters_read
    before, after = (Prediction(text=written.text[:at]) for at in (written.tokens[now].end, end))
    return card(
        "candidates",
        heading(t("loop.candidates")),
        figure(
            "candidates",
            probability_bars(names, probabilities, chosen),
            t("loop.candidates"),
            of=trace,
        ),
        caption(t(f"loop.candidates.{_WHOSE.get(kind, 'best')}")),
        heading(t("loop.so_far")),
        results.translation(after, before),
    )
