"""A figure or a table as a file that the browser saves."""

import base64
import re
from typing import Any
from xml.etree import ElementTree

from attn_core.drawings import pictures
from attn_core.drawings.naming import file_name
from attn_core.drawings.standalone import standalone
from attn_core.tables import spreadsheets
from attn_core.text.language import Language
from attn_core.trace import TRACE_SUFFIX

from ..controls.figures import formats
from ..controls.nodes import Download, Figure, Node
from .wire import specs

_LIVE = ("key", "class")
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


def saved(node: Node, suffix: str, language: Language) -> dict[str, Any] | None:
    """A file's content, or for PNG and SVG the figure that the browser draws into one."""
    match node.content:
        case Download(name, files) if suffix in files:
            content = files[suffix]()
            name = file_name(name, None, content)
        case Figure(drawing, description) if suffix in formats(drawing):
            name = file_name(drawing.title or description, drawing.trace, specs(drawing).encode())
            alone = standalone(drawing, language, description)
            if suffix in (".png", ".svg"):
                scale = pictures.print_scale(alone.layout["width"], alone.layout["height"])
                return {"name": name + suffix, "figure": specs(alone), "scale": scale}
            if suffix == ".html":
                content = pictures.picture_bytes(alone.plotly(), suffix)
            elif suffix == TRACE_SUFFIX and drawing.trace:
                content = drawing.trace.to_bytes()
            else:
                content = spreadsheets.table_bytes(suffix, *drawing.table())
        case None if (node.tag, suffix) == ("svg", ".svg"):
            content = _svg_file(node)
            name = file_name(node.attributes["key"], None, content)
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
