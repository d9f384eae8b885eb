"""A figure or a table as a file that the browser saves."""

import base64
import re
import threading
from typing import Any
from xml.etree import ElementTree

from attn_core import InputError
from attn_core.drawings import export, paper
from attn_core.drawings.drawing import Drawing
from attn_core.drawings.naming import file_name
from attn_core.drawings.standalone import standalone
from attn_core.drawings.vector import vectorised
from attn_core.drawings.wording import provenance
from attn_core.tables import spreadsheets
from attn_core.text.language import Language
from attn_core.trace import TRACE_SUFFIX

from ..controls.figures import forms
from ..controls.nodes import Download, Figure, Node, Undrawn
from ..strings import LANGUAGES, STRINGS
from .wire import specs

_LIVE = ("key", "class")
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")
_chrome = threading.Lock()  # one at a time, since each takes hundreds of megabytes


def saved(node: Node, form: str, language: Language) -> dict[str, Any] | None:
    """A file's content, or for PNG and SVG the figure that the browser draws into one.

    `notes`, one for each language, say what is amiss with the file, or why there is none.
    """
    match node.content:
        case Download(name, files) if form in files:
            content = files[form]()
            return _file(file_name(name, None, content) + form, content)
        case Figure(drawing, description) if form in forms(drawing):
            return _figure(drawing, description, *forms(drawing)[form], language)
        case Undrawn(draw) if form in forms(drawing := draw()):
            return _figure(drawing, drawing.title, *forms(drawing)[form], language)
        case None if (node.tag, form) == ("svg", ".svg"):
            content = _svg_file(node)
            return _file(file_name(node.attributes["key"], None, content) + form, content)
    return None


def _file(name: str, content: bytes) -> dict[str, Any]:
    return {"name": name, "content": base64.b64encode(content).decode()}


def _figure(
    drawing: Drawing, description: str, suffix: str, width_cm: int | None, language: Language
) -> dict[str, Any]:
    shown = "".join([specs(drawing), *provenance(drawing, language)]).encode(errors="replace")
    name = file_name(drawing.title or description, drawing.trace, shown)
    name += f"_{width_cm}cm{suffix}" if width_cm else suffix
    if suffix == TRACE_SUFFIX and drawing.trace:
        return _file(name, drawing.trace.to_bytes())
    if suffix in spreadsheets.SUFFIXES:
        return _file(name, spreadsheets.table_bytes(suffix, *drawing.table()))
    alone = standalone(drawing, language, description, paper.layout_width(width_cm))
    if suffix == ".html":
        return _file(name, export.page_bytes(alone.plotly()))
    if suffix == ".png":
        scale = export.print_scale(alone.layout["width"], alone.layout["height"])
        return {"name": name, "figure": specs(alone), "scale": scale}

    found = list(paper.cautions(alone, suffix, width_cm))
    notes = {"en": " ".join(map(str, found)), "zh": "".join(each.zh for each in found)}
    noted = {"notes": notes} if found else {}
    if suffix == ".svg":
        size = paper.size_cm(alone, width_cm)
        return {"name": name, "figure": specs(vectorised(alone)), "size": size, **noted}
    try:
        with _chrome:
            return _file(name, export.picture_bytes(alone, suffix, width_cm)) | noted
    except InputError:
        return {"notes": {each: STRINGS.say("save.no_pdf", each) for each in LANGUAGES}}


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
