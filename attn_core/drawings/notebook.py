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
from ..trace.slices import map_slice
from .heads import thumbnails
from .heatmap import heatmap
from .markup import summary
from .naming import file_name
from .standalone import standalone
from .theme import TEMPLATES
from .wording import how_made, map_title, say

MOST_CELLS = 4_000_000  # of a map's layers and heads together. Of more, the first tokens are kept
_MASKED = 65535  # in place of a weight, which is in thousandths
_PHRASES = ("at.layer", "at.head", "at.mean", "cannot", "masked", "viewer.save", "viewer.about")


def cell_output(trace: Trace) -> str:
    """A frame keeps the notebook's scripts and styles out. An untrusted one shows only the text."""
    style = "width:100%;height:40rem;border:0"
    return f'{summary(trace)}<iframe style="{style}" srcdoc="{escape(page(trace))}"></iframe>'


def page(trace: Trace, language: Language = "en") -> str:
    """The whole viewer, Plotly included."""
    made, remark = how_made(trace, language), future_remark(trace, language)
    file = file_name("", trace, ascii(trace.prediction).encode())
    trace = trace.shortened()
    content = {
        "title": made,
        "remark": remark,
        "file": file,
        "first": main_map(trace.maps),
        "maps": {name: _map(trace, name, language) for name in trace.maps},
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
        "cells": base64.b64encode(gzip.compress(cells.tobytes(), 4, mtime=0)).decode(),
        "one": {"data": one.data, "layout": one.layout},
        "tiles": {"data": tiles.data, "layout": tiles.layout},
        "note": say("viewer.cut", language, count=most) if cut else "",
    }


@cache
def _plotly() -> str:
    return _packed((resources.files("plotly") / "package_data" / "plotly.min.js").read_bytes())


def _packed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()
