"""attn-lab explain"""

from __future__ import annotations

import json
from argparse import Namespace
from typing import TYPE_CHECKING, Any

from .. import plot
from ..drawings import export
from ..drawings.heatmap import title
from ..drawings.markup import stretches
from ..drawings.wording import how_made
from ..errors import whole_number
from ..tables import spreadsheets
from ..text.chat import NEW_TOKENS, is_chat
from ..text.tokens import visible
from ..trace import TRACE_SUFFIX, Trace, main_map
from ..trace.slices import MapSlice, map_slice
from . import inputs, terminal

if TYPE_CHECKING:
    from ..models.base import Model

_SUFFIXES = (*export.SUFFIXES, *spreadsheets.SUFFIXES, TRACE_SUFFIX)
_MOST_LABELS, _BAR, _LONGEST = 5, 24, 60

MapLayerHead = tuple[str, int, int | None]


def run(options: Namespace) -> None:
    inputs.check_outputs(options.out, _SUFFIXES, options.width_cm)
    text = inputs.prompt(options, inputs.text(options))
    model = inputs.model(options)
    if is_chat(text) and model.can_chat and options.max_new_tokens is None:
        options.max_new_tokens = min(NEW_TOKENS, model.max_tokens)
    asked = ("pair", "target", "draft", "pad_to", "detail", "direction", "max_new_tokens")
    trace = model.run(
        text,
        **inputs.intervention(options, model),
        **{name: getattr(options, name) for name in asked},
    )
    chosen = _chosen(model, trace, options)
    inputs.remark_on_reading(trace.source)
    options.sentences |= bool(trace[chosen[0]].kept) and not options.words
    try:
        if options.json:
            terminal.show(json.dumps(_described(trace, chosen, options)))
        else:
            _print(trace, map_slice(trace, *chosen, words=True, sentences=options.sentences))
    finally:  # the files are wanted even if nobody reads on, as under `| head`
        _save(trace, chosen, options)


def _save(trace: Trace, chosen: MapLayerHead, options: Namespace) -> None:
    for path in options.out:
        if path.suffix.lower() == TRACE_SUFFIX:
            trace.save(path)
            terminal.remark(f"Saved {path}")
        else:
            shown = ("words", "sentences", "hide_special", "language")
            figure = plot.heatmap(
                trace, *chosen, **{name: getattr(options, name) for name in shown}
            )
            inputs.save(figure, [path], options)


def _chosen(model: Model, trace: Trace, options: Namespace) -> MapLayerHead:
    name = trace[options.map or main_map(model.maps)].name
    size, (layer, head) = model.maps[name], model.focus.get(name, (0, 0))
    if options.layer is not None:
        layer = whole_number("--layer", options.layer, -size.layers, size.layers - 1)
        layer = plot.shared.chosen_head(trace, name, layer)[1]
    if options.head == "mean":
        head = None
    elif options.head is not None:
        head = whole_number("--head", options.head, 0, size.heads - 1)
    return name, layer, head


def _print(trace: Trace, words: MapSlice) -> None:
    terminal.show(str(trace.prediction))
    ranked = sorted(trace.prediction.probabilities.items(), key=lambda each: -each[1])
    if others := ranked[1:_MOST_LABELS]:
        terminal.show(" · ".join(f"{visible(label)} {share:.1%}" for label, share in others))
    parts = list(stretches(words.keys, words.received().tolist()))
    if terminal.has_colour():
        tinted = (terminal.harmless(gap) + _tinted(word.label, to) for gap, word, _, to in parts)
        terminal.show_coloured("\n" + "".join(tinted))
    terminal.show("", f"Attention received: {title(words, 'en')}", how_made(trace, "en"))
    rows = [(visible(word.label)[:_LONGEST], f"{share:.1%}") for _, word, share, _ in parts]
    for line, (*_, strength) in zip(terminal.aligned(rows) if rows else [], parts, strict=True):
        terminal.show(f"  {line}  {'█' * round(_BAR * strength)}".rstrip())


def _tinted(word: str, strength: float) -> str:
    """Dark ink on a blue of its own, so that it reads on any terminal."""
    blue = ";".join(str(round(255 - strength * (255 - each))) for each in (90, 170, 230))
    return f"\x1b[38;2;20;24;32;48;2;{blue}m{terminal.harmless(word)}\x1b[0m"


def _described(trace: Trace, chosen: MapLayerHead, options: Namespace) -> dict[str, Any]:
    prediction = trace.prediction
    words = map_slice(trace, *chosen, words=True)
    shown = map_slice(trace, *chosen, words=options.words, sentences=options.sentences)
    shown = shown.without_special_tokens()[0] if options.hide_special else shown
    return {
        "model": trace.model,
        "text": trace.text,
        "cut": trace.source.cut,
        "prediction": {
            name: getattr(prediction, name)
            for name in ("label", "probabilities", "text", "direction", "score")
        }
        | ({"spans": [span._asdict() for span in prediction.spans]} if prediction.spans else {}),
        "words": [
            {"word": word.label, "start": word.start, "end": word.end, "attention": share}
            for _, word, share, _ in stretches(words.keys, words.received().tolist())
        ],
        "map": dict(zip(("name", "layer", "head"), chosen, strict=True))
        | {
            "queries": shown.queries.labels,
            "keys": shown.keys.labels,
            "weights": shown.values.tolist(),
            "allowed": (shown.masked == 0).tolist(),
        }
        | ({"produced": shown.produced} if shown.produced else {}),
    }
