import numpy as np
import pytest

from attn_core import InputError, masks
from support import drawn

PICTURES = {
    "full": "##### ##### ##### ##### #####",
    "causal": "#.... ##... ###.. ####. #####",
    "window(1)": "##... ###.. .###. ..### ...##",
    "window(0)": "#.... .#... ..#.. ...#. ....#",
    "dilated(2)": "#.#.# .#.#. #.#.# .#.#. #.#.#",
    "block(2)": "##... ##... ..##. ..##. ....#",
    "prefix(3)": "###.. ###.. ###.. ####. #####",
    "anchor(1)": ".#... ##### .#... .#... .#...",
    "hide(0, 3)": ".##.# .##.# .##.# .##.# .##.#",
    "hide(99)": "##### ##### ##### ##### #####",
    "~causal": ".#### ..### ...## ....# .....",
    "causal & window(1)": "#.... ##... .##.. ..##. ...##",
    "window(0) | anchor(0) & causal": "#.... ##... #.#.. #..#. #...#",
}


@pytest.mark.parametrize("expression", PICTURES)
def test_what_each_mask_allows(expression):
    assert drawn(masks.parse(expression).allowed(5, 5)) == PICTURES[expression].split()


def test_a_cross_map_need_not_be_square():
    assert drawn(masks.window(1).allowed(2, 4)) == ["##..", "###."]


def test_own_stands_for_the_models_rule():
    triangle = np.tril(np.ones((3, 3), dtype=bool))
    assert drawn((masks.own & masks.window(1)).allowed(3, 3, triangle)) == ["#..", "##.", ".##"]
    assert drawn(masks.window(1).allowed(3, 3, triangle)) == ["##.", "###", ".##"]


@pytest.mark.parametrize("number", [-1, 1.5, "2", True, 10**30])
def test_numbers_are_checked(number):
    with pytest.raises(InputError, match="window takes whole numbers"):
        masks.window(number)


def test_python_s_and_is_refused_rather_than_dropping_a_mask():
    with pytest.raises(TypeError, match="Combine masks with &"):
        _ = masks.causal and masks.window(2)
