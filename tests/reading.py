"""Reading a page that was run without a browser."""

import html
import re

from attn_lab import router

TYPED = [name for name in router.PAGES if name not in ("dataset", "trace")]  # have a text box


def text_of(app):
    bodies = (element.proto.body for element in app.get("html"))
    return "\n".join(
        html.unescape(re.sub(r"<[^>]*>", "", body)) for body in bodies if "<style>" not in body
    )


def figures(app):
    return sum("-figure-" in each.proto.id for each in app.get("bidi_component"))
