"""A visitor's files: choosing one, how it was read, and the way through its sentences."""

from collections.abc import Mapping
from typing import Any

from attn_core import InputError
from attn_core.assets import ASSETS
from attn_core.tables import account, grid
from attn_core.tables.charsets import ENCODINGS
from attn_core.tables.delimited import DETECTED, FULL_WIDTH, SEPARATORS
from attn_core.tables.formats import Choices
from attn_core.tables.table import NO_COLUMN
from attn_core.trace import TRACE_SUFFIX

from ..state import actions
from ..state.actions import Action
from ..state.request import ABOUT_ONE_FILE, ABOUT_ONE_TEXT, OPEN_FILE, Request
from ..state.session import KEPT_HOURS, Session, name_in
from ..state.upload import Upload
from ..strings import language, t
from . import fields
from .layout import caption, notice, refusal, row, stack
from .nodes import Node, el
from .sentence import text_of

CLOSE = actions.forget(*OPEN_FILE, *ABOUT_ONE_FILE, "file_sentence")

_EXAMPLE = Upload("example-reviews.csv", (ASSETS / "example-reviews.csv").read_bytes())
_HEADER_ROWS, _MOST_SHEETS = 30, 200
_COLUMNS = ("text", "label", "pair")
_FORGOTTEN = {"sheet": ("header", *_COLUMNS), "text": (), "label": (), "pair": ()}
_SEPARATORS = [*dict.fromkeys([*SEPARATORS.values(), *reversed(DETECTED), *FULL_WIDTH])]
_AHEAD = 5  # how many clicks on Next may outrun the screen


def opened(request: Request, session: Session) -> Upload | None:
    """The table or the texts that the address names, read as it says."""
    if not (request.flag("example") or request.get("file")):
        return None
    choices = Choices(
        encoding=request.choice("file_encoding", ENCODINGS, None),
        separator=request.choice("file_separator", _SEPARATORS, None),
        header=request.choice("file_header", range(_HEADER_ROWS + 1), None),
        **{name: request.values.get(f"file_{name}") for name in ("sheet", *_COLUMNS)},
    )
    if not request.flag("example"):
        return session.read(request.get("file"), choices)
    if session.example is None or session.example.choices != choices:
        session.example = (session.example or _EXAMPLE).read(choices)
    return session.example


def gone(reference: str) -> Node:
    return notice(t("file.gone", name=name_in(reference), hours=KEPT_HOURS), "warning")


def chooser(session: Session, about: str, *, traces: bool = False, folders: bool = False) -> Node:
    """To open a new file, or one that is still on the session. `traces` asks for nothing else."""

    def picker(label: str, **attributes: Any) -> Node:
        return el("label.picker", label, el("input", type="file", **attributes))

    kept = [
        row(
            fields.button(upload.name, actions.command("open", reference), "plain.item"),
            fields.button(t("file.remove"), actions.command("remove", reference), "plain.quiet"),
            key=reference,
        )
        for reference, upload in reversed(session.files.items())
    ]
    limits = t("file.limits", megabytes=grid.limit("megabytes"), rows=grid.limit("rows"))
    return stack(
        caption(about),
        row(
            picker(t("file.choose"), accept=traces and TRACE_SUFFIX),
            folders and picker(t("file.choose.folder"), webkitdirectory=True),
        ),
        caption(f"{limits * (not traces)} {t('file.private', hours=KEPT_HOURS)}".strip()),
        kept and el("div.kept", el("small", t("file.kept")), kept),
        key="chooser",
    )


def how_it_was_read(upload: Upload) -> Node:
    """One that could not be read still has its name, which a refusal does not give."""
    reading = account.reading(upload.dataset, language()) if upload.dataset else []
    return caption(" · ".join([upload.name, *reading]))


def overrides(upload: Upload, *, labels: bool) -> Node:
    menus = []
    for name, options in _choices(upload).items():
        if labels or name not in ("label", "pair"):
            title = t("file.labels" if name == "label" else f"file.{name}")
            names = {"": t("file.detect")} | {repr(key): each for key, each in options.items()}
            now, action = getattr(upload.choices, name), actions.command("reread", name)
            shown = repr(now) if now in options else ""
            menus.append(fields.labelled(title, fields.select(name, title, names, shown, action)))
    return row(menus, key="overrides")


