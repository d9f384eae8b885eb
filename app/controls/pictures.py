"""Choosing a picture: a sample photo, or the visitor's own by file, paste or camera."""

from functools import cache

from attn_core import InputError
from attn_core.assets import PHOTOS, photo_path
from attn_core.drawings.overlay import source_of
from attn_core.picture import (
    MAX_MEGABYTES,
    MAX_MEGAPIXELS,
    SUFFIXES,
    Picture,
    Preview,
    is_picture_name,
    open_picture,
)

from ..state import actions
from ..state.actions import Action
from ..state.request import ABOUT_ONE_PICTURE, Request
from ..state.session import KEPT_HOURS, Session, name_in
from ..strings import language, t, worded
from . import fields, files
from .layout import caption, notice, row, stack
from .nodes import Field, Node, el

NONE = "none"  # in place of a picture, on a page that can do without
FIRST = next(iter(PHOTOS))


def choosing(reference: str | None) -> Action:
    return actions.put(dict.fromkeys(ABOUT_ONE_PICTURE) | {"picture": reference})


def chooser(
    request: Request, session: Session, default: str = FIRST, *, optional: bool = False
) -> Field[Picture | None]:
    """Where it has no picture to give, it says why."""
    chosen = request.get("picture", default)
    chosen = default if chosen == NONE and not optional else chosen
    names = {name: t(f"photo.{name}") for name in PHOTOS}
    names |= {key: name_in(key) for key in session.files if is_picture_name(key) or key == chosen}
    alike = [*names.values()]  # as all pasted pictures are
    for at, (key, name) in enumerate(names.items()):
        names[key] += f" ({alike[: at + 1].count(name)})" * (alike.count(name) > 1)
    names |= {NONE: t("picture.none")} if optional else {}
    buttons = [
        fields.button(
            name,
            {} if key == chosen else choosing(key),
            aria_pressed=str(key == chosen).lower(),
            title=name,
            key=key,
        )
        for key, name in names.items()
    ]
    kinds = ",".join(["image/*", *SUFFIXES])
    controls = row(
        el("div.pills.photos", buttons, role="group", aria_label=t("picture"), key="photos"),
        el("label.picker.low", t("picture.choose"), el("input", type="file", accept=kinds)),
        el(
            "label.picker.low.camera",
            t("picture.camera"),
            el("input", type="file", accept="image/*", capture="environment"),
        ),
        fields.hint(
            t(
                "picture.limits",
                pixels=MAX_MEGAPIXELS * (100 if language() == "zh" else 1),  # which counts in 万
                megabytes=MAX_MEGABYTES,
                hours=KEPT_HOURS,
            )
        ),
    )
    found = _sample(chosen) if chosen in PHOTOS else session.picture(chosen)
    removing = fields.button(t("file.remove"), actions.command("remove", chosen), "plain")
    if chosen in PHOTOS:
        said = caption(t("photo.credit", author=PHOTOS[chosen]))
    elif isinstance(found, InputError):
        said = row(notice(f"{name_in(chosen)}: {worded(found)}", "error"), removing)
    elif found:
        said = el("div.prose.quiet", t("picture.kept"), " ", removing)
    else:
        said = row() if chosen == NONE else files.gone(chosen)
    node = el("div.stack", controls, said, key="picture-chooser", data_takes_pictures=True)
    return Field(found if isinstance(found, Picture) else None, node)


def preview(picture: Picture) -> Node:
    return stack(el("img.preview", src=source_of(picture.preview.jpeg), alt=t("picture")))


def credit(shown: Preview | None) -> str:
    """Empty unless it is one of the sample photos."""
    authors = (author for name, author in PHOTOS.items() if _sample(name).preview == shown)
    return next((t("photo.credit", author=author) for author in authors), "")


@cache
def _sample(name: str) -> Picture:
    return open_picture(photo_path(name))
