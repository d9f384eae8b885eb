"""The scripts that the server serves itself, so that no page needs a CDN or a build step."""

import json
import zlib
from collections.abc import Callable
from functools import partial
from importlib import metadata, resources
from pathlib import Path

from attn_core.drawings.theme import TEMPLATES

from ..pages.navigation import PAGES
from ..pages.showing import STARTING
from ..state import request
from ..strings import LANGUAGES, STRINGS
from . import uploads, wire

SOCKET_URL = "attn-lab/socket"
UPLOAD_URL = "attn-lab/files"
_PLOTLY = resources.files("plotly") / "package_data" / "plotly.min.js"
_PLOTLY_URL = f"attn-lab/plotly-{metadata.version('plotly')}.min.js"

_TEXTS = {
    name.removeprefix("browser."): dict(zip(LANGUAGES, texts, strict=True))
    for name, texts in STRINGS.items()
    if name.startswith("browser.")
}
_OF_THE_ADDRESS = (
    *("SHARED", "OPEN_FILE", "ABOUT_ONE_FILE", "ABOUT_ONE_TEXT", "TYPED_BESIDE", "FOR_ANY_MODEL"),
    *("WITH_A_PICTURE", "ABOUT_ONE_PICTURE", "MAX_LINKED", "MAX_VALUE"),
)
_FACTS = {
    "TEXTS": _TEXTS | {"too_large": {"en": str(uploads.TOO_LARGE), "zh": uploads.TOO_LARGE.zh}},
    "HEARTBEAT": wire.HEARTBEAT,
    "LARGEST_UPLOAD": uploads.LARGEST * 2**20,
    "UPLOAD_URL": UPLOAD_URL,
    "TEMPLATES": TEMPLATES,
    "PAGES": list(PAGES),
    "OWN_MODELS": list(request.OWN_MODELS),
    "STARTING": STARTING,
    "PLOTLY_URL": _PLOTLY_URL,
    "SOCKET_URL": SOCKET_URL,
    **{name: getattr(request, name) for name in _OF_THE_ADDRESS},
}
_MODULES = {
    path.name: path.read_bytes() for path in sorted(Path(__file__).parents[1].glob("browser/*.js"))
}
_BASE = 'new URL("../../", import.meta.url)'  # out of _FOLDER; a proxy may put a path before it
_CONSTANTS = {"BASE": _BASE} | {name: json.dumps(value) for name, value in _FACTS.items()}
_MODULES["facts.js"] = "".join(
    f"export const {name} = {value};\n" for name, value in _CONSTANTS.items()
).encode()
_FOLDER = f"attn-lab/{zlib.crc32(b''.join(_MODULES.values())):x}"

MAIN_URL = f"{_FOLDER}/main.js"
# Each address changes with its content, so browsers may keep it for good.
SCRIPTS: dict[str, Callable[[], bytes]] = {_PLOTLY_URL: _PLOTLY.read_bytes} | {
    f"{_FOLDER}/{name}": partial(bytes, content) for name, content in _MODULES.items()
}
