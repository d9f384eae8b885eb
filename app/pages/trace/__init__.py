"""A saved trace, shown without its model."""

from ..page import Page
from .scene import scene

PAGE = Page(
    "trace",
    scene,
    layout=["about problem heads"],
    terms="trace token query key weight mask layer head special rollout",
    uses_bundled=False,
)
