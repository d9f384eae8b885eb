import pytest

from attn_core import masks
from attn_lab.controls.mask_presets import OFFERED, PRESETS, recognise, split_hidden, with_hidden


@pytest.mark.parametrize(
    ("map_name", "name"), [(each, name) for each, names in OFFERED.items() for name in names]
)
def test_every_preset_is_recognised_again_with_hidden_words(map_name, name):
    preset = PRESETS[name]
    base, hidden = split_hidden(
        masks.parse(str(with_hidden(masks.parse(preset.expression()), {4, 1})))
    )
    assert hidden == {1, 4}
    assert recognise(base, map_name) == (name, preset.default if preset.most else None)


def test_a_bare_window_is_the_preset_only_where_the_model_has_no_rule_of_its_own():
    assert recognise(masks.window(3), "encoder") == ("window", 3)
    assert recognise(masks.window(3), "decoder") is None
    assert recognise(masks.own & masks.window(99), "encoder") is None


def test_a_hide_inside_an_alternative_is_left_alone():
    mask = masks.causal | masks.hide(2)
    assert split_hidden(mask) == (mask, frozenset())
