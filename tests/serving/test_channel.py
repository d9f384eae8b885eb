"""The real server's socket, spoken to as a page does, and as no page does."""

import json
import socket
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urljoin

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import tiny
from attn_core import annotated
from attn_lab.server import channel
from attn_lab.shared import turns
from browsing import PATIENCE, serving
from reading import Shown


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    return str(tiny.saved(tmp_path_factory.mktemp("bert"), "bert", num_hidden_layers=48))


@pytest.fixture(scope="module")
def server(tmp_path_factory, listed):
    flags = "--allow-model", listed, "--base-path", "/lab"
    with serving(tmp_path_factory.mktemp("server"), *flags) as started:
        yield started.address


def opened(server, path="lab/", **options):
    return connect(f"ws://{server}/{path}attn-lab/socket", proxy=None, max_size=None, **options)


def message(number=1, page="overview", command=(), **values):
    asked = {"number": number, "visit": 0, "session": "", "tab": "", "page": page, "locale": "en"}
    return json.dumps(asked | {"values": values, "command": command})


def until(line, wanted):
    """The messages up to the first that is wanted."""
    received = []
    while not (received and wanted(received[-1])):
        received += filter(None, [json.loads(line.recv(PATIENCE))])  # an empty one is a heartbeat
    return received


def answer(line, number=1, **asked):
    line.send(message(number, **asked))
    return until(line, lambda each: "done" in each and each["answers"][0] == number)


def test_an_answer_names_its_request_and_repeats_no_part(server):
    with opened(server) as line:
        first, second = answer(line, 7, text="good"), answer(line, 8, text="bad")
    assert {tuple(each["answers"]) for each in first} == {(7, 0)}
    assert [each["part"] for each in second[:-1]] == ["verdict", "maps"]
    assert second[-1]["done"] == first[-1]["done"]


def test_of_many_requests_the_last_is_answered_and_most_are_dropped(server):
    with opened(server) as line:
        for number in range(50):
            line.send(message(number, text=f"key number {number}"))
        received = answer(line, 50, text="the end")
    numbers = [each["answers"][0] for each in received]
    assert numbers == sorted(numbers) and len(set(numbers)) < 25
    assert '"end"' in json.dumps([each for each in received if each.get("part") == "verdict"][-1])


def test_long_jobs_on_a_listed_model_leave_others_their_turn(server, listed):
    with ExitStack() as sockets:
        line, *jobs = (sockets.enter_context(opened(server)) for _ in range(turns.CORES + 2))
        for number, job in enumerate(jobs):  # more than there are cores
            job.send(message(page="heads", own=listed, effects="1", text="good " * (20 + number)))
        for job in jobs:
            until(job, lambda each: "progress" in each)
        assert "maps" in answer(line, own=listed, text="food")[-1]["done"]
        for job in jobs:
            with suppress(TimeoutError):
                while True:
                    assert "done" not in json.loads(job.recv(0))


def test_an_unlisted_model_is_refused(server, tmp_path):
    with opened(server) as line:
        said = json.dumps(answer(line, own=str(tiny.saved(tmp_path, "bert"))))
    assert "only the models that its operator listed" in said


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        ("", 1007),
        (b"\x00", 1007),
        ("[]", 1007),
        ("[" * 100_000, 1007),
        (message(page="nowhere"), 1007),
        (message(text=5), 1007),
        (message(command=[None]), 1007),
        (message(text="a" * channel.MAX_MESSAGE), 1009),
    ],
    ids=range(8),
)
def test_nonsense_closes_only_its_own_socket_with_a_reason(server, sent, code):
    with opened(server) as other, opened(server) as line:
        line.send(sent)
        with pytest.raises(ConnectionClosed) as closed:
            line.recv(PATIENCE)
        assert closed.value.rcvd.code == code and closed.value.rcvd.reason
        assert "maps" in answer(other)[-1]["done"]


@pytest.mark.parametrize(
    "command",
    [["x"], ["sentence", "²"], ["sentence", "3"], ["save", "figure-cross", ".exe"], ["cancel"]],
    ids=str,
)
def test_a_command_that_fits_nothing_does_nothing(server, command):
    with opened(server) as line:
        received = answer(line, command=command, text="half an emoji \ud83d")
    assert "maps" in received[-1]["done"] and not any("file" in each for each in received)


def test_a_flood_is_cut_off(server):
    with opened(server) as line, pytest.raises(ConnectionClosed) as closed:
        for _ in range(20 * channel.BURST):
            line.send(message(text=""))
        until(line, lambda _: False)
    assert closed.value.rcvd.code == 1008


def test_another_sites_page_gets_no_socket(server):
    with pytest.raises(InvalidStatus, match="403"):
        opened(server, origin="http://127.0.0.1:9")
    with opened(server, origin=f"http://{server}") as line:
        assert answer(line)


def test_another_sites_page_can_neither_upload_nor_reach_streamlits_socket(server):
    def status(origin):
        with closing(HTTPConnection(server)) as line:
            line.request("PUT", "/lab/attn-lab/files", b'[["a.txt", 4]]\ngood', {"Origin": origin})
            return line.getresponse().status

    assert (status("http://127.0.0.1:9"), status(f"http://{server}")) == (403, 200)
    # Streamlit alone would let this one in, and for others look up this machine's address.
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://{server}/lab/_stcore/stream", proxy=None, origin="http://127.0.0.1:9")


def test_the_courses_link_to_the_annotated_classifier_gives_its_source(server):
    (link,) = (node for node in Shown("lessons").nodes if "target" in node.attributes)
    with closing(HTTPConnection(server)) as line:
        line.request("GET", urljoin("/lab/lessons", link.attributes["href"]))
        response = line.getresponse()
        assert response.headers["content-type"] == "text/plain; charset=utf-8"
        assert response.read() == Path(annotated.__file__).read_bytes()


def test_a_private_server_answers_only_under_its_own_names(tmp_path):
    with serving(tmp_path) as started:

        def under(name):
            direct = socket.create_connection(("127.0.0.1", started.port))
            return opened(f"{name}:{started.port}", "", sock=direct)

        with pytest.raises(InvalidStatus, match="403"):
            under("elsewhere.invalid")
        with under("localhost") as line:
            assert answer(line, text="")
