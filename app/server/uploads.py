"""Takes a file, or a folder's files, into the browser's session. Nothing is written to disk.

The body is one line of JSON, with each file's path and size, and then their bytes in that order.
"""

import io
import json
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from attn_core import InputError
from attn_core.tables.archives import zipped

from ..state.session import Session

LARGEST = 200  # MB: a trace of BERT at 512 tokens fits
UNDER_WAY = 1024  # MB that all visitors may be sending at once
LONGEST_NAME = 120

TOO_LARGE = InputError(
    f"That is too large. An upload may have up to {LARGEST} MB.",
    f"文件太大。一次最多上传 {LARGEST} MB。",
)
_arriving = 0  # bytes


async def receive(request: Request) -> Response:
    headers = request.headers
    with suppress(ClientDisconnect, ValueError):
        try:
            body = await _body(request)
            reference = await run_in_threadpool(_kept, headers.get("attn-lab-session", ""), body)
        except InputError as error:
            return JSONResponse({"problem": {"en": str(error), "zh": error.zh}}, 422)
        return JSONResponse({"reference": reference})
    return Response(status_code=400)


async def _body(request: Request) -> io.BytesIO:
    global _arriving
    size, body = int(request.headers.get("content-length", "")), io.BytesIO()
    if size > LARGEST * 2**20:
        raise TOO_LARGE.detached()
    if size + _arriving > UNDER_WAY * 2**20:
        raise InputError(
            "Too many uploads are under way on this server. Try again in a moment.",
            "服务器上正在上传的文件太多，请稍后再试。",
        )
    _arriving += size
    try:
        async for chunk in request.stream():
            body.write(chunk)
    finally:
        _arriving -= size
    body.seek(0)
    return body


def _kept(secret: str, body: io.BytesIO) -> str:
    try:
        files = [(path.strip(), body.read(size)) for path, size in json.loads(body.readline())]
        name, in_folder, _ = files[0][0].encode(errors="replace").decode().partition("/")
    except (TypeError, AttributeError, IndexError, OverflowError, RecursionError) as error:
        raise ValueError("not a list of files") from error
    session = Session.entered(secret)
    try:
        return session.keep(name[-LONGEST_NAME:], zipped(files) if in_folder else files[0][1])
    finally:
        session.leave()
