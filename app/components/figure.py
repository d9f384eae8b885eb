"""A Plotly figure that updates in place, with a menu that saves it.

`st.plotly_chart` shows a blank frame on every change and reports no click on a heatmap.
"""

import base64
import json
import secrets
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from attn_core.drawings import pictures
from attn_core.drawings.drawing import Drawing
from attn_core.drawings.standalone import standalone
from attn_core.tables import spreadsheets
from attn_core.trace import TRACE_SUFFIX

from ..strings import language, t
from .mount import mount
from .scripts import HOST_URL

MAX_SAVED_TRACE = 100 * 2**20  # bytes; it travels in one message
_PACK_FROM = 50_000  # bytes


def show(
    key: str,
    drawing: Drawing,
    *,
    height: int | None = None,
    fill: bool = False,
    description: str = "",
    clicked: Callable[[int, int], None] | None = None,
    saves: bool = True,
) -> None:
    """A map is fitted into `height` pixels; with `fill` it keeps them all, so nothing below moves.

    `clicked` gets a cell's row and column. `description` is for screen readers, and a title.
    """
    formats = _formats(drawing) if saves else []
    data = {
        "figure": _as_json(drawing),
        "script": HOST_URL,
        "height": height,
        "fill": fill,
        "description": description,
        "clickable": clicked is not None,
        "save": {"label": t("save"), "formats": {each: t(f"save{each}") for each in formats}},
    }
    if (suffix := st.session_state.pop(f"saving-{key}", None)) in formats:
        data["file"] = _file(drawing, suffix, description) | {
            "name": f"attention-{key}{suffix}",
            "id": secrets.token_hex(4),
        }

    def report(event: dict[str, Any]) -> None:
        if "save" in event:
            st.session_state[f"saving-{key}"] = event["save"]
        elif clicked:
            clicked(*event["cell"])

    mount("figure", f"figure-{key}", data, report)


def prepare() -> None:
    """Have the browser fetch Plotly now, while the server is still loading a model."""
    mount("figure", "plotly", {"script": HOST_URL})


def _formats(drawing: Drawing) -> list[str]:
    whole = drawing.trace is not None and drawing.trace.nbytes <= MAX_SAVED_TRACE
    numbers = spreadsheets.SUFFIXES if drawing.numbers else ()
    return [*pictures.SUFFIXES, *numbers, *[TRACE_SUFFIX] * whole]


def _file(drawing: Drawing, suffix: str, title: str) -> dict[str, Any]:
    """A file's content, or for PNG and SVG the figure that the browser draws into one."""
    alone = standalone(drawing, language(), title)
    if suffix in (".png", ".svg"):
        scale = pictures.print_scale(alone.layout["width"], alone.layout["height"])
        return {"figure": _as_json(alone), "format": suffix[1:], "scale": scale}
    if suffix == ".html":
        content = pictures.picture_bytes(alone.plotly(), suffix)
    elif suffix == TRACE_SUFFIX and drawing.trace:
        content = drawing.trace.to_bytes()
    else:
        content = spreadsheets.table_bytes(suffix, *drawing.table())
    return {"content": base64.b64encode(content).decode()}


def _as_json(drawing: Drawing) -> str:
    return json.dumps({"data": drawing.data, "layout": drawing.layout}, default=_as_floats)


def _as_floats(values: np.ndarray | np.generic) -> Any:
    """An array as float32 bytes. A large one is deflated, which leaves little of a masked area."""
    if isinstance(values, np.generic):
        return values.item()
    content = values.astype("<f4").tobytes()
    packed = len(content) >= _PACK_FROM
    return {
        "floats": base64.b64encode(zlib.compress(content, 1) if packed else content).decode(),
        "shape": values.shape,
        "packed": packed,
    }
