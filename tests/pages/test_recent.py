import threading

import pytest

from attn_core import InputError
from attn_lab.recent import Recent
from support import model


def test_a_run_is_shared_while_it_is_on_its_way_and_kept_afterwards():
    recent, go, calls = Recent(1, workers=2, threads=1), threading.Event(), []

    def run():
        calls.append(go.wait())
        return model("bilstm-classifier").run("good")

    first, second = recent.get("a", run), recent.get("a", run)
    go.set()
    assert first.result() is second.result() is recent.get("a", run).result()
    assert len(calls) == 1


def test_old_traces_make_room_and_errors_are_not_kept():
    recent, classifier = Recent(1, workers=1, threads=1), model("transformer-classifier")
    traces = [recent.get(n, lambda: classifier.run("good " * 60)).result() for n in range(5)]
    assert recent.get(1, None).result() is traces[1]
    with pytest.raises(InputError):
        recent.get(0, lambda: classifier.run("")).result()
    assert recent.get(0, lambda: traces[4]).result() is traces[4]
