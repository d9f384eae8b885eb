"""The whole network as one SVG, read from the top: a lane for each stack, a box for each stage."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from attn_core.drawings import ticks
from attn_core.drawings.theme import BLUE, FONT, GREY, ORANGE
from attn_core.text.tokens import visible

from ...controls.nodes import Node, el
from ...state import actions
from ...state.actions import Action
from ...strings import t
from .following import Followed, axes, sides
from .inspection import Inspection
from .miniatures import miniature
from .stages import GRIDS, Stage, Value

WIDTH = 400  # of the picture, in its own units. It fits a phone unscaled
GUTTER, BETWEEN = 20, 24  # outside a lane for its residual paths, and between two lanes
BOX, MAP_BOX, GAP, FRAME = 38, 56, 11, 19  # heights; FRAME is for the name of the layer
CHIP, LINE = 21, 18  # heights of a token, and of a line of the result


class Box(NamedTuple):
    inspection: Inspection
    stage: Stage
    opens: Action
    is_open: bool

    @property
    def values(self) -> tuple[Value, ...]:
        return self.stage.values[-self.stage.results :]


class Area(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def rect(self, **style: Any) -> Node:
        x, y, width, height = (round(each, 1) for each in self)
        return el("rect", x=x, y=y, width=width, height=height, **{"rx": 5} | style)


def diagram(boxes: Sequence[Box], token: Followed | None, result: str, name: str) -> Node:
    """`result` is the prediction in a few words."""
    # The encoder's output closes its lane. All else stands in the lane of its queries.
    lanes: dict[str, list[Box]] = {side: [] for side in axes(boxes[0].inspection.trace)}
    for box in boxes:
        side = box.stage.name != "two_inputs" and sides(box.inspection)[0]
        lanes[side or "source"].append(box)
    width = WIDTH - 2 * GUTTER if len(lanes) == 1 else (WIDTH - 2 * GUTTER - BETWEEN) / 2
    drawn = [
        _Lane(side, stacked, token, GUTTER + number * (width + BETWEEN), width)
        for number, (side, stacked) in enumerate(lanes.items())
    ]
    parts = [part for lane in drawn for part in lane.parts(result if lane is drawn[-1] else "")]
    if len(drawn) == 2:
        parts += _crossing(*drawn)
    bottom = max(lane.bottom for lane in drawn)
    for line in _wrapped(name, (WIDTH - 2 * GUTTER) / 11):  # a saved diagram has no other title
        bottom += LINE
        parts.append(_text(line, GUTTER, bottom, font_size=11, opacity=0.75))
    return el(
        "svg.diagram",
        el("title", name),
        parts,
        key="diagram",
        viewBox=f"0 0 {WIDTH} {bottom + 6:.0f}",
        font_family=FONT,
        font_size=13,
        fill="currentColor",
    )


@dataclass
class _Lane:
    side: str
    boxes: Sequence[Box]
    token: Followed | None
    left: float
    width: float
    bottom: float = 0

    def __post_init__(self) -> None:
        self.areas: list[Area] = []
        self.colour = ORANGE if self.token and self.token.side == self.side else GREY

    def parts(self, result: str) -> Iterator[Node]:
        yield from self._tokens()
        repeated = False
        for box in self.boxes:
            extra = FRAME if box.stage.repeats > repeated else 6 * (box.stage.repeats < repeated)
            tall = box.values[0].form == "softmax"
            yield from self._next(MAP_BOX if tall else BOX, extra)
            self.areas.append(self._last)
            repeated = box.stage.repeats
        yield from self._frame()
        yield from self._residuals()
        yield from map(self._box, self.boxes, self.areas)
        if result:
            lines = _wrapped(result, self.width / 14)
            yield from self._next(6 + LINE * len(lines), 6 * repeated)
            ink = {"text_anchor": "middle", "font_size": 14, "font_weight": 700}
            for number, line in enumerate(lines, start=1):
                down = self._last.top + LINE * number - 1
                yield _text(line, self.left + self.width / 2, down, **ink)

    def _next(self, height: float, extra: float) -> Iterator[Node]:
        """Makes room for a box, and draws the arrow into it."""
        middle, top = self.left + self.width / 2, self.bottom + GAP + extra
        yield from _arrow(self.colour, (middle, self.bottom), (middle, top))
        self._last = Area(self.left, top, self.width, height)
        self.bottom = self._last.bottom

    def _tokens(self) -> Iterator[Node]:
        trace = self.boxes[0].inspection.trace
        axis, two = axes(trace)[self.side], "cross" in trace
        title = t(f"diagram.{self.side}" if two else "diagram.tokens", count=len(axis))
        yield _text(title, self.left, 13, font_weight=600)
        left, line = 0.0, 0
        for position, token in enumerate(axis.tokens):
            label, this = ticks.fitted(visible(token.label), 9), Followed(self.side, position)
            width = 12 * ticks.ems(label) + 6
            if left + width > self.width:
                left, line = 0, line + 1
            area = Area(self.left + left, 20 + line * (CHIP + 2), width, CHIP)
            chosen, left = this == self.token, left + width + 2
            ink = {"font_size": 12, "text_anchor": "middle", "opacity": 1 if token.typed else 0.6}
            yield _button(
                label,
                actions.put({"follow": None if chosen else this}),
                chosen,
                area.rect(
                    rx=4, fill=ORANGE if chosen else GREY, fill_opacity=0.4 if chosen else 0.14
                ),
                _text(label, area.left + width / 2, area.bottom - 6, **ink),
                key=f"token-{this}",
            )
        self.bottom = 20 + line * (CHIP + 2) + CHIP

    def _frame(self) -> Iterator[Node]:
        inside = [
            (box, area)
            for box, area in zip(self.boxes, self.areas, strict=True)
            if box.stage.repeats
        ]
        if inside:
            (first, start), (_, end) = inside[0], inside[-1]
            top, seen = start.top - FRAME - 5, first.inspection
            frame = Area(self.left - 4, top, self.width + 8, end.bottom + 5 - top)
            yield frame.rect(fill=GREY, fill_opacity=0.07, stroke=GREY, stroke_dasharray="3 3")
            count = len(seen.trace[seen.map_name].weights)
            said = t("diagram.layer", layer=seen.layer, head=seen.head)
            yield _text(said, self.left + 2, top + 12, font_size=11, opacity=0.75)
            end_of = {"font_size": 11, "opacity": 0.75, "text_anchor": "end"}
            yield _text(t("diagram.layers", count=count), frame.right - 6, top + 12, **end_of)

    def _residuals(self) -> Iterator[Node]:
        outwards = -1 if self.side == "source" else 1
        middle = self.left + self.width / 2
        edge = middle + outwards * self.width / 2
        rail, start = edge + outwards * 8, 0.0
        for box, area in zip(self.boxes, self.areas, strict=True):
            if box.stage.residual == "leaves":
                start = area.top - 7
            elif box.stage.residual == "joins":
                end = area.top + area.height / 2
                yield from _arrow(
                    self.colour, (middle, start), (rail, start), (rail, end), (edge, end)
                )
                label = t("diagram.residual") if box.stage.repeats else "H"
                turn = (
                    f"translate({rail + outwards * 3} {(start + end) / 2}) rotate({90 * outwards})"
                )
                yield el(
                    "text",
                    label,
                    transform=turn,
                    text_anchor="middle",
                    font_size=10.5,
                    opacity=0.75,
                )

    def _box(self, box: Box, area: Area) -> Node:
        inspection, values, wide = box.inspection, box.values, self.width > WIDTH / 2
        space = Area(area.left + 4, area.top + 3, 120 if wide else 50, area.height - 6)
        shapes = (" × ".join(f"{size:,}" for size in inspection.shape(each)) for each in values)
        title, shape = inspection.title(box.stage), ", ".join(dict.fromkeys(shapes))
        if box.stage.name == "two_inputs":
            title = t("diagram.memory")
        attends = any(each.form in GRIDS for each in values)
        pitch = (space.width + 3) / len(values)
        pictures = (
            self._picture(
                inspection, each, space._replace(left=space.left + at * pitch, width=pitch - 3)
            )
            for at, each in enumerate(values)
        )
        middle = area.top + area.height / 2
        return _button(
            title,
            box.opens,
            box.is_open,
            area.rect(
                fill=BLUE if attends or box.is_open else GREY,
                fill_opacity=0.2 if box.is_open else 0.07,
                stroke=BLUE if box.is_open else GREY,
                stroke_width=2.5 if box.is_open else 0.7,
            ),
            pictures,
            _text(
                title, space.right + 5, middle - 2, font_size=14 if wide else 12.5, font_weight=600
            ),
            _text(
                shape, space.right + 5, middle + 12, font_size=11.5 if wide else 11, opacity=0.75
            ),
            key=f"box-{inspection.map_name}-{box.stage.name}",
            data_reveal="stage-title",
        )

    def _picture(self, inspection: Inspection, value: Value, space: Area) -> Iterator[Node]:
        if (image := miniature(inspection, value)) is None:
            return
        rows, columns = len(inspection.tokens(value)), len(inspection.weights.keys)
        height = space.height if rows > 1 else 10
        width = (
            min(space.width, height * columns / rows)
            if value.form in GRIDS and rows > 1
            else space.width
        )
        area = Area(
            space.left + (space.width - width) / 2,
            space.top + (space.height - height) / 2,
            width,
            height,
        )
        yield el(
            "image",
            **area.rect(rx=None).attributes,
            href=image,
            preserveAspectRatio="none",
            style="image-rendering: pixelated",
        )
        ring = {"rx": 0, "fill": "none", "stroke": "currentColor", "stroke_width": 0.7}
        if self.token and (row := self.token.row_in(inspection, value)) is not None:
            yield Area(
                area.left - 1, area.top + row * height / rows, width + 2, height / rows
            ).rect(**ring)
        if self.token and (column := self.token.column_in(inspection, value)) is not None:
            yield Area(
                area.left + column * width / columns, area.top, width / columns, height
            ).rect(**ring)


def _wrapped(text: str, space: float) -> list[str]:
    """In lines of so many ems, broken at spaces where there are any."""
    lines = [""]
    for word in re.findall(r"\s*(?:[!-~]{1,12}|\S)", " ".join(text.split())):
        if ticks.ems(lines[-1] + word) > space:
            lines.append("")
        lines[-1] = (lines[-1] + word).lstrip()
    return lines


def _crossing(encoder: _Lane, decoder: _Lane) -> Iterator[Node]:
    """From the encoder's output to the decoder's K and V."""
    for box, area in zip(decoder.boxes, decoder.areas, strict=True):
        if box.inspection.map_name == "cross" and box.stage.name.endswith("qkv"):
            last, rail = encoder.areas[-1], area.left - BETWEEN / 2
            start, end = last.top + last.height / 2, area.top + area.height / 2
            colour = ORANGE if encoder.colour == ORANGE else BLUE
            corners = (last.right, start), (rail, start), (rail, end), (area.left, end)
            yield from _arrow(colour, *corners, weight=2.5)
            for letter, down in (("K", -20), ("V", -7)):
                yield _text(
                    letter,
                    rail,
                    min(start, end) + down,
                    text_anchor="middle",
                    fill=colour,
                    font_weight=700,
                )


def _arrow(colour: str, *corners: tuple[float, float], weight: float = 1.5) -> Iterator[Node]:
    yield el("polyline", points=_points(corners), fill="none", stroke=colour, stroke_width=weight)
    (from_x, from_y), (x, y) = corners[-2:]
    across, down = 5 * ((x > from_x) - (x < from_x)), 5 * ((y > from_y) - (y < from_y))
    wings = ((x - across + side * down, y - down + side * across) for side in (-0.8, 0.8))
    yield el("polygon", points=_points([(x, y), *wings]), fill=colour)


def _points(corners: Sequence[tuple[float, float]]) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in corners)


def _button(label: str, action: Action, pressed: bool, *parts: Any, **attributes: Any) -> Node:
    state = {"role": "button", "aria_label": label, "aria_pressed": str(pressed).lower()}
    return el("a", parts, href="#", action=action, **state, **attributes)


def _text(text: str, x: float, y: float, **style: Any) -> Node:
    return el("text", text, x=round(x, 1), y=round(y, 1), **style)
