"""The decoding loop, a step at a time."""

import streamlit as st

from attn_core import Trace
from attn_core.drawings.bars import probability_bars
from attn_core.drawings.heatmap import heatmap
from attn_core.text.tokens import visible
from attn_core.trace import Candidate, Prediction
from attn_core.trace.slices import map_slice

from .. import runs, settings
from ..components import figure
from ..components.mount import mount
from ..strings import language, t
from . import maps, notices, own_model, results, target

MILLISECONDS_A_STEP = 900
MAP_HEIGHT = 440


def decoding_loop(model: str, text: str) -> None:
    options = target.options(model, text)
    with st.container(horizontal=True, vertical_alignment="center"):
        options |= own_model.continuation(model, default=8)
        if target.writes(model):
            st.text(t("target.short"), width="content", help=t("target.label"))
            target.target_box(model, text)
    trace = runs.run(model, text, **options)
    notices.cuts(trace)
    steps = trace.prediction.steps
    row = _player(len(steps)) - 1

    read, step = trace["decoder"].queries[row], steps[row]
    in_prompt = "cross" not in trace and row + 1 < len(trace.source)
    told = (
        "loop.given"
        if "target" in options or in_prompt
        else "loop.last"
        if row == len(steps) - 1
        else "loop.step"
    )
    notices.notice(
        t(
            told,
            number=row + 1,
            read=visible(read),
            produced=visible(step.token),
            probability=step.probability,
        )
    )

    names = [name for name in ("decoder", "cross") if name in trace]
    *columns, last = st.columns([3] * len(names) + [2])
    slices = []
    for name, column in zip(names, columns, strict=True):
        # Under the causal mask, row t of the finished map is exactly what step t computed.
        with column.container(border=True, height="stretch"):
            notices.heading(t(f"map.{name}"), t("loop.rows"))
            with st.container(horizontal=True):
                slices.append(map_slice(trace, name, *maps.layer_and_head(model, name, f"{name}_")))
            drawn = heatmap(
                slices[-1], language=language(), steps=steps, rows_shown=row + 1, marked=(row, None)
            )
            figure.show(f"loop-{name}", drawn, height=MAP_HEIGHT, description=t(f"map.{name}"))
    with last.container(border=True, height="stretch"):
        _candidates(trace, row)
    maps.show_legend(slices)


def _player(count: int) -> int:
    state = st.session_state
    step = settings.read_number("step", 1, count, (count + 1) // 2)
    playing = state.playing = state.get("playing", False) and step < count

    def go_to(number: int) -> None:
        state.playing = False
        settings.put(step=number)

    def play() -> None:
        settings.put(step=step if step < count and settings.get("step") else 1)
        state.playing = True

    delay = MILLISECONDS_A_STEP if playing else None
    mount(
        "timer", "timer", {"delay": delay, "step": step}, lambda shown: settings.put(step=shown + 1)
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            t("pause" if playing else "play"),
            key="play",
            type="primary",
            width=100,
            on_click=(lambda: go_to(step)) if playing else play,
        )
        st.button(
            t("previous"), key="previous-step", on_click=go_to, args=[step - 1], disabled=step == 1
        )
        st.button(
            t("next"), key="next-step", on_click=go_to, args=[step + 1], disabled=step == count
        )
        if count > 1:
            settings.widget(
                st.slider,
                f"step-{count}",
                step,
                go_to,
                t("loop.slider"),
                1,
                count,
                label_visibility="collapsed",
            )
    return step


def _candidates(trace: Trace, row: int) -> None:
    step = trace.prediction.steps[row]
    candidates = list(step.candidates)
    # Case and width are folded away before the model reads, so the probability tells which it is.
    chosen = next(
        (i for i, each in enumerate(candidates) if each.probability == step.probability), None
    )
    if chosen is None:
        chosen, candidates = len(candidates), [*candidates, Candidate(step.token, step.probability)]
    notices.heading(t("loop.candidates"))
    names, probabilities = zip(*candidates, strict=True)
    figure.show(
        "candidates",
        probability_bars(names, probabilities, chosen),
        description=t("loop.candidates"),
    )
    notices.line(t("loop.candidates.about"), quiet=True)
    written = trace["decoder"].query_axis
    end = written.tokens[row + 1].end if row + 1 < len(written) else written.characters_read
    notices.heading(t("loop.so_far"))
    results.translation(
        Prediction(text=written.text[:end]),
        Prediction(text=written.text[: written.tokens[row].end]),
    )
