"""Start the app. Its settings are made here, so they hold in any folder and any install."""

import asyncio
import gzip
import os
import socket
import sys
import threading
import warnings
import webbrowser
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import net_util

from attn_core import InputError, RunWarning
from attn_core.drawings.theme import BLUE, TEMPLATES

from . import channel, hosting, router, store, uploads
from .components.scripts import SCRIPTS, SOCKET_URL, UPLOAD_URL
from .course import catalogue
from .state.desk import clear_old_desks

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


def serve(
    host: str,
    port: int | None,
    models: Sequence[str] = (),
    base_path: str = "",
    shared: bool = False,
    lessons: Sequence[Path] = (),
) -> None:
    _check_address(host, port)
    catalogue.configure(lessons)
    hosting.configure(host, models, shared)
    # Else torch's matrix library keeps buffers for each visitor's thread: 600 MB for thirty.
    os.environ.setdefault("MKL_DISABLE_FAST_MM", "1")
    # Streamlit asks an outside service for this machine's address when it meets a foreign origin.
    net_util.get_external_ip = net_util.get_internal_ip = cache(lambda: None)
    warnings.simplefilter("ignore", RunWarning)  # the pages say it themselves
    base = PurePosixPath("/", base_path)
    scripts = [Route(str(base / url), partial(_script, url)) for url in SCRIPTS]
    app = st.App(
        router.main,
        routes=[
            *scripts,
            Route(str(base / UPLOAD_URL), uploads.receive, methods=["PUT"]),
            WebSocketRoute(str(base / SOCKET_URL), channel.serve),
        ],
        middleware=[Middleware(_without_error_dialogs)],
        lifespan=_lifespan,
        on_script_error=router.apologise,
    )
    app.run(config=config(host, port, base_path))


def config(host: str, port: int | None, base_path: str) -> dict[str, Any]:
    options = _CONFIG | {"server.address": host, "server.baseUrlPath": base_path}
    if names := hosting.allowed_hosts():
        options["server.allowedHosts"] = names
    if port is not None:
        options["server.port"] = port
    for name, template in TEMPLATES.items():
        options[f"theme.{name}.primaryColor"] = BLUE
        options[f"theme.{name}.backgroundColor"] = template["layout"]["paper_bgcolor"]
        options[f"theme.{name}.textColor"] = template["layout"]["font"]["color"]
    return options


def _check_address(host: str, port: int | None) -> None:
    if not host.strip():  # to a socket, that means every interface
        raise InputError("--host is empty. Give an address such as 127.0.0.1.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port or 0), family=family).close()
    except (OSError, TypeError) as error:
        place = f"{host}:{port}" if port else host
        raise InputError(
            f"Cannot listen on {place} ({error}). Try another --port or --host."
        ) from error


@asynccontextmanager
async def _lifespan(_: object) -> AsyncIterator[None]:
    host, port = st.get_option("server.address"), st.get_option("server.port")
    shown = {"0.0.0.0": "localhost", "::": "localhost"}.get(
        host, f"[{host}]" if ":" in host else host
    )
    url = f"http://{shown}:{port}/{st.get_option('server.baseUrlPath')}".rstrip("/")
    print(f"\n  Attention Lab is at {url}  (Ctrl+C stops it)\n", flush=True)
    desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    if desktop and sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    threading.Thread(target=store.warm_up, daemon=True).start()
    clearing = asyncio.create_task(_clear_desks())
    yield
    clearing.cancel()


async def _clear_desks() -> None:
    while True:
        await asyncio.sleep(60)
        clear_old_desks()


def _without_error_dialogs(app: ASGIApp) -> ASGIApp:
    """While the server is away, Streamlit's dialog would take the keyboard from the text box."""

    async def serve_request(scope: Scope, receive: Receive, send: Send) -> None:
        async def edited(message: Message) -> None:
            if "body" in message:  # the length stays the same
                message["body"] = message["body"].replace(b'Dialogs":false', b'Dialogs":true ')
            await send(message)

        if not scope.get("path", "").endswith("/_stcore/host-config"):
            return await app(scope, receive, send)
        headers = [each for each in scope["headers"] if each[0] != b"accept-encoding"]
        return await app({**scope, "headers": headers}, receive, edited)

    return serve_request


def _script(url: str, request: Request) -> Response:
    headers = {"Cache-Control": "max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return Response(SCRIPTS[url](), headers=headers, media_type="text/javascript")
    headers["Content-Encoding"] = "gzip"
    return Response(_zipped(url), headers=headers, media_type="text/javascript")


@cache
def _zipped(url: str) -> bytes:
    return gzip.compress(SCRIPTS[url](), compresslevel=2)  # once, not for each visitor
