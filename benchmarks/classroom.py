"""Thirty visitors who each send a new sentence every five seconds, against one visitor.

They speak Streamlit's protocol directly: thirty browsers would need more cores than the server.
"""

import argparse
import asyncio
import html
import json
import re
import time
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import Any
from urllib.parse import parse_qsl, urlencode

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from .harness import COMMAND, Server, report, serving
from .sentences import sentences

PAUSE = 5  # seconds


class Visitor:
    """On Overview or Compare masks, with a language and a head of their own."""

    def __init__(self, number: int, socket: Any) -> None:
        self.socket, self.page = socket, "compare" if number % 3 == 2 else ""
        head = "head" if self.page else "encoder_head"
        self.settings = {"lang": ("en", "zh")[number % 2], head: str(number % 12)}
        self.box = ""  # the text box's id

    async def send(self, text: str | None) -> float:
        """Milliseconds until the page is complete. Raises if it is not this visitor's own."""
        message, start = BackMsg(), time.perf_counter()
        state = message.rerun_script
        state.page_name, state.query_string = self.page, urlencode(self.settings)
        if text:
            state.widget_states.widgets.add(id=self.box, string_value=text)
        await self.socket.send(message.SerializeToString())
        elements = []
        while not _is_last(reply := ForwardMsg.FromString(await self.socket.recv())):
            elements.append(reply.delta.new_element)
        taken = 1000 * (time.perf_counter() - start)
        self.box = self.box or next(
            e.text_input.id for e in elements if "w-text" in e.text_input.id
        )
        if text:
            self._check(text, elements)
        return taken

    def _check(self, text: str, elements: list[Any]) -> None:
        assert not any(each.WhichOneof("type") in ("exception", "alert") for each in elements)
        data = [json.loads(e.bidi_component.json) for e in elements if e.bidi_component.json]
        (address,) = (each["query"] for each in data if "query" in each)
        assert dict(parse_qsl(address)) == self.settings | {"text": text}, address
        # A map names the text of its keys by a checksum. A decoder's keys are its translation.
        maps = [each["figure"] for each in data if '"columns"' in str(each)]
        own = sum(f'"{zlib.crc32(text.encode())}"' in figure for figure in maps)
        assert (len(maps), own >= (3 if self.page else 2)) == (3, True)
        for body in (each.html.body for each in elements if '"tinted' in each.html.body):
            assert html.unescape(re.sub("<[^>]*>", "", body)) == text


def _is_last(reply: ForwardMsg) -> bool:
    early = reply.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
    return reply.HasField("script_finished") and not early


async def _visit(
    server: Server, number: int, visitors: int, seconds: int, texts: Iterator[str]
) -> list[float]:
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    async with connect(address, subprotocols=["streamlit"], max_size=None, proxy=None) as socket:  # type: ignore[list-item]
        visitor, times = Visitor(number, socket), []
        await visitor.send(None)
        start = time.monotonic()
        chance = np.random.default_rng(number)  # people do not take turns
        offset = chance.uniform(0, PAUSE) * (visitors > 1)
        for turn in range(seconds // PAUSE):
            await asyncio.sleep(start + offset + turn * PAUSE - time.monotonic())
            times.append(await visitor.send(next(texts)))
        return times


async def _lesson(server: Server, visitors: int, seconds: int, texts: Iterator[str]) -> list[str]:
    visits = asyncio.gather(*(_visit(server, n, visitors, seconds, texts) for n in range(visitors)))
    process, megabytes = psutil.Process(server.pid), []
    while not (await asyncio.wait([visits], timeout=1))[0]:
        megabytes.append(process.memory_info().rss / 1e6)
    times = list(chain.from_iterable(visits.result()))
    fifths = ", ".join(f"{part.max():,.0f}" for part in np.array_split(np.array(megabytes), 5))
    percentiles = (f"{each:,.0f}" for each in np.percentile(times, [50, 95]))
    return [f"{visitors} for {seconds} s", f"{len(times):,}", *percentiles, fifths]


def main(seconds: int = 300) -> None:
    texts = chain.from_iterable(zip(sentences("en"), sentences("zh"), strict=True))
    with serving(COMMAND, "--shared") as server:
        report(
            ["Visitors", "Sentences", "p50, ms", "p95, ms", "Peak memory in each fifth, MB"],
            (
                asyncio.run(_lesson(server, *each, texts))
                for each in ((1, seconds // 5), (30, seconds))
            ),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=300)
    main(parser.parse_args().seconds)
