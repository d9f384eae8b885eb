"""A visitor's files are their browser's alone, and all share a bounded memory."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.requests import Request

from attn_lab.server import uploads
from attn_lab.state import session as sessions
from attn_lab.state.session import Session
from attn_lab.state.trainings import Trainings
from forms import packed
from reading import Shown, with_file
from support import ENGLISH, model

FILE = b"text,label\n" + (b"good " * 60 + b",1\n") * 600  # takes about 0.7 MB once it is read
OPEN, NO_ROOM, GONE = "of 600 sentences", "There is no room", "Please open a.csv again"


@pytest.fixture(autouse=True)
def one_megabyte(monkeypatch):
    monkeypatch.setattr(sessions, "MEGABYTES", 1)
    monkeypatch.setattr(sessions, "_sessions", {})


def page(session, reference, **values):
    return Shown("classify", session, file=reference, file_sentence=1, text="good", **values).text


def test_a_link_gives_another_browser_no_file():
    owner, other = Session.entered("one"), Session.entered("other")
    reference = owner.keep("a.csv", FILE)
    owner.leave()
    assert GONE in page(other, reference)
    assert OPEN in page(Session.entered("one"), reference)


def test_a_file_gives_way_only_once_its_visitor_has_left():
    first, second = Session.entered("first"), Session.entered("second")
    assert OPEN in page(first, reference := first.keep("a.csv", FILE))
    assert NO_ROOM in page(second, second.keep("a.csv", FILE))
    assert OPEN in page(first, reference)
    first.leave()
    assert OPEN in page(second, second.keep("a.csv", FILE))
    assert GONE in page(Session.entered("first"), reference)


def test_a_file_that_cannot_fit_pushes_no_other_out():
    first = Session.entered("first")
    reference = first.keep("a.csv", FILE)
    first.leave()
    assert NO_ROOM in with_file("dataset", "a.zip", packed({"a.csv": FILE * 3})).text
    assert OPEN in page(first, reference)


def test_a_visitors_older_file_gives_way_to_their_newer():
    session = Session.entered("one")
    assert OPEN in page(session, older := session.keep("a.csv", FILE))
    assert OPEN in page(session, older, file_label="none")  # another reading takes no more room
    assert OPEN in page(session, session.keep("b.csv", FILE))
    assert GONE in page(session, older)


@pytest.mark.parametrize(("hours", "said"), [(1.9, OPEN), (2.1, GONE)])
def test_files_are_kept_for_the_stated_time(hours, said):
    session = Session.entered("one")
    reference = session.keep("a.csv", FILE)
    session.leave()
    session.left -= hours * 3600
    assert said in page(Session.entered("one"), reference)


def test_only_the_latest_visitors_keep_their_trainings():
    sessions = [Session.entered(str(number)) for number in range(22)]
    for session in sessions:
        session.trainings = Trainings()
        session.leave()
    Session.entered("one")
    assert [session.trainings is None for session in sessions] == [True] * 2 + [False] * 20


def test_a_trace_counts_too():
    content = model("transformer-classifier").run(ENGLISH * 4).to_bytes()
    assert len(content) < 2**20
    assert NO_ROOM in with_file("trace", "a.trace", content).text


def sent(*bodies, **headers):
    """Each body's answer. They arrive at the same time."""

    async def one(body):
        async def receive():
            await asyncio.sleep(0)
            return {"type": "http.request", "body": body}

        given = {
            "host": "localhost",
            "attn-lab-session": "one",
            "content-length": len(body),
        } | headers
        listed = [(name.encode(), str(value).encode()) for name, value in given.items()]
        return await uploads.receive(Request({"type": "http", "headers": listed}, receive))

    async def together():
        return await asyncio.gather(*map(one, bodies))

    with ThreadPoolExecutor() as thread:  # Playwright may have a loop on this one
        return thread.submit(asyncio.run, together()).result()


SMALL = b'[["a.txt", 4]]\ngood'


def test_uploads_under_way_are_bounded():
    for _ in range(2):
        answers = sent(*[SMALL] * 8, **{"content-length": 200_000_000})
        assert [each.status_code for each in answers] == [200] * 5 + [422] * 3
    (refusal,) = sent(SMALL, **{"content-length": 300_000_000})
    assert "up to 200 MB" in json.loads(refusal.body)["problem"]["en"]


def test_a_malformed_upload_is_refused():
    malformed = [b"", b"[]\n", b"7\n", b'[["a", "b"]]\n', b"[[1, 2]]\n", b"[" * 10**5]
    assert {each.status_code for each in sent(*malformed)} == {400}
    assert Session.entered("one").files == {}


def test_a_trace_that_the_visitor_removes_is_not_asked_for_again():
    shown = with_file("trace", "a.trace", b"damaged")
    assert "a.trace" not in shown.after("remove", shown.values["trace"]).text


@pytest.mark.parametrize(
    ("page", "name"), [("dataset", "a.txt"), ("overview", "a.txt"), ("trace", "a.trace")]
)
def test_a_refused_file_is_named_outside_the_list_of_kept_files(page, name):
    assert with_file(page, name, b"", file_sentence=1).text.count(name) == 2


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"Good.", "of 1 sentenceNext"),
        (b"It is good. It is bad.", "of 2 sentencesNext"),
        (b"It is good. It is bad.\nIt is fine.", "of 3 sentences, from 2 textsNext"),
    ],
)
def test_the_stepper_counts_sentences_and_texts(content, said):
    assert said in with_file("overview", "a.txt", content, file_sentence=1).text
