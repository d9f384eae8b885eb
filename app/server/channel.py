"""The socket over which a page asks for its scene."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from starlette import status
from starlette.websockets import WebSocket, WebSocketDisconnect

from . import wire
from .responder import Responder

MAX_MESSAGE = 2**20  # characters
RATE, BURST = 100, 300  # messages a second in the long run, and at once
MOST_AT_WORK = 512  # visitors who have a thread; nearly all of these wait for a core

_threads = ThreadPoolExecutor(MOST_AT_WORK, "scene")


async def serve(socket: WebSocket) -> None:
    await socket.accept()
    outbox, asked = asyncio.Queue[str](), asyncio.Event()
    loop = asyncio.get_running_loop()
    responder = Responder(lambda message: loop.call_soon_threadsafe(outbox.put_nowait, message))
    helpers = [
        asyncio.create_task(_answer(responder, asked, outbox)),
        asyncio.create_task(_send(socket, outbox)),
    ]
    try:
        with suppress(WebSocketDisconnect):
            await socket.close(*await _listen(socket, responder, asked))
    finally:
        responder.ask(None)
        for helper in helpers:
            helper.cancel()


async def _listen(socket: WebSocket, responder: Responder, asked: asyncio.Event) -> tuple[int, str]:
    """Until the visitor leaves, or breaks a limit. Returns which."""
    allowance, last = float(BURST), time.monotonic()
    while (message := await socket.receive())["type"] == "websocket.receive":
        now, text = time.monotonic(), message.get("text") or ""
        allowance, last = min(BURST, allowance + RATE * (now - last)) - 1, now
        if allowance < 0:
            return status.WS_1008_POLICY_VIOLATION, f"More than {RATE} messages a second."
        if len(text) > MAX_MESSAGE:
            return (
                status.WS_1009_MESSAGE_TOO_BIG,
                f"A message holds up to {MAX_MESSAGE:,} characters.",
            )
        try:
            responder.ask(wire.decoded(text))
        except ValueError:
            return status.WS_1007_INVALID_FRAME_PAYLOAD_DATA, "That is not a request for a page."
        asked.set()
    raise WebSocketDisconnect


async def _answer(responder: Responder, asked: asyncio.Event, outbox: asyncio.Queue[str]) -> None:
    while await asked.wait():
        asked.clear()
        if responder.asked:
            await asyncio.get_running_loop().run_in_executor(_threads, responder.answer)
            await outbox.join()  # on a slow link, answers must not pile up


async def _send(socket: WebSocket, outbox: asyncio.Queue[str]) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):  # closed meanwhile
        while True:
            try:
                async with asyncio.timeout(wire.HEARTBEAT):
                    message = await outbox.get()
            except TimeoutError:
                await socket.send_text("{}")
                continue
            await socket.send_text(message)
            outbox.task_done()
