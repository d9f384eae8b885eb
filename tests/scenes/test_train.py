"""The toy model, and the page that trains it."""

import gc
import weakref

import pytest
import torch

from acting import after
from attn_core.pacing import paced
from attn_core.training.toy import tasks
from attn_core.training.toy.training import Training
from attn_lab.controls.nodes import Again
from attn_lab.pages import showing
from attn_lab.state.request import Request
from attn_lab.state.session import Session
from reading import Shown, text_of


def opened(session):
    return list(session.trainings.runs.values())[-1].shared


def trained(task, seed, causal):
    training = Training(task, seed, causal)
    while training.advance().step < tasks.STEPS:
        pass
    return training.snapshots


@pytest.mark.parametrize(("task", "seed"), [("reverse", 0), ("sort", 1), ("copy", 2)])
@pytest.mark.slow
def test_the_masked_model_learns_to_write_and_its_twin_to_peek(task, seed):
    masked, twin = trained(task, seed, True), trained(task, seed, False)
    assert masked[-1].accuracy >= 0.95 and twin[-1].accuracy < 0.3
    assert sum(each.loss for each in twin[1:6]) < sum(each.loss for each in masked[1:6])


def test_an_interrupted_training_goes_on_as_if_it_was_not():
    whole, broken, calls = Training("sort", 5), Training("sort", 5), iter(range(10**6))

    def interrupt():
        if next(calls) % 97 == 96:
            raise KeyboardInterrupt

    while len(broken.snapshots) < 3:
        with paced(interrupt), pytest.raises(KeyboardInterrupt):
            while True:
                broken.advance()
    for _ in broken.snapshots:
        whole.advance()
    assert torch.equal(whole.snapshots[-1].weights, broken.snapshots[-1].weights)


def test_it_waits_to_be_started_and_trains_one_snapshot_for_each_answer():
    session = Session()
    assert "Step 0 of 600" in Shown("train", session, seed=71).text
    parts = dict(showing.show(Request("train", {"seed": "71", "steps": "9" * 9}), session))
    assert opened(session)[0].training.step == tasks.FRAME and parts["again"] == Again(0)
    stop = next(node for node in parts["player"].walk() if text_of(node) == "Stop")
    assert stop.attributes["action"] == {"put": {"steps": "20"}}


def test_a_link_gives_the_same_run_and_replay_an_earlier_moment():
    def seen(session, **values):
        return text_of(Shown("train", session, seed=72, twin=1, **values).parts["example"])

    session = Session()
    earlier, run = seen(session, steps=60, at=20), weakref.ref(opened(session)[0])
    assert "after 20 steps" in earlier and run().training.step == 60
    del session
    gc.collect()
    assert run() is None
    assert seen(Session(), steps=20) == earlier


def test_visitors_with_one_seed_share_the_work_and_each_sees_it_from_the_start():
    first, second = Session(), Session()
    Shown("train", first, seed=73, steps=40)
    parts = dict(showing.show(Request("train", {"seed": "73", "steps": "40"}), second))
    assert opened(second) == opened(first)
    assert "Step 0 of" in text_of(parts["player"]) and parts["again"].milliseconds > 0


@pytest.mark.parametrize(
    ("key", "away", "back"), [("task", "sort", "reverse"), ("seed", "7", "74"), ("twin", "1", "0")]
)
def test_another_choice_starts_nothing_and_the_run_that_was_left_is_still_there(key, away, back):
    def choosing(shown, held):
        control = next(node for node in shown[key].walk() if "action" in node.attributes)
        values = after(shown.request, control.attributes["action"], held).values
        parts = dict(showing.show(Request("train", values), session))
        assert "again" not in parts  # nothing trains, and nothing is played again
        return Shown("train", session, **values)

    session = Session()
    first = Shown("train", session, seed=74, steps=40, at=20)
    run = weakref.ref(opened(session)[0])
    other = choosing(first, away)
    assert "Step 0 of" in other.text and "after 0 steps" in other.text
    gc.collect()
    again = choosing(other, back)
    assert "Step 40 of" in again.text and "after 40 steps" in again.text
    assert opened(session)[0] is run()
    assert Shown("train", **again.values).text == again.text  # and its link is whole
    assert "again" not in dict(showing.show(first.request, session))  # as after Undo


def test_only_started_runs_push_out_the_oldest():
    session = Session()
    for seed in range(80, 85):
        Shown("train", session, seed=seed, steps=20)
        Shown("train", session, seed=seed + 10)
    assert [choice.seed for choice in session.trainings.runs] == [82, 83, 84, 94]


def test_a_seed_that_is_no_number_gets_a_message():
    assert "9999" in text_of(Shown("train", seed="abc")["seed-problem"]).replace(",", "")


@pytest.mark.parametrize("digits", ["", "12", "1234567", "a b c", "1 2 ³"])
def test_wrong_digits_get_a_message(digits):
    assert "Type 3 to 6 digits" in Shown("train", digits=digits).text


def test_wrong_settings_fall_back():
    junk = dict.fromkeys(["task", "seed", "twin", "steps", "at", "head", "runs"], "<x>")
    assert Shown("train", digits="１，２，３", **junk).figures == 4