def overruled(upload: Upload, name: str, picked: str) -> dict[str, object]:
    """The values of the address that follow from what a menu of `overrides` reported."""
    if (options := _choices(upload).get(name)) is None:
        return {}
    dropped = [*ABOUT_ONE_FILE, *(f"file_{each}" for each in _FORGOTTEN.get(name, _COLUMNS))]
    value = next((each for each in options if repr(each) == picked), None)
    return dict.fromkeys(dropped) | {f"file_{name}": value}


def _choices(upload: Upload) -> dict[str, Mapping[Any, str]]:
    table = upload.table
    choices: dict[str, Mapping[Any, str]] = {}
    if table and table.grid.sheets:
        choices["sheet"] = {name: name for name in table.grid.sheets[:_MOST_SHEETS]}
    if not table or table.grid.encoding:
        choices["encoding"] = ENCODINGS
        if not (table and table.grid.names and table.grid.form != "labelled_lines"):
            named = {mark: t(f"file.{name}") for name, mark in SEPARATORS.items()}
            choices["separator"] = {mark: named.get(mark, mark) for mark in _SEPARATORS}
    if table and not table.grid.names:
        rows = range(1, min(_HEADER_ROWS, len(table.grid.rows)) + 1)
        choices["header"] = {0: t("file.nothing")} | {n: t("file.row", row=n) for n in rows}
    if table and len(table.columns) > 1:
        choices["text"] = {name: name for name in table.columns}
        choices["label"] = {NO_COLUMN: t("file.nothing")} | dict(choices["text"])
        choices["pair"] = choices["label"]
    return choices


def menu(request: Request, session: Session, upload: Upload | None) -> Node:
    """Beside the sentence. A file that was opened on Dataset can be stepped through from here."""
    contents = [chooser(session, t("file.label"))]
    if upload and upload.texts and not request.get("file_sentence"):
        label = t("file.step", name=upload.name)
        contents.insert(0, fields.button(label, actions.command("sentence", 1), "item"))
    return fields.menu("file", t("file.open"), stack(contents))


def to_sentence(upload: Upload | None, number: int) -> Action:
    """A file without sentences leaves the text alone, and the page then says what is wrong."""
    try:
        sentences = upload.sentences if upload else []
    except InputError:
        sentences = []
    if not sentences:
        return actions.put({"file_sentence": 1})
    number = min(max(number, 1), len(sentences))
    return actions.new_text(sentences[number - 1], file_sentence=number)


def stepper(request: Request, upload: Upload | None) -> Node | None:
    """The way through the open file's sentences, or else what went wrong with it."""
    if not (request.get("file_sentence") and (upload or request.get("file"))):
        return None
    close = fields.button(t("file.close"), CLOSE, "plain")
    if upload is None:
        return row(gone(request.get("file")), close)
    try:
        problem, sentences = upload.problem, upload.sentences
    except InputError as error:
        problem = error
    if problem or not sentences:
        said = refusal(problem) if problem else notice(t("file.empty", name=upload.name))
        return stack(row(said, close), how_it_was_read(upload), overrides(upload, labels=False))
    count = len(sentences)
    number = request.number("file_sentence", 1, count, 1)
    near = range(max(1, number - _AHEAD), min(count, number + _AHEAD) + 1)

    def step(label: str, by: int) -> Node:
        texts = {"text": [sentences[each - 1] for each in near]}
        action = actions.move("file_sentence", near, number, by, along=texts)
        return fields.button(
            label, action | actions.forget(*ABOUT_ONE_TEXT), disabled=number + by not in near
        )

    box = el(
        "input",
        type="number",
        min=1,
        max=count,
        shows=str(number),
        action=actions.command("sentence"),
        aria_label=t("file.number"),
    )
    counted = "file.count" if len(upload.texts) in (1, count) else "file.count.split"
    edited = text_of(request) != sentences[number - 1]
    return row(
        step(t("previous"), -1),
        box,
        t("file.count.one" if count == 1 else counted, count=count, texts=len(upload.texts)),
        step(t("next"), 1),
        edited and fields.button(t("file.edited"), to_sentence(upload, number), "plain"),
        fields.menu("reading", t("file.reading"), overrides(upload, labels=False)),
        close,
        how_it_was_read(upload),
        key="stepper",
    )
