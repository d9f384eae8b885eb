"""The course: the list of lessons, and the strip that goes beside a page during one."""

from ..page import Page
from .contents import scene

PAGE = Page("lessons", scene, layout=["problem contents"], uses_bundled=False)
