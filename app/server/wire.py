"""The messages of the socket: what the browser asks, and parts on their way to it."""

import base64
import hashlib
import json
import zlib
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from attn_core.drawings.drawing import Drawing

from ..controls.nodes import Figure, Node
from ..pages.navigation import PAGES
from ..state.request import Request

HEARTBEAT = 20  # seconds; by an empty message the browser tells a quiet server from a dead line
_PACK_FROM = 50_000  # bytes


class Message(NamedTuple):
    """From the browser."""

    number: int  # every message of the answer names it
    visit: int  # changes whenever the browser has emptied its slots
    session: str  # the browser's secret
    tab: str  # its Streamlit session's name
    request: Request
    command: tuple[str, ...]


def decoded(text: str) -> Message:
    """Raises ValueError if it is none."""
    try:
        # Half an emoji, which a browser's strings can hold, is no text to a tokenizer.
        asked = json.loads(
            json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace")
        )
    except RecursionError as error:
        raise ValueError("nested too deeply") from error
    match asked:
        case {
            "number": int(number),
            "visit": int(visit),
            "session": str(session),
            "tab": str(tab),
            "page": str(page),
            "locale": str(locale),
            "values": dict(values),
            "command": list(command),
        } if page in PAGES and all(isinstance(each, str) for each in (*values.values(), *command)):
            request = Request(page, values, locale)
            return Message(number, visit, session, tab, request, tuple(command))
    raise ValueError("not a request")


def encoded(message: Any, images: dict[str, str] | None = None) -> str:
    """With `images`, a figure only names the images under it. Their sources are put there."""
    return json.dumps(message, separators=(",", ":"), default=partial(_plain, images=images))


def specs(drawing: Drawing, images: dict[str, str] | None = None) -> str:
    """As a string, by which the browser sees at once that a figure is unchanged."""
    layout = drawing.layout
    if images is not None and "images" in layout:
        sources = [each["source"] for each in layout["images"]]
        names = [hashlib.sha1(each.encode()).hexdigest() for each in sources]
        images.update(zip(names, sources, strict=True))
        named = [
            each | {"source": name} for each, name in zip(layout["images"], names, strict=True)
        ]
        layout = layout | {"images": named}
    return encoded({"data": drawing.data, "layout": layout})


def _plain(value: Node | np.ndarray | np.generic, images: dict[str, str] | None) -> Any:
    if isinstance(value, Node):
        if isinstance(shown := value.content, Figure):
            figure = {"specs": specs(shown.drawing, images), "description": shown.description}
            return value.tag, value.attributes, figure | dict(shown.options)
        return value.tag, value.attributes, value.children
    if isinstance(value, np.generic):
        return value.item()
    # An array as float32 bytes. A large one is deflated, which leaves little of a masked area.
    content = value.astype("<f4").tobytes()
    packed = len(content) >= _PACK_FROM
    floats = base64.b64encode(zlib.compress(content, 1) if packed else content).decode()
    return {"floats": floats, "shape": value.shape, "packed": packed}
