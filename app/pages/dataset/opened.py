"""The text that was clicked, and the same run on the other pages."""

from collections.abc import Iterator, Sequence

from attn_core import InputError
from attn_core.trace.slices import received_by_words

from ...controls import fields, results
from ...controls.layout import caption, card, notice, refusal, row, stack
from ...controls.nodes import Node
from ...shared.store import BILSTM, CLASSIFIER
from ...state import actions
from ...state.run import Run
from ...strings import t
from ..steps import paths
from .listing import Listing, Variant


def opened(listing: Listing) -> Node:
    texts = listing.upload.texts
    if (number := listing.request.number("row", -1, len(texts) - 1, -1)) < 0:
        return notice(t("dataset.click"))
    runs = listing.runs(number)
    try:
        traces = [run.trace() for run in runs]
    except InputError as error:  # a survey lets a short text lack a position
        return stack(refusal(error), caption(t("dataset.too_short")), key="opened")
    first, parts = traces[0].prediction, []
    for index, (trace, variant) in enumerate(zip(traces, listing.variants, strict=True)):
        parts += [caption(listing.name_of(variant))] * (len(traces) > 1)
        alike = index and trace.prediction.probabilities.keys() == first.probabilities.keys()
        parts.append(results.outcome(trace.prediction, first if alike else None))
        parts.append(results.tinted_words(*received_by_words(trace)))
    links = [
        fields.button(
            t(f"page.{page}"),
            actions.go(page) | actions.START_OVER | actions.put(runs[0].values | values),
            "plain",
        )
        for page, values in _pages_that_show(runs, listing.variants)
    ]
    return card("opened", parts, row(t("dataset.open_in"), links))


def _pages_that_show(
    runs: Sequence[Run], variants: Sequence[Variant]
) -> Iterator[tuple[str, dict[str, object]]]:
    """Each with the values that choose these runs there. Only Compare masks takes a mask."""
    models, model = runs[0].models, runs[0].model
    panels: dict[str, object] = {"model": model} | ({"panels": 2} if len(runs) > 1 else {})
    for number, variant in enumerate(variants, start=1):
        panels |= variant.change.as_panel(number)
        panels |= {f"model{number}": variant.model} if variant.model != model else {}
    compare = "compare", panels
    if len(runs) > 1 or "mask" in runs[0].options:
        yield compare
        return
    is_default = model == [*models.yours(), CLASSIFIER][0]
    yield "overview", {} if is_default else {"model": model}
    yield compare
    if path := next((n for n, each in paths.offered(models).items() if each.model == model), None):
        yield "steps", {"path": path}
    if model == BILSTM or (is_default and models[model].can_intervene):
        yield "classify", {"model": model}
    if model != BILSTM:
        yield "heads", {"model": model}
