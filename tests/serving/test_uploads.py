"""Visitors' files share a bounded memory."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from weakref import WeakKeyDictionary

import pytest

from attn_lab import uploads
from attn_lab.state import room
from attn_lab.state.desk import Desk, Upload
from forms import packed
from reading import Shown
from support import ENGLISH, model

FILE = b"text,label\n" + (b"good " * 60 + b",1\n") * 600  # takes about 0.7 MB once it is read


@pytest.fixture(autouse=True)
def one_megabyte(monkeypatch):
    monkeypatch.setattr(room, "MEGABYTES", 1)
    monkeypatch.setattr(room, "_claims", WeakKeyDictionary())


def test_a_visitor_is_refused_until_another_has_left():
    first, second = (Desk(dataset=Upload("a.csv", FILE)) for _ in range(2))
    assert len(first.dataset.texts) == 600
    assert "There is no room for this file" in Shown("dataset", second).text
    assert second.dataset.table is None
    del first
    assert len(second.dataset.read_again(encoding="utf-8").texts) == 600


def test_reading_a_file_another_way_needs_no_more_room():
    assert Upload("a.csv", FILE).read_again(label="none").dataset.labels == [None] * 600


def test_a_file_counts_by_what_it_unpacks_to():
    assert "no room" in str(Upload("a.zip", packed({"a.csv": FILE * 3})).problem)


def test_a_refused_file_is_not_kept():
    refused = Upload("a.csv", FILE * 10)
    assert refused.content == b""
    assert "no room" in str(refused.read_again(encoding="utf-8").problem)


def test_a_trace_counts_too(tmp_path):
    model("transformer-classifier").run(ENGLISH * 8).save(tmp_path / "a.trace")
    desk = Desk()
    assert not desk.open_trace("a.trace", (tmp_path / "a.trace").read_bytes())
    assert "no room" in str(desk.problem)


@pytest.mark.parametrize(("waiting", "let_in"), [(0, 5), (500, 2)])
def test_uploads_under_way_are_bounded(monkeypatch, waiting, let_in):
    monkeypatch.setattr(uploads, "_waiting", lambda: waiting * 2**20)
    statuses = []

    async def send(message):
        statuses.append(message.get("status"))

    async def slow_app(scope, receive, send):
        await asyncio.sleep(0)
        await send({"status": 204})

    async def two_rounds():
        app = uploads.bounded(slow_app)
        scope = {"type": "http", "method": "PUT", "headers": [(b"content-length", b"200000000")]}
        for _ in range(2):
            await asyncio.gather(*(app(scope, None, send) for _ in range(8)))

    with ThreadPoolExecutor() as thread:  # Playwright may have a loop on this one
        thread.submit(asyncio.run, two_rounds()).result()
    assert (statuses.count(204), statuses.count(503)) == (2 * let_in, 2 * (8 - let_in))
