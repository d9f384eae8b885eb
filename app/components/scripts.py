"""The scripts that the server serves itself, so that no page needs a CDN or a build step."""

import json
import zlib
from importlib import metadata, resources
from pathlib import Path

from attn_core.drawings.theme import TEMPLATES

_PLOTLY = resources.files("plotly") / "package_data" / "plotly.min.js"
_PLOTLY_URL = f"attn-lab/plotly-{metadata.version('plotly')}.min.js"

# The files in host/ are joined into one module.
_HOST = "\n".join(
    [
        f"const TEMPLATES = {json.dumps(TEMPLATES)}, PLOTLY_URL = {json.dumps(_PLOTLY_URL)};",
        *(file.read_text("utf-8") for file in sorted(Path(__file__).parent.glob("host/*.js"))),
    ]
).encode()
HOST_URL = f"attn-lab/host-{zlib.crc32(_HOST):x}.js"

# Each address changes with its content, so browsers may keep it for good.
SCRIPTS = {_PLOTLY_URL: _PLOTLY.read_bytes, HOST_URL: lambda: _HOST}
