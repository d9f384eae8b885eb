"""A job goes on where it was, if the next request asks for it too."""

import threading

import pytest

from attn_core import InputError, pacing
from attn_core.analysis.sweep import Budget
from attn_lab.shared import resumable, turns
from reading import Shown


def interrupted(when, action):
    """As if the visitor asked for something else as soon as `when` is set."""

    def pause():
        if when.is_set():
            raise turns.Stopped

    with pacing.paced(pause), pytest.raises(turns.Stopped):
        action()


@pytest.mark.parametrize(("page", "job"), [("compare", "links"), ("heads", "effects")])
def test_another_layer_does_not_start_the_job_again(page, job, monkeypatch):
    begun, stopped, starts, spend = threading.Event(), threading.Event(), [], Budget.spend

    def spending(budget, runs):
        starts.extend([budget] * (runs == 0))
        begun.set()
        stopped.wait(60)
        spend(budget, runs)

    monkeypatch.setattr(Budget, "spend", spending)
    values = {"text": f"resume {job}", job: 1}
    interrupted(begun, lambda: Shown(page, layer=0, **values))
    stopped.set()
    shown = Shown(page, layer=1, **values)
    assert shown["figure-link-effects" if job == "links" else "figure-effects"]
    assert len(starts) == 1


def left(key):
    """Begins endless work and leaves it. Returns an event that is set once that has stopped."""
    begun, ended = threading.Event(), threading.Event()

    def work():
        begun.set()
        try:
            while True:
                pacing.pause()
        finally:
            ended.set()

    interrupted(begun, lambda: resumable.result(key, work))
    return ended


def test_work_that_nobody_comes_back_for_stops(monkeypatch):
    monkeypatch.setattr(resumable, "KEPT_FOR", 0.01)
    assert left("forgotten").wait(60)
    assert resumable.result("forgotten", lambda: "anew") == "anew"


def test_the_oldest_unfinished_work_gives_way(monkeypatch):
    monkeypatch.setattr(resumable, "MOST_KEPT", 1)
    oldest, _, newest = map(left, "abc")
    assert oldest.wait(30) and not newest.is_set()


def test_a_refusal_reaches_whoever_waits():
    def work():
        raise InputError("No.", "不行。")

    with pytest.raises(InputError, match="No"):
        resumable.result("refused", work)
