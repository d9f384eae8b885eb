"""Streamlit's server and its settings. They are made here, so they hold in any folder."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import BaseRoute

from attn_core.drawings.theme import BLUE, TEMPLATES

from . import frame, patches

_CONFIG: dict[str, Any] = {
    "browser.gatherUsageStats": False,
    "server.headless": True,
    "server.fileWatcherType": "none",
    "server.maxUploadSize": 1,  # MB. Files come by a route of our own
    "server.maxMessageSize": 32,  # MB, on any socket: the largest table fits
    # Else a large message is sent as a hash. A browser that has just dropped it, as after a quick
    # change of page and Back, then ends its connection for good.
    "global.minCachedMessageSize": 2.0**40,
    "client.disableDataExport": True,  # its CSV would let a text become a formula
    "logger.hideWelcomeMessage": True,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "runner.postScriptGC": False,  # with torch loaded, it adds 300 ms to every run
    "theme.baseFontSize": 15,
    "theme.light.secondaryBackgroundColor": "#f2f5f9",
    "theme.dark.secondaryBackgroundColor": "#1c222d",
}


def run(
    host: str,
    port: int | None,
    base_path: str,
    routes: Sequence[BaseRoute],
    guard: Middleware,
    lifespan: Any,
) -> None:
    config = _CONFIG | {"server.address": host, "server.baseUrlPath": base_path}
    if port is not None:
        config["server.port"] = port
    for name, template in TEMPLATES.items():
        config[f"theme.{name}.primaryColor"] = BLUE
        config[f"theme.{name}.backgroundColor"] = template["layout"]["paper_bgcolor"]
        config[f"theme.{name}.textColor"] = template["layout"]["font"]["color"]
    st.App(
        frame.main,
        routes=routes,
        middleware=[guard, Middleware(patches.without_error_dialogs)],
        lifespan=lifespan,
        on_script_error=frame.apologise,
    ).run(config=config)


def url() -> str:
    """Where a browser on this machine finds the running app."""
    host, port = st.get_option("server.address"), st.get_option("server.port")
    shown = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{shown}:{port}/{st.get_option('server.baseUrlPath')}".rstrip("/")
