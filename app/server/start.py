"""Start the app."""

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
from importlib import resources
from pathlib import Path, PurePosixPath

from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from attn_core import InputError, RunWarning

from ..course import catalogue
from ..pages.lessons.contents import ANNOTATED_URL
from ..shared import hosting, store
from ..state.session import clear_old_sessions
from . import channel, uploads
from .adapter import running
from .scripts import SCRIPTS, SOCKET_URL, UPLOAD_URL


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
    warnings.simplefilter("ignore", RunWarning)  # the pages say it themselves
    base = PurePosixPath("/", base_path)
    routes = [
        *(Route(str(base / url), partial(_script, url)) for url in SCRIPTS),
        Route(str(base / ANNOTATED_URL), _annotated),
        Route(str(base / UPLOAD_URL), uploads.receive, methods=["PUT"]),
        WebSocketRoute(str(base / SOCKET_URL), channel.serve),
    ]
    running.run(host, port, base_path, routes, Middleware(_only_our_pages), _lifespan)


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
    url = running.url()
    print(f"\n  Attention Lab is at {url}  (Ctrl+C stops it)\n", flush=True)
    desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    if desktop and sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    threading.Thread(target=store.warm_up, daemon=True).start()
    clearing = asyncio.create_task(_clear_sessions())
    yield
    clearing.cancel()


async def _clear_sessions() -> None:
    while True:
        await asyncio.sleep(60)
        clear_old_sessions()


def _only_our_pages(app: ASGIApp) -> ASGIApp:
    """Another site's script may read what anyone may, but opens no socket and sends nothing.

    Refused here, it also cannot make Streamlit ask an outside service for this machine's address.
    """

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and scope.get("method") not in ("GET", "HEAD"):
            headers = Headers(scope=scope)
            if not hosting.is_our_page(headers.get("host", ""), headers.get("origin")):
                refusal = Response(status_code=403) if scope["type"] == "http" else WebSocketClose()
                return await refusal(scope, receive, send)
        return await app(scope, receive, send)

    return guarded


def _annotated(_: Request) -> Response:
    return PlainTextResponse((resources.files("attn_core") / "annotated.py").read_bytes())


def _script(url: str, request: Request) -> Response:
    headers = {"Cache-Control": "max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return Response(SCRIPTS[url](), headers=headers, media_type="text/javascript")
    headers["Content-Encoding"] = "gzip"
    return Response(_zipped(url), headers=headers, media_type="text/javascript")


@cache
def _zipped(url: str) -> bytes:
    return gzip.compress(SCRIPTS[url](), compresslevel=2)  # once, not for each visitor
