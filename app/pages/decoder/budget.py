"""A cache with a budget: three ways to choose what stays, beside the full cache."""

from attn_core import Trace
from attn_core.drawings.heatmap import heatmap
from attn_core.intervention.edits import KEEPS
from attn_core.trace.slices import MapSlice, Masked, map_slice

from ...controls import fields, maps, results
from ...controls.figures import figure
from ...controls.layout import caption, card, heading, row, stack
from ...controls.nodes import Facts, Node, Parts, el
from ...state import actions
from ...state.request import Request
from ...state.run import Run
from ...strings import joined, language, t
from . import sink
from .pieces import ALIKE, labels_of, perplexity_line, perplexity_of, result

BUDGETS = range(2, 65)


def view(request: Request, run: Run, layer: int, head: int) -> Parts:
    slider = fields.number(request, "budget", t("budget.slider"), BUDGETS, 8)
    budget, passage = slider.value, t("budget.passage")
    longer = fields.button(t("budget.longer"), actions.new_text(passage), key="longer")
    yield "controls", row(slider, run.text != passage and longer, key="decoder-sliders")

    changes = [{}, *({"budget": budget, "keep": keep} for keep in KEEPS)]
    found = run.models.run_each(run.model, run.text, changes)
    traces = dict(zip(("full", *KEEPS), found, strict=True))
    scores = {name: perplexity_of(trace) or 0 for name, trace in traces.items()}
    slices = {name: map_slice(trace, "decoder", layer, head) for name, trace in traces.items()}
    tokens = len(labels_of(full := traces["full"]))
    dropped, best = max(0, tokens - budget), _best(scores)

    said = [t("budget.fits", tokens=tokens, budget=budget)]
    if dropped:
        lowest = {"name": t(f"budget.{best}"), "best": scores[best]} if best else {}
        said = [
            t("budget.drops", tokens=tokens, budget=budget, dropped=dropped),
            t("budget.best" if best else "budget.tie", full=scores["full"], **lowest),
            t("budget.luck") if best and scores[best] < scores["full"] else "",
        ]
    cards = [_policy(name, budget, traces[name], slices[name], scores) for name in traces]
    working = stack(
        results.unread(run.models, full),
        result(*said),
        el("div.policies", cards),
        maps.legend(list(slices.values())),
        caption(joined(t("budget.reading"), t("decoder.perplexity.about"))),
        key="policies",
    )
    yield "working", working
    first = sink.measure(full)
    yield "more", sink.shown(run, first, {"view": "budget", "budget": budget})
    facts = {
        "view": "budget",
        "budget": budget,
        "tokens": tokens,
        "dropped": dropped,
        "best_keep": best or "none",
        **{f"{name}_perplexity": score for name, score in scores.items()},
        "first_share": 100 * first.share,
        "even_share": 100 * first.even,
        "sink": first.is_sink,
    }
    yield "facts", Facts(lambda: facts)


def _best(scores: dict[str, float]) -> str | None:
    """None where the three do equally well."""
    best, *_, worst = sorted(KEEPS, key=scores.__getitem__)
    return best if scores[worst] > scores[best] * ALIKE else None


def _policy(
    name: str, budget: int, trace: Trace, shown: MapSlice, scores: dict[str, float]
) -> Node:
    from attn_core.attention.eviction import first_kept  # imports torch

    recent = {"first": budget - first_kept(budget), "attended": (budget + 1) // 2}.get(name, budget)
    title, held = t(f"budget.{name}"), shown.masked[-1] == Masked.NO
    tokens = [
        el("span" if kept else "s", label)
        for label, kept in zip(labels_of(trace), held, strict=True)
    ]
    return card(
        f"keep-{name}",
        heading(title),
        caption(t(f"budget.{name}.about", recent=recent, others=budget - recent)),
        perplexity_line(scores[name] or None, scores["full"] if name != "full" else None) or el(""),
        figure(name, heatmap(shown, language=language()), title, height=320),
        stack(caption(t("budget.held", count=int(held.sum()))), el("div.held.typed", tokens)),
    )
