"""An axis need not be text: a picture's patches are masked, merged, drawn and stored too."""

import numpy as np
import pytest
import torch

import attn_core as ac
from attn_core.intervention import Intervention
from attn_core.text.tokens import START, Axis, Box, Token
from attn_core.trace import AttentionMap, Prediction, trace_from
from attn_core.trace.slices import Masked, map_slice
from reading import with_file

BOXES = [Box(left, top, left + 0.5, top + 0.5) for top in (0, 0.5) for left in (0, 0.5)]
PATCHES = [Token(f"patch {at}", "patch", box=box) for at, box in enumerate(BOXES)]


@pytest.fixture
def trace():
    axis, mask, x = Axis("", (START, *PATCHES)), ac.masks.hide(2), torch.randn(1, 2, 5, 4)
    weights, allowed = ac.attend(x, x, x, mask)[1].numpy(), mask.allowed(5, 5)[None, None].copy()
    maps = {"encoder": AttentionMap("encoder", weights, allowed, axis, axis)}
    return ac.Trace("patches", axis, Intervention(mask={"encoder": mask}), maps, Prediction())


def test_patches_make_no_words_and_are_no_special_tokens(trace):
    np.testing.assert_array_equal(trace["encoder"].by_word().weights, trace["encoder"].weights)
    shown, _ = map_slice(trace, "encoder", words=True).without_special_tokens()
    assert shown.keys.tokens == tuple(PATCHES)
    assert (shown.masked == Masked.HIDDEN).all(axis=0).tolist() == [False, True, False, False]


def test_their_boxes_are_stored_and_a_text_has_none(trace):
    assert trace_from(trace.to_bytes())["encoder"].key_axis == trace.source
    assert trace.to_bytes().count(b'"box"') == 3 * len(PATCHES)  # the source, queries and keys


def test_they_are_drawn(trace):
    assert np.shape(ac.plot.heatmap(trace, hide_special=True).data[0].z) == (4, 4)
    shown = with_file("trace", "patches.trace", trace.to_bytes())
    assert shown.figures >= 2 and "problem" not in shown.parts
