"""Arguments of any size work, or raise InputError before they use up the memory."""

import copy
import math
import pickle

import pytest

import attn_core as ac
from attn_core import masks
from attn_core.masks.rules import MAX_OPERATORS
from support import model

GIANT = 10**5000  # more digits than Python prints


def endless():
    """As range(10**12), but a failure does not harm the machine."""
    yield from range(2_000_000)
    pytest.fail("It is read to its end.")


def run(**options):
    return model("bilstm-classifier").run("good food", **options)


@pytest.mark.parametrize("name", ["layers", "heads", "mute", "hard", "padding", "detail"])
def test_an_endless_list_of_options(name):
    with pytest.raises(ac.InputError, match="more than 1,000,000 items"):
        run(**{name: endless()})


def test_an_endless_list_that_is_not_of_texts():
    with pytest.raises(ac.InputError, match="a list of texts"):
        ac.head_statistics(model("bilstm-classifier"), endless())


@pytest.mark.parametrize(
    "call",
    [
        lambda: run(temperature=-GIANT),
        lambda: run(hard=True, seed=GIANT),
        lambda: run(layers=[GIANT]),
        lambda: masks.window(GIANT),
        lambda: masks.hide(range(10**30)),
    ],
)
def test_a_huge_number(call):
    with pytest.raises(ac.InputError, match=", not "):
        call()


def test_a_temperature_beyond_the_floats_is_infinite():
    assert run(temperature=10**400).intervention == run(temperature=math.inf).intervention


@pytest.mark.parametrize(
    "deeper",
    [lambda mask, _: ~mask, lambda mask, at: mask & masks.own if at % 2 else mask | masks.hide(1)],
)
def test_the_deepest_mask_works_everywhere_and_a_deeper_one_is_refused(deeper, tmp_path):
    mask = masks.hide(2)
    for at in range(MAX_OPERATORS):
        mask = deeper(mask, at)
    trace = run(mask=mask)
    trace.save(tmp_path / "a.trace")
    assert ac.load_trace(tmp_path / "a.trace").intervention == trace.intervention
    assert copy.deepcopy(mask) == pickle.loads(pickle.dumps(mask)) and "hide(2)" in str(mask)
    with pytest.raises(ac.InputError, match="nested more than 100 deep"):
        deeper(mask, MAX_OPERATORS)
