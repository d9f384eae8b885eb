"""Many visitors on one server, who type key by key or send whole sentences.

They speak the page's two sockets directly: so many browsers would need more cores than the server.
"""

import argparse
import asyncio
import json
import secrets
import time
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect
from websockets.typing import Subprotocol

from .harness import COMMAND, Server, report, serving
from .sentences import sentences

KEY, CHARACTER = 0.2, 0.6  # seconds for a key, and for the pinyin of a Chinese character


class Crowd(NamedTuple):
    visitors: int
    pause: int  # seconds from one sentence to the next
    by_key: bool = False

    def __str__(self) -> str:
        return f"{self.visitors}, {'key by key' if self.by_key else 'whole'}, every {self.pause} s"


CROWDS = (Crowd(1, 5), Crowd(30, 5), Crowd(30, 20, by_key=True), Crowd(100, 20))


class Visitor:
    """On Overview or Compare masks, with a language and a head of their own."""

    def __init__(self, number: int, socket: Any, tab: str) -> None:
        self.socket, self.page = socket, "compare" if number % 3 == 2 else "overview"
        self.head = "head" if self.page == "compare" else "encoder_head"
        self.settings = {"lang": ("en", "zh")[number % 2], self.head: str(number % 12)}
        self.fixed = {"visit": 0, "page": self.page, "locale": "en", "command": []}
        self.fixed |= {"session": secrets.token_hex(), "tab": tab}
        self.asked, self.answered = 0, asyncio.Event()
        self.parts: dict[str, str] = {}  # parsed only at the end, to leave the server its cores

    async def listen(self) -> None:
        async for message in self.socket:
            head = json.loads(message.partition(',"node":')[0].removesuffix("}") + "}")
            if "part" in head:
                self.parts[head["part"]] = message
            elif "done" in head and head["answers"][0] == self.asked:
                self.answered.set()

    async def write(self, text: str, by_key: bool) -> float:
        """Milliseconds from the last key until the page is complete."""
        for end in range(1, len(text)) if by_key else ():
            await self._ask(text[:end])
            await asyncio.sleep(KEY if text.isascii() else CHARACTER)
        start = time.perf_counter()
        await self._ask(text)
        await self.answered.wait()
        taken = 1000 * (time.perf_counter() - start)
        self._check(text)
        return taken

    async def _ask(self, text: str) -> None:
        self.asked += 1
        self.answered.clear()
        values = self.settings | {"text": text}
        await self.socket.send(json.dumps(self.fixed | {"number": self.asked, "values": values}))

    def _check(self, text: str) -> None:
        """Raises if the page is not this visitor's own."""
        assert "problem" not in self.parts
        nodes = [node for part in self.parts.values() for node in _walk(json.loads(part)["node"])]
        # A map names the text of its keys by a checksum. A decoder's keys are its translation.
        figures = (shown["specs"] for _, _, shown in nodes if isinstance(shown, dict))
        maps = [specs for specs in figures if '"columns"' in specs]
        own = sum(f'"{zlib.crc32(text.encode())}"' in specs for specs in maps)
        assert (len(maps), own >= (3 if self.page == "compare" else 2)) == (3, True)
        (head,) = (each["shows"] for _, each, _ in nodes if each.get("key") == self.head)
        assert head == self.settings[self.head]


def _walk(node: Any) -> Iterator[Any]:
    yield node
    for child in node[2] if isinstance(node[2], list) else ():
        yield from () if isinstance(child, str) else _walk(child)


async def _tab(stream: Any) -> str:
    """Opens a Streamlit session, as a page does."""
    message = BackMsg()
    message.rerun_script.query_string = ""
    await stream.send(message.SerializeToString())
    while True:
        data = ForwardMsg.FromString(await stream.recv()).delta.new_element.bidi_component.json
        if '"tab"' in data:
            return str(json.loads(data)["tab"])


async def _visit(
    server: Server, number: int, crowd: Crowd, seconds: int, texts: Iterator[str]
) -> list[float]:
    chance = np.random.default_rng(number)  # people do not take turns
    await asyncio.sleep(chance.uniform(0, crowd.pause) * (crowd.visitors > 1))
    address = server.url.replace("http", "ws")
    options: dict[str, Any] = {"max_size": None, "proxy": None}
    async with (
        connect(
            f"{address}/_stcore/stream", subprotocols=[Subprotocol("streamlit")], **options
        ) as stream,
        connect(f"{address}/attn-lab/socket", **options) as socket,
    ):
        visitor, times = Visitor(number, socket, await _tab(stream)), []
        listening, start = asyncio.create_task(visitor.listen()), time.monotonic()
        for turn in range(seconds // crowd.pause):
            await asyncio.sleep(start + turn * crowd.pause - time.monotonic())
            times.append(await visitor.write(next(texts), crowd.by_key))
        listening.cancel()
        return times


async def _measure(server: Server, crowd: Crowd, seconds: int, texts: Iterator[str]) -> list[str]:
    await _visit(server, 0, Crowd(1, 1), 1, texts)  # until the models are loaded
    seconds //= 1 if crowd.visitors > 1 else 2
    visitors = (_visit(server, n, crowd, seconds, texts) for n in range(crowd.visitors))
    visits, process, megabytes = asyncio.gather(*visitors), psutil.Process(server.pid), []
    while not (await asyncio.wait([visits], timeout=1))[0]:
        megabytes.append(process.memory_info().rss / 1e6)
    times = list(chain.from_iterable(visits.result()))
    fifths = ", ".join(f"{part.max():,.0f}" for part in np.array_split(np.array(megabytes), 5))
    percentiles = (f"{each:,.0f}" for each in np.percentile(times, [50, 95]))
    return [str(crowd), f"{len(times):,}", *percentiles, fifths]


def main(seconds: int) -> None:
    texts = chain.from_iterable(zip(sentences("en"), sentences("zh"), strict=True))
    with serving(COMMAND, "--shared") as server:
        report(
            ["Visitors", "Sentences", "p50, ms", "p95, ms", "Peak memory in each fifth, MB"],
            (asyncio.run(_measure(server, crowd, seconds, texts)) for crowd in CROWDS),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=100, help="of each row")
    main(parser.parse_args().seconds)
