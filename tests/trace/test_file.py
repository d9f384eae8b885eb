import math
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some
from PIL import Image

import attn_core as ac
import seeing
import tiny
from attn_core import masks
from attn_core.intervention import Intervention
from attn_core.picture import Preview
from attn_core.text.chat import chat_of
from attn_core.text.tokens import Axis, Token
from attn_core.trace import trace_from
from attn_core.trace.file import MAX_MEGABYTES, VERSION
from support import AWKWARD, CHINESE, model

# As each released version of the format stored them. Never regenerate one.
SAMPLES = Path(__file__).parents[1] / "samples"
SAMPLE = (SAMPLES / "trace-v1" / "classifier.trace").read_bytes()


def assert_same(one, other):
    for name in ("model", "source", "intervention", "prediction"):
        assert getattr(one, name) == getattr(other, name)
    np.testing.assert_equal(one.prediction.distribution, other.prediction.distribution)
    np.testing.assert_equal(dict(one.detail), dict(other.detail))
    assert list(one.maps) == list(other.maps)
    for name in one.maps:
        np.testing.assert_equal(vars(one[name]), vars(other[name]))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("transformer-classifier", {"mask": "causal", "mute": [("encoder", 0, 1)], "layers": [1]}),
        ("bilstm-classifier", {"hard": True, "seed": 0, "pad_to": 90, "padding": []}),
        ("transformer-translator", {"temperature": math.inf}),
        ("luong-translator", {"mode": "local-p"}),
    ],
)
def test_a_trace_comes_back_whole(name, options, tmp_path):
    trace = model(name).run(CHINESE + AWKWARD + "\ud83d", detail=True, **options)
    trace.save(tmp_path / "a.trace")
    assert_same(ac.load_trace(str(tmp_path / "a.trace")), trace)


def test_a_language_models_trace_comes_back_whole():
    trace = ac.load(tiny.network("gpt2"), tokenizer=tiny.tokenizer()).run("a good", detail=True)
    assert_same(trace_from(trace.to_bytes()), trace)


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_every_version_opens_as_it_was_saved(version):
    trace = ac.load_trace(SAMPLES / f"trace-v{version}" / "classifier.trace")
    assert trace["encoder"].keys == ["[start]", "好", "good", "[end]", "[pad]"]
    assert trace.intervention == Intervention(
        masks={"encoder": masks.causal},
        temperatures={"encoder": 2.0},
        mute=frozenset([("encoder", 0, 1)]),
    )
    assert trace["encoder"].weights[0, :2, 0, 0].tolist() == [1, 0]
    assert str(trace.prediction) == "positive 96.5%"
    assert trace.detail["pooling", 0, "logits"].shape == (2,)

    trace = ac.load_trace(SAMPLES / f"trace-v{version}" / "translator.trace")
    assert (trace.prediction.text, trace.prediction.direction) == ("Thanks.", "zh-en")
    assert trace.prediction.steps[-1].candidates[0].token == "[end]"
    assert trace["cross"].centres.tolist() == pytest.approx([0.53, 1.096, 1.53], abs=1e-3)


def test_version_2_holds_positions_arrays_heads_and_patches():
    trace = ac.load_trace(SAMPLES / "trace-v2" / "edits.trace")
    cut = masks.parse("own & ~(queries(-1) & keys(0..1))") & np.tri(3, dtype=bool)
    assert (trace.intervention.masks, trace.intervention.heads) == ({"encoder": cut}, {1})
    assert trace["encoder"].allowed[0, :2, 2].tolist() == [[1, 1, 1], [0, 0, 1]]
    where, patch = trace.intervention.edits[-1]
    assert (where.positions, patch.outputs.tolist()) == ({2}, [[[0, 1, 2, 3]]])


def test_version_2_holds_a_long_texts_queries_and_keys_and_spans():
    decoder = ac.load_trace(SAMPLES / "trace-v2" / "long.trace")["decoder"]
    expected = ac.load_trace(SAMPLES / "trace-v2" / "long-with-weights.trace")["decoder"]
    assert decoder.kept and decoder.layers == [1, 3]
    np.testing.assert_allclose(decoder.weights, expected.weights, atol=1e-5)
    assert not decoder.weights[3, :, :, 2].any()
    prediction = ac.load_trace(SAMPLES / "trace-v2" / "spans.trace").prediction
    assert prediction.spans[0].text == prediction.label


def test_version_3_holds_a_picture_boxes_and_near():
    trace = ac.load_trace(SAMPLES / "trace-v3" / "picture.trace")
    assert trace.intervention.masks == {"encoder": masks.parse("near(1) & hide(box(0, 0, 0.5, 1))")}
    assert trace.picture.size == trace.picture.image.size == (36, 24)
    assert trace.source.tokens[1].box == pytest.approx((7 / 30, 0.1, 11 / 30, 0.3))
    rule = trace.intervention.masks["encoder"].allowed(17, 17)
    assert np.flatnonzero(rule[2]).tolist() == [0, 3, 7]
    np.testing.assert_array_equal(trace["encoder"].allowed[0, 0], rule)


