"""Streamlit's copies of uploaded files, which it would keep without limit until a visitor left."""

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

LARGEST = 200  # MB: a trace of BERT at 512 tokens fits
UNDER_WAY = 1024  # MB, of all visitors: arriving, or not yet taken by a page


def taken(file: UploadedFile) -> bytes:
    if context := get_script_run_ctx():
        runtime.get_instance().uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    return file.getvalue()


def bounded(app: ASGIApp) -> ASGIApp:
    arriving = 0

    async def serve_request(scope: Scope, receive: Receive, send: Send) -> None:
        nonlocal arriving
        if scope.get("method") != "PUT":  # only uploads are
            return await app(scope, receive, send)
        declared, largest = Headers(scope=scope).get("content-length", ""), LARGEST * 2**20
        size = min(int(declared), largest) if declared.isdecimal() else largest
        if size + arriving + _waiting() > UNDER_WAY * 2**20:
            refusal = PlainTextResponse("Too many uploads are under way. Try again.", 503)
            return await refusal(scope, receive, send)
        arriving += size
        try:
            return await app(scope, receive, send)
        finally:
            arriving -= size

    return serve_request


def _waiting() -> int:
    families = runtime.get_instance().uploaded_file_mgr.get_stats().values()
    return sum(stat.byte_length for family in families for stat in family)  # type: ignore[attr-defined]
