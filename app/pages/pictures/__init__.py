"""Pictures: where a vision Transformer looks, and what it answers once patches are painted out."""

from ..page import Page, columns
from .scene import OTHER_MODEL, scene

PAGE = Page(
    "pictures",
    scene,
    layout=[
        "chooser problem needs preview settings",
        columns("full", "painted"),
        columns("window", "hard"),
        "why heads",
    ],
    terms="picture_patch class_token token weight mask boost layer head window hard "
    "rollout relevance points",
    uses_bundled=False,
    on_other_model=OTHER_MODEL,
)
