"""ac.record on a module that reads a picture."""

import numpy as np
import pytest
import torch
from torch import nn

import attn_core as ac
import seeing
from attn_core.trace.overlays import overlay_of

PICTURE = seeing.noise()


class Vit(nn.Module):
    """It has 2 × 3 patches, after so many tokens of its own."""

    def __init__(self, specials=1):
        super().__init__()
        torch.manual_seed(0)
        self.cut, self.own = nn.Conv2d(3, 8, 4, 4), nn.Parameter(torch.randn(1, specials, 8))
        self.layer = nn.TransformerEncoderLayer(8, 2, dropout=0, batch_first=True)
        self.pixels = torch.randn(1, 3, 8, 12)

    def forward(self, kept=slice(None)):
        return self.layer(torch.cat([self.own, self.cut(self.pixels).flatten(2).mT[:, kept]], 1))


class Captioner(nn.Module):
    def __init__(self):
        super().__init__()
        self.vit, self.words = Vit(), torch.randn(1, 3, 8)
        self.decoder = nn.TransformerDecoderLayer(8, 2, dropout=0, batch_first=True)

    def forward(self):
        return self.decoder(self.words, self.vit(), torch.ones(3, 3).triu(1).bool())


def recorded(module=None, **options):
    with ac.record(module := module or Vit(), **options) as run:
        module()
    return run


@pytest.mark.parametrize("specials", [0, 1, 3])
def test_a_hidden_box_equals_dropping_its_patches(specials, tmp_path):
    vit = Vit(specials)
    with ac.record(vit, mask="hide(box(0, 0, 0.7, 0.5))", grid=(2, 3)) as run:
        masked = vit()
    torch.testing.assert_close(masked[:, -1], vit(slice(2, None))[:, -1])
    run.trace(picture=PICTURE).save(tmp_path / "a.trace")
    trace = ac.load_trace(tmp_path / "a.trace")
    assert len(trace.source) == specials + 6 and trace.picture.size == PICTURE.size
    assert overlay_of(trace, 0, None).masked.tolist() == [[True, True, False], [False] * 3]


def test_a_recording_gives_the_trace_that_an_opened_model_does():
    options = {"mask": "near(1) & hide(box(0, 0, 0.45, 0.5))", "boost": {"keys(box(.5,0,1,1))": 3}}
    wanted = seeing.model("dinov2").run(PICTURE, **options)
    pixels = seeing.processor("dinov2")(PICTURE, return_tensors="pt")
    network, seen = seeing.network("dinov2"), overlay_of(wanted, 0, 0).patches.seen
    with ac.record(network, grid=4, crop=seen, **options) as run:
        network(**pixels)
    trace = run.trace(picture=PICTURE)
    np.testing.assert_allclose(trace["encoder"].weights, wanted["encoder"].weights, atol=1e-5)
    assert (trace.source, trace.picture) == (wanted.source, wanted.picture)
    assert (overlay_of(trace, 0, 0).boosted == [0, 0, 1, 1]).all()


def test_a_decoder_looks_at_the_patches_under_its_own_labels():
    words, mask = ["a", "red", "kite"], {"cross": 'hide(box(0, 0, 1, 0.5)) | queries("red")'}
    run = recorded(Captioner(), mask=mask, tokens=words, source_tokens=range(7), grid=(2, 3))
    cross = run.trace(words, picture=PICTURE)["cross"]
    assert (cross.queries, cross.keys[:2]) == (words, ["[class]", "r0c0"])
    assert cross.allowed[0, 0].sum(axis=1).tolist() == [4, 7, 4]
    assert run.trace(picture=PICTURE)["cross"].queries == ["0", "1", "2"]


def test_a_small_grid_and_an_empty_box_are_warned_of():
    with pytest.warns(ac.RunWarning, match="first 5 of the module's 7 keys"):
        recorded().trace(picture=PICTURE, grid=(1, 2))
    with pytest.warns(ac.RunWarning, match="No patch has its centre"):
        recorded(mask="hide(box(0, 0, 0.5, 1))", grid=(2, 3), crop=(0.5, 0, 1, 1))


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: recorded().trace(picture=PICTURE), "picture needs to know"),
        (lambda: recorded().trace(picture=PICTURE, grid=224), "patches, not pixels"),
        (lambda: recorded().trace(picture=PICTURE, grid=(1, 2, 3)), "rows and columns"),
        (lambda: recorded().trace(picture=PICTURE, grid=2.5), "whole numbers"),
        (lambda: recorded().trace(picture=torch.zeros(3, 8, 8), grid=2), "PIL image"),
        (lambda: recorded().trace(keys=["a"], grid=2), "leave keys out"),
        (lambda: recorded(grid=(2, 3)).trace(grid=(3, 2)), "differs"),
        (lambda: recorded(grid=2, crop=(16, 16, 240, 240)), "fractions"),
        (lambda: recorded(crop=(0, 0, 1, 1)), "crop needs to know"),
        (lambda: recorded(mask="near(1)"), r"grid=\(14, 14\)"),
        (lambda: recorded(mask="near(1)", grid=3), "patches, not pixels"),
    ],
)
def test_mistakes_are_explained(call, says):
    with pytest.raises(ac.InputError, match=says):
        call()
