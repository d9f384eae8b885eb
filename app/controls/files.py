"""How a visitor's file was read, the controls that overrule that, and the way through its texts."""

from collections.abc import Mapping
from typing import Any

from attn_core.tables import account, grid
from attn_core.tables.charsets import ENCODINGS
from attn_core.tables.delimited import DETECTED, SEPARATORS
from attn_core.tables.table import NO_COLUMN

from ..nodes import Node, el
from ..state import actions
from ..state.desk import Desk, Upload
from ..strings import language, t
from . import fields
from .layout import aside, refusal, row

_HEADER_ROWS, _MOST_SHEETS = 30, 200
_COLUMNS = ("text", "label", "pair")
_FORGOTTEN = {"sheet": ("header", *_COLUMNS), "text": (), "label": (), "pair": ()}
_OTHER_SEPARATORS = [mark for mark in reversed(DETECTED) if mark not in SEPARATORS.values()]


def limits() -> str:
    return t("file.limits", megabytes=grid.limit("megabytes"), rows=grid.limit("rows"))


def how_it_was_read(upload: Upload) -> Node | None:
    if not upload.dataset:
        return None
    return aside(" · ".join([upload.name, *account.reading(upload.dataset, language())]))


def overrides(upload: Upload, command: str, *, labels: bool) -> Node:
    menus = []
    for name, options in _choices(upload).items():
        if labels or name not in ("label", "pair"):
            title = t("file.labels" if name == "label" else f"file.{name}")
            names = {"": t("file.detect")} | {repr(key): each for key, each in options.items()}
            now, action = getattr(upload.choices, name), actions.command(command, name)
            shown = repr(now) if now in options else ""
            menus.append(fields.labelled(title, fields.select(name, title, names, shown, action)))
    return row(menus, key="overrides")


def overruled(upload: Upload, name: str, picked: str) -> Upload:
    """The file as read with what a menu of `overrides` reported."""
    if (options := _choices(upload).get(name)) is None:
        return upload
    value = next((each for each in options if repr(each) == picked), None)
    return upload.read_again(**dict.fromkeys(_FORGOTTEN.get(name, _COLUMNS)), **{name: value})


def _choices(upload: Upload) -> dict[str, Mapping[Any, str]]:
    table = upload.table
    choices: dict[str, Mapping[Any, str]] = {}
    if table and table.grid.sheets:
        choices["sheet"] = {name: name for name in table.grid.sheets[:_MOST_SHEETS]}
    if not table or table.grid.encoding:
        choices["encoding"] = ENCODINGS
        if not (table and table.grid.names and table.grid.form != "labelled_lines"):
            named = {mark: t(f"file.{name}") for name, mark in SEPARATORS.items()}
            choices["separator"] = named | {mark: mark for mark in _OTHER_SEPARATORS}
    if table and not table.grid.names:
        rows = range(1, min(_HEADER_ROWS, len(table.grid.rows)) + 1)
        choices["header"] = {0: t("file.nothing")} | {n: t("file.row", row=n) for n in rows}
    if table and len(table.columns) > 1:
        choices["text"] = {name: name for name in table.columns}
        choices["label"] = {NO_COLUMN: t("file.nothing")} | dict(choices["text"])
        choices["pair"] = choices["label"]
    return choices


def stepper(desk: Desk) -> Node | None:
    """What went wrong with the File menu's file, or else the way through its sentences."""
    close = fields.button(t("file.close"), actions.command("close-sentences"), "plain")
    if desk.problem:
        return row(refusal(desk.problem), fields.button("✕", actions.command("dismiss"), "plain"))
    if not (desk.sentences and desk.stepped):
        return None
    number, count = desk.sentence, len(desk.sentences)
    box = el(
        "input",
        type="number",
        min=1,
        max=count,
        shows=str(number),
        action=actions.command("sentence"),
        aria_label=t("file.number"),
    )
    return row(
        fields.button(t("previous"), actions.command("sentence", "previous"), disabled=number == 1),
        box,
        t("file.count", count=count),
        fields.button(t("next"), actions.command("sentence", "next"), disabled=number == count),
        close,
        how_it_was_read(desk.stepped),
        key="stepper",
    )
