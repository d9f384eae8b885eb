"""A figure at a width in centimetres: how it is laid out, and what a reader would miss in it."""

from collections.abc import Iterator
from numbers import Real
from typing import Any

from ..errors import InputError, RunWarning, quoted
from . import vector
from .drawing import Drawing
from .wording import say

VECTOR_SUFFIXES = (".pdf", ".svg")
NARROWEST, WIDEST = 2, 100  # centimetres
PIXELS_PER_CM, POINTS_PER_PIXEL = 96 / 2.54, 0.75
_ZOOM = 0.9  # 12 pixels become 8 points, the usual size of text in a paper's figures
_READABLE = 5  # points


def check_width(width_cm: Any, name: str = "width_cm") -> None:
    if width_cm is not None and not (
        isinstance(width_cm, Real) and NARROWEST <= float(width_cm) <= WIDEST
    ):
        raise InputError(
            f"{name} takes centimetres from {NARROWEST} to {WIDEST}, not {quoted(width_cm)}.",
            f"{name} 应是 {NARROWEST} 到 {WIDEST} 之间的厘米数，不能是 {quoted(width_cm)}。",
        )


def layout_width(width_cm: float | None) -> int | None:
    """In pixels. Under 300, titles would take more room than the figure."""
    return None if width_cm is None else max(300, round(width_cm * PIXELS_PER_CM / _ZOOM))


def size_cm(drawing: Drawing, width_cm: float | None) -> tuple[float, float]:
    width, height = drawing.layout["width"], drawing.layout["height"]
    width_cm = width_cm or width / PIXELS_PER_CM
    return width_cm, width_cm * height / width


def cautions(drawing: Drawing, suffix: str, width_cm: float | None) -> Iterator[RunWarning]:
    def caution(key: str, **values: object) -> RunWarning:
        return RunWarning(say(key, "en", **values), say(key, "zh", **values))

    if width_cm:
        zoom = width_cm * PIXELS_PER_CM / drawing.layout["width"]
        points = min(_font_sizes([drawing.data, drawing.layout]), default=12) * zoom
        if (points := points * POINTS_PER_PIXEL) < _READABLE:
            needed = int(width_cm * _READABLE / points) + 1
            yield caution("small_text", width=width_cm, points=int(10 * points) / 10, needed=needed)
    if suffix in VECTOR_SUFFIXES and (cells := vector.cell_count(drawing)) > vector.MOST_CELLS:
        yield caution("many_cells", cells=cells, most=vector.MOST_CELLS)


def _font_sizes(spec: Any) -> Iterator[float]:
    if isinstance(spec, list | tuple):
        for each in spec:
            yield from _font_sizes(each)
    elif isinstance(spec, dict):
        for name, value in spec.items():
            if name.endswith("font") and isinstance(value.get("size"), int | float):
                yield value["size"]
            else:
                yield from _font_sizes(value)
