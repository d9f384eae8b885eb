"""The messages of the socket: what the browser asks, and parts and files on their way to it."""

import base64
import json
import re
import zlib
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from attn_core.drawings import pictures
from attn_core.drawings.drawing import Drawing
from attn_core.drawings.standalone import standalone
from attn_core.tables import spreadsheets
from attn_core.text.language import Language
from attn_core.trace import TRACE_SUFFIX

from .controls.figures import formats
from .nodes import Download, Figure, Node
from .scenes.pages import PAGES
from .state.request import Request

_PACK_FROM = 50_000  # bytes
_LIVE = ("key", "class")
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


class Question(NamedTuple):
    number: int  # every message of the answer names it
    visit: int  # changes whenever the browser has emptied its slots
    desk: str
    request: Request
    command: tuple[str, ...]


def question(message: str) -> Question:
    """Raises ValueError if it is none."""
    try:
        # Half an emoji, which a browser's strings can hold, is no text to a tokenizer.
        asked = json.loads(
            json.dumps(json.loads(message), ensure_ascii=False).encode(errors="replace")
        )
    except RecursionError as error:
        raise ValueError("nested too deeply") from error
    match asked:
        case {
            "number": int(number),
            "visit": int(visit),
            "desk": str(desk),
            "page": str(page),
            "locale": str(locale),
            "values": dict(values),
            "command": list(command),
        } if page in PAGES and all(isinstance(each, str) for each in (*values.values(), *command)):
            return Question(number, visit, desk, Request(page, values, locale), tuple(command))
    raise ValueError("not a request")


def encoded(message: Any) -> str:
    return json.dumps(message, separators=(",", ":"), default=_plain)


def saved(node: Node, suffix: str, language: Language) -> dict[str, Any] | None:
    """A file's content, or for PNG and SVG the figure that the browser draws into one."""
    match node.content:
        case Download(name, header, rows) if suffix in spreadsheets.SUFFIXES:
            content = spreadsheets.table_bytes(suffix, header, rows())
        case Figure(drawing, description) if suffix in formats(drawing):
            name = node.attributes["key"].replace("figure", "attention", 1)
            alone = standalone(drawing, language, description)
            if suffix in (".png", ".svg"):
                scale = pictures.print_scale(alone.layout["width"], alone.layout["height"])
                return {"name": name + suffix, "figure": _specs(alone), "scale": scale}
            if suffix == ".html":
                content = pictures.picture_bytes(alone.plotly(), suffix)
            elif suffix == TRACE_SUFFIX and drawing.trace:
                content = drawing.trace.to_bytes()
            else:
                content = spreadsheets.table_bytes(suffix, *drawing.table())
        case None if (node.tag, suffix) == ("svg", ".svg"):
            name, content = node.attributes["key"], _svg_file(node)
        case _:
            return None
    return {"name": name + suffix, "content": base64.b64encode(content).decode()}


def _svg_file(root: Node) -> bytes:
    """Dark on white, and without what only the page can use."""

    def element(node: Node) -> ElementTree.Element:
        drawn = {name: str(value) for name, value in node.attributes.items() if name not in _LIVE}
        made = ElementTree.Element("g") if node.tag == "a" else ElementTree.Element(node.tag, drawn)
        made.text = _NOT_IN_XML.sub(
            "", "".join(each for each in node.children if isinstance(each, str))
        )
        made.extend(element(each) for each in node.children if isinstance(each, Node))
        return made

    svg, (*_, width, height) = element(root), root.attributes["viewBox"].split()
    svg.attrib |= {"xmlns": "http://www.w3.org/2000/svg", "width": width, "height": height}
    svg.insert(1, ElementTree.Element("rect", width=width, height=height, fill="white"))
    return ElementTree.tostring(svg, "utf-8")


def _specs(drawing: Drawing) -> str:
    """As a string, by which the browser sees at once that a figure is unchanged."""
    return encoded({"data": drawing.data, "layout": drawing.layout})


def _plain(value: Node | np.ndarray | np.generic) -> Any:
    if isinstance(value, Node):
        if isinstance(shown := value.content, Figure):
            figure = {"specs": _specs(shown.drawing), "description": shown.description}
            return value.tag, value.attributes, figure | dict(shown.options)
        return value.tag, value.attributes, value.children
    if isinstance(value, np.generic):
        return value.item()
    # An array as float32 bytes. A large one is deflated, which leaves little of a masked area.
    content = value.astype("<f4").tobytes()
    packed = len(content) >= _PACK_FROM
    floats = base64.b64encode(zlib.compress(content, 1) if packed else content).decode()
    return {"floats": floats, "shape": value.shape, "packed": packed}
