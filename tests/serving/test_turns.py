import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from attn_lab.shared import store, turns
from support import model

PATIENCE = 60


def queued(pool, turn, work):
    """Returns once the turn is waiting for a core."""

    def take():
        with turn.taken():
            work()

    future = pool.submit(take)
    while turn not in turn.cores._waiting:
        assert not future.done()
    return future


def test_who_finished_typing_first_is_served_first():
    cores, order = turns.Cores(1), []
    typing, done = turns.Turn(cores=cores, asked=1), turns.Turn(cores=cores, asked=2)
    with ThreadPoolExecutor() as pool, turns.Turn(cores=cores).taken():
        queued(pool, typing, lambda: order.append("typing"))
        queued(pool, done, lambda: order.append("done"))
        typing.outdate()
    assert order == ["done", "typing"]
    assert cores.spare == 1


@pytest.mark.parametrize(("long", "expected"), [(0, ["other", "run"]), (1e9, ["run", "other"])])
def test_only_a_long_run_lets_another_visitor_in_between_its_layers(monkeypatch, long, expected):
    monkeypatch.setattr(turns, "SLICE", 0)
    monkeypatch.setattr(turns, "LONG", long)
    cores, order = turns.Cores(1), []
    with ThreadPoolExecutor() as pool, turns.Turn(cores=cores).taken():
        queued(pool, turns.Turn(cores=cores), lambda: order.append("other"))
        model("transformer-classifier").run("good")
        order.append("run")
    assert order == expected


def test_outdated_work_stops_and_frees_its_core(monkeypatch):
    monkeypatch.setattr(turns, "GRACE", 0)
    turn = turns.Turn(cores=turns.Cores(1))
    with pytest.raises(turns.Stopped), turn.taken():
        turn.outdate()
        model("transformer-classifier").run("good")
    assert turn.cores.spare == 1


def test_waiting_for_a_lock_leaves_the_core_to_its_holder():
    cores, lock = turns.Cores(1), threading.Lock()
    lock.acquire()
    with ThreadPoolExecutor() as pool, turns.Turn(cores=cores).taken():
        holder = queued(pool, turns.Turn(cores=cores), lock.release)
        with turns.holding(lock):
            holder.result(PATIENCE)
    assert not lock.locked()


def test_old_traces_make_room_but_four_always_stay():
    recent, trace = store.Recent(1), model("transformer-classifier").run("good " * 60)
    for key in range(5):
        recent.keep(key, trace)
    assert [recent.get(key) is trace for key in range(5)] == [False, True, True, True, True]


def test_a_core_that_is_released_twice_is_given_once():
    cores = turns.Cores(1)
    with turns.Turn(cores=cores).taken():
        with turns.released():
            with turns.released():
                assert cores.spare == 1
            assert cores.spare == 1
        assert cores.spare == 0
    assert cores.spare == 1
