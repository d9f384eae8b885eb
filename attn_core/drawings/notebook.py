"""How a trace shows itself in a notebook: one page that needs no server and no network."""

import base64
import gzip
import json
import math
from dataclasses import replace
from functools import cache
from html import escape
from importlib import resources
from typing import Any

import numpy as np

from ..text.language import Language
from ..trace import Trace, main_map
from ..trace.future import future_remark
from ..trace.overlays import overlay_of, patches_in, picture_map
from ..trace.slices import map_slice
from . import looks
from .heads import thumbnails
from .heatmap import heatmap
from .markup import summary
from .naming import file_name
from .overlay import overlay
from .small_overlays import small_overlays
from .standalone import standalone
from .theme import TEMPLATES
from .wording import how_made, label_name, map_title, prediction_in_words, say

MOST_CELLS = 4_000_000  # of a map's layers and heads together. Of more, the first tokens are kept
_MASKED = 65535  # in place of a weight, which is in thousandths
_PHRASES = ("at.layer", "at.head", "at.mean", "cannot", "masked", "viewer.save", "viewer.shares")
_CLASSES = 3  # that are named over a picture


def cell_output(trace: Trace) -> str:
    """A frame keeps the notebook's scripts and styles out. An untrusted one shows only the text."""
    style = "width:100%;height:40rem;border:0"
    return f'{summary(trace)}<iframe style="{style}" srcdoc="{escape(page(trace))}"></iframe>'


def page(trace: Trace, language: Language = "en") -> str:
    """The whole viewer, Plotly included."""
    made, remark = how_made(trace, language), future_remark(trace, language)
    file = file_name("", trace, ascii(trace.prediction).encode())
    over = picture_map(trace)
    trace = trace if over else trace.shortened()
    maps = {
        name: (_overlays if name == over else _map)(trace, name, language) for name in trace.maps
    }
    content = {
        "title": made,
        "remark": remark,
        "file": file,
        "prediction": _prediction(trace, language) if over else "",
        "first": over or main_map(trace.maps),
        "maps": maps,
        "template": TEMPLATES["light"],
        "words": {name: say(name, language) for name in _PHRASES},
    }
    data = _packed(json.dumps(content, default=lambda array: array.tolist()).encode())
    frame = resources.files(__package__).joinpath("viewer.html").read_text(encoding="utf-8")
    return frame.replace("$DATA", data).replace("$PLOTLY", _plotly())


def _map(trace: Trace, name: str, language: Language) -> dict[str, Any]:
    attention = trace[name]
    layers, heads = attention.weights.shape[:2]
    most = math.isqrt(MOST_CELLS // (layers * heads))
    kept = slice(most if attention.weights.size > MOST_CELLS else None)
    weights, allowed = attention.weights[..., kept, kept], attention.allowed[..., kept, kept]
    cells = np.where(allowed, (1000 * weights).round().clip(0, _MASKED - 1), _MASKED).astype("<u2")
    # The page fills in each head's cells. What does not depend on the head is drawn here.
    shown = map_slice(trace, name, attention.layers[0]).crop(kept, kept)
    blank = replace(shown, masked=np.zeros_like(shown.masked), centres=None)
    blank = replace(blank, boosted=None, sparse=False)
    one = standalone(replace(heatmap(blank, language=language), title="", trace=None), language)
    one.data[0]["z"] = []
    small = thumbnails(attention, (0, 0), trace.intervention.muted_in(name), language)
    tiles = standalone(replace(small, title=""), language)
    cut = weights.shape != attention.weights.shape
    return {
        "name": map_title(trace, name, language),
        "shape": weights.shape,
        "cells": _packed(cells.tobytes(), 4),
        "one": {"data": one.data, "layout": one.layout},
        "tiles": {"data": tiles.data, "layout": tiles.layout},
        "notes": [say("viewer.about", language), *[say("viewer.cut", language, count=most)] * cut],
    }


def _overlays(trace: Trace, name: str, language: Language) -> dict[str, Any]:
    patches, (layers, heads) = patches_in(trace)[2], trace[name].weights.shape[:2]
    shown = replace(overlay_of(trace, trace[name].layers[-1], None), boosted=None, origin=None)
    # With the hatching and the outline of a patch, which the page moves to where they belong.
    marked = replace(shown, masked=np.ones(shown.values.shape, bool), queries=(patches.first,))
    keys = overlay(replace(shown, queries=()), language).keys
    one = standalone(replace(overlay(marked, language), keys=keys), language)
    one.data[0] |= {"z": [], "hovertext": None}
    small = small_overlays(trace, (0, 0), language)
    tiles = standalone(replace(small, title="", subtitle="", trace=None), language)
    pointed = looks.patch_rows(trace, language)
    notes = [say("viewer.small", language, title=small.title)]
    notes += [say("viewer.point", language)] * bool(pointed)
    notes += [say("viewer.merged", language)] * bool(pointed and pointed.levels.shape[1] < heads)
    return {
        "name": map_title(trace, name, language),
        "shape": (layers, heads),
        "coding": {"most": looks.LEVELS, "masked": looks.MASKED},
        "rows": [
            {
                "titles": each.titles,
                "heads": each.levels.shape[1],
                "levels": _packed(each.levels.tobytes(), 4),
                "largest": _packed(each.largest.astype("<f4").tobytes()),
            }
            for each in filter(None, (looks.named_rows(trace, language), pointed))
        ],
        "one": {"data": one.data, "layout": one.layout},
        "tiles": {"data": tiles.data, "layout": tiles.layout},
        "notes": notes,
    }


def _prediction(trace: Trace, language: Language) -> str:
    shares = {} if trace.prediction.steps else trace.prediction.probabilities
    next_best = sorted(shares, key=lambda label: -shares[label])[1:_CLASSES]
    others = (f"{label_name(label, language)} {shares[label]:.1%}" for label in next_best)
    return " · ".join([prediction_in_words(trace.prediction, language), *others])


@cache
def _plotly() -> str:
    return _packed((resources.files("plotly") / "package_data" / "plotly.min.js").read_bytes())


def _packed(content: bytes, effort: int = 6) -> str:
    return base64.b64encode(gzip.compress(content, effort, mtime=0)).decode()