def test_a_pictures_trace_comes_back_whole():
    change = {"mask": "near(1) | anchor(box(0, 0, 0.5, 0.5))", "boost": {"keys(box(.5,0,1,1))": 2}}
    trace = seeing.model("registers").run(seeing.noise(), detail=True, **change)
    opened = trace_from(trace.to_bytes())
    assert_same(opened, trace)
    assert opened.picture == trace.picture and "a picture" in repr(opened)
    again = seeing.model("vit").run(seeing.noise(), edits=opened.intervention.edits)
    assert_same(again, seeing.model("vit").run(seeing.noise(), **change))  # its patches found anew


@pytest.mark.parametrize("as_image", [False, True])
@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
def test_a_trace_holds_nothing_of_a_photo_but_its_pixels(form, as_image, tmp_path):
    exif, path = Image.Exif(), tmp_path / "SecretName"
    exif[0x010F] = "SecretCamera"
    notes = {"xmp": b"<a>SecretPlace</a>", "comment": b"SecretNote", "icc_profile": b"SecretScreen"}
    seeing.noise().save(path, form, exif=exif, **notes)
    picture = Image.open(path) if as_image else path
    chat = chat_of("What is it?", picture=picture)
    for trace in (seeing.model("vit").run(picture), seeing.chat_model().run(chat)):
        assert b"Secret" not in trace.to_bytes()
        image = trace_from(trace.to_bytes()).picture.image
        assert [name for name, _ in image.applist] == ["APP0"]
        assert np.abs(np.int16(image) - seeing.noise()).mean() < 15


def test_a_damaged_picture_is_refused_despite_a_right_checksum():
    trace = ac.load_trace(SAMPLES / "trace-v3" / "picture.trace")
    jpeg, size = trace.picture.jpeg, trace.picture.size
    pictures = [(jpeg[:-200], size), (seeing.as_file(seeing.noise(*size)), size), (b"<svg/>", size)]
    pictures += [(jpeg, each) for each in [(0, 9), (2, 2), (10**5, 10**5), ("36", 24)]]
    wrongs = [replace(trace, picture=Preview(*each)) for each in pictures]
    for box in (None, (0, math.nan, 1, 1), (0, 0, 1)):
        wrongs.append(replace(trace, source=Axis("", (Token("r0c0", "patch", box=box),))))
    for wrong in wrongs:
        with pytest.raises(ac.InputError, match="damaged"):
            trace_from(wrong.to_bytes())


def test_a_mask_too_long_to_type_comes_back():
    trace = model("bilstm-classifier").run("good", mask=masks.hide(*range(1, 2000)))
    assert_same(trace_from(trace.to_bytes()), trace)


def test_opening_and_drawing_need_no_torch():
    program = (
        "import sys, attn_core as ac\n"
        "ac.plot.heatmap(ac.load_trace(sys.argv[1]))\n"
        "ac.plot.overlay(ac.load_trace(sys.argv[2]))\n"
        "sys.exit('torch' in sys.modules)"
    )
    samples = SAMPLES / "trace-v1" / "classifier.trace", SAMPLES / "trace-v3" / "picture.trace"
    command = [sys.executable, "-c", program, *samples]
    assert subprocess.run(command, check=False).returncode == 0


@given(some.integers(0, len(SAMPLE) - 1), some.booleans())
def test_any_damage_is_noticed(place, cut):
    flipped = SAMPLE[:place] + bytes([SAMPLE[place] ^ 0x10]) + SAMPLE[place + 1 :]
    with pytest.raises(ac.InputError, match="damaged"):
        trace_from(SAMPLE[:place] if cut else flipped)


def test_parts_that_do_not_fit_are_refused_despite_a_right_checksum():
    trace = trace_from(SAMPLE)
    marked = replace(trace.source, tokens=(Token("a", '"><b>'),))
    short = {"encoder": replace(trace["encoder"], weights=trace["encoder"].weights[..., 1:])}
    for wrong in (replace(trace, source=marked), replace(trace, maps=short)):
        with pytest.raises(ac.InputError, match="damaged"):
            trace_from(wrong.to_bytes())


def test_a_newer_oversized_or_missing_file_is_explained(tmp_path):
    path = tmp_path / "a.trace"
    with pytest.raises(ac.InputError, match="Cannot read"):
        ac.load_trace(path)
    path.write_bytes(SAMPLE.replace(b'"version":"1"', b'"version":"9"'))
    with pytest.raises(ac.InputError, match=r"version 9.*Upgrade"):
        ac.load_trace(path)
    with path.open("wb") as file:
        file.truncate(MAX_MEGABYTES * 2**20 + 1)
    with pytest.raises(ac.InputError, match="at most 2,048 MB"):
        ac.load_trace(path)
