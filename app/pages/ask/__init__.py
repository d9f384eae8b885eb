"""Ask: a question about a passage or a picture, the answer, and where it came from."""

from ..page import Page, columns
from .scene import OTHER_MODEL, scene

PAGE = Page(
    "ask",
    scene,
    layout=["prompt problem answer", columns("passage", "test", widths=[3, 2]), "map"],
    terms="token query key weight mask layer head special leave_one_out picture_patch",
    starts_with={"passage": "ask.passage.example", "question": "ask.question.example"},
    uses_bundled=False,
    on_other_model=OTHER_MODEL,
)
