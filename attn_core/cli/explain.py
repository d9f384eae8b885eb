"""attn-lab explain"""

from __future__ import annotations

import json
from argparse import Namespace
from typing import TYPE_CHECKING, Any

from .. import plot
from ..analysis.sweep import positions_along
from ..drawings import export
from ..drawings.heatmap import title
from ..drawings.markup import stretches
from ..drawings.overlay import brightest, looking, overlay
from ..drawings.wording import how_made, place
from ..errors import whole_number
from ..masks.extents import extent_of
from ..tables import spreadsheets
from ..text.patches import WHOLE
from ..text.tokens import visible
from ..trace import TRACE_SUFFIX, Prediction, Trace, main_map
from ..trace.overlays import Overlay, overlay_of
from ..trace.slices import MapSlice, map_slice
from . import inputs, shades, terminal

if TYPE_CHECKING:
    from ..models.base import Model

_SUFFIXES = (*export.SUFFIXES, *spreadsheets.SUFFIXES, TRACE_SUFFIX)
_MOST_LABELS, _BAR, _LONGEST = 5, 24, 60

MapLayerHead = tuple[str, int, int | None]


def run(options: Namespace) -> None:
    inputs.check_outputs(options.out, _SUFFIXES, options.width_cm)
    model = inputs.model(options)
    subject = inputs.subject(options, model)
    options.max_new_tokens = inputs.new_tokens(options, subject, model)
    if model.can_read_text and options.picture is None:
        inputs.refuse(options, ["at"], "is for a picture, and this is a text")
    else:
        inputs.refuse(options, ("words", "sentences", "hide_special"), "does nothing to a picture")
    asked = ("pair", "target", "draft", "pad_to", "detail", "direction", "max_new_tokens")
    trace = model.run(
        subject,
        **inputs.intervention(options, model),
        **{name: getattr(options, name) for name in asked},
    )
    chosen = _chosen(model, trace, options)
    inputs.remark_on_reading(trace.source)
    options.sentences |= bool(trace[chosen[0]].kept) and not options.words
    looked = _looked(trace, chosen, options.at) if trace.picture else None
    try:
        if options.json:
            shown = _patches(looked, chosen) if looked else _words(trace, chosen, options)
            terminal.show(json.dumps(_described(trace) | shown))
            return
        _print_prediction(trace.prediction)
        if looked:
            _print_patches(trace, looked, chosen)
        else:
            _print_words(trace, map_slice(trace, *chosen, words=True, sentences=options.sentences))
    finally:  # the files are wanted even if nobody reads on, as under `| head`
        _save(trace, chosen, options)


def _save(trace: Trace, chosen: MapLayerHead, options: Namespace) -> None:
    for path in options.out:
        if path.suffix.lower() == TRACE_SUFFIX:
            trace.save(path)
            terminal.remark(f"Saved {path}")
            continue
        if trace.picture:
            figure = plot.overlay(trace, *chosen[1:], at=options.at, language=options.language)
        else:
            shown = ("words", "sentences", "hide_special", "language")
            figure = plot.heatmap(
                trace, *chosen, **{name: getattr(options, name) for name in shown}
            )
        inputs.save(figure, [path], options)


def _looked(trace: Trace, chosen: MapLayerHead, at: str | None) -> Overlay:
    axis = trace[chosen[0]].query_axis
    queries = None if at is None else positions_along(axis, extent_of(axis), "--at", at)
    return overlay_of(trace, *chosen[1:], queries)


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


def _print_prediction(prediction: Prediction) -> None:
    terminal.show(str(prediction))
    ranked = sorted(prediction.probabilities.items(), key=lambda each: -each[1])
    if others := ranked[1:_MOST_LABELS]:
        terminal.show(" · ".join(f"{visible(label)} {share:.1%}" for label, share in others))


def _print_patches(trace: Trace, shown: Overlay, chosen: MapLayerHead) -> None:
    heading = f"{looking(shown, 'en')} · {place(trace, *chosen, 'en')}"
    terminal.show("", heading, how_made(trace, "en"), *shades.lines(shown.values, shown.masked))
    terminal.show(brightest(shown, "en"))
    if shown.patches.seen != WHOLE:
        box = ", ".join(f"{edge:.2f}" for edge in shown.patches.seen)
        terminal.show(f"The model crops the picture: these patches cover box({box}).")


def _print_words(trace: Trace, words: MapSlice) -> None:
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


def _described(trace: Trace) -> dict[str, Any]:
    prediction = trace.prediction
    return {
        "model": trace.model,
        "text": trace.text,
        "cut": trace.source.cut,
        "prediction": {
            name: getattr(prediction, name)
            for name in ("label", "probabilities", "text", "direction", "score")
        }
        | ({"spans": [span._asdict() for span in prediction.spans]} if prediction.spans else {}),
    }


def _patches(shown: Overlay, chosen: MapLayerHead) -> dict[str, Any]:
    header, rows = overlay(shown).table()
    return {
        "picture": dict(zip(("width", "height"), shown.picture.size, strict=True)),
        "map": dict(zip(("name", "layer", "head"), chosen, strict=True)) | {"at": shown.queries},
        "patches": [dict(zip(header, row, strict=True)) for row in rows],
    }


def _words(trace: Trace, chosen: MapLayerHead, options: Namespace) -> dict[str, Any]:
    words = map_slice(trace, *chosen, words=True)
    shown = map_slice(trace, *chosen, words=options.words, sentences=options.sentences)
    shown = shown.without_special_tokens()[0] if options.hide_special else shown
    return {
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
