"""Vision Transformers, against the stock models."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers as hf
from PIL import Image

import attn_core as ac
import seeing
from attn_core import masks
from attn_core.text.patches import patches_of
from support import assert_same_run, changes_of_each_kind

PICTURE = seeing.noise()
LEFT = "hide(box(0, 0, 0.5, 1))"
SPECIALS = {"deit": ["[class]", "[distillation]"]}
SPECIALS["registers"] = ["[class]", *(f"[register {number}]" for number in range(4))]


def student():
    """DeiT without the head that learns from a teacher."""
    return hf.DeiTForImageClassification(seeing.network("deit").config).eval()


@torch.no_grad()
def stock(network, processor, picture=PICTURE, kept=slice(None)):
    """Its output and its maps, with only these tokens."""
    with network.base_model.embeddings.register_forward_hook(lambda *call: call[2][:, kept]):
        output = network(**processor(picture, return_tensors="pt"), output_attentions=True)
    return output[0][0].numpy(), torch.cat(output.attentions).numpy()


def assert_as_stock(model, network, processor):
    trace, (output, weights) = model.run(PICTURE, detail=["logits"]), stock(network, processor)
    assert not model.read_only
    np.testing.assert_allclose(trace["encoder"].weights, weights, atol=1e-5)
    np.testing.assert_allclose(trace.detail["output", 0, "logits"], output, atol=1e-4)
    return trace


@pytest.mark.parametrize("family", seeing.FAMILIES)
def test_it_runs_as_the_stock_model(family):
    model = seeing.model(family)
    trace = assert_as_stock(model, seeing.network(family), seeing.processor(family))
    assert trace["encoder"].keys[:-15] == [*SPECIALS.get(family, ["[class]"]), "r0c0"]
    assert model.can_see and not model.can_read_text
    if family.endswith("bare"):
        assert not model.can_predict and trace.prediction.label is None
    else:
        shares = torch.from_numpy(trace.detail["output", 0, "logits"]).softmax(0)
        assert list(trace.prediction.probabilities.values()) == pytest.approx(shares.tolist())
        assert trace.prediction.label == model.labels[shares.argmax()]


def test_deit_without_a_teacher():
    network, processor = student(), seeing.processor("deit")
    assert_as_stock(ac.load(network, tokenizer=processor), network, processor)


@pytest.mark.parametrize("family", seeing.FAMILIES)
def test_hiding_a_box_is_dropping_its_tokens(family):
    trace = seeing.model(family).run(PICTURE, mask=LEFT, detail=["logits"])
    first = len(trace.source) - 16
    kept = [*range(first), *(first + at for at in range(16) if at % 4 >= 2)]
    output, weights = stock(seeing.network(family), seeing.processor(family), kept=kept)
    logits = trace.detail["output", 0, "logits"]
    np.testing.assert_allclose(logits[kept] if logits.ndim == 2 else logits, output, atol=1e-4)
    np.testing.assert_allclose(trace["encoder"].weights[:, :, kept][..., kept], weights, atol=1e-5)


def test_dinov2s_head_keeps_the_patches_that_some_layer_sees():
    network, model = seeing.network("dinov2"), seeing.model("dinov2")
    body = seeing.processor("dinov2"), network.dinov2
    options = {"mask": LEFT, "layers": [1], "detail": ["logits"]}
    states = ac.load(body[1], tokenizer=body[0]).run(PICTURE, **options).detail
    states = torch.from_numpy(states["output", 0, "logits"])
    expected = network.classifier(torch.cat([states[0], states[1:].mean(0)])).detach()
    logits = model.run(PICTURE, **options).detail["output", 0, "logits"]
    np.testing.assert_allclose(logits, expected, atol=1e-4)


def changes(model):
    usual = [each for each in changes_of_each_kind(model) if "pad_to" not in each]
    boost = {"boost": {"keys(box(0, 0, 1, 0.5))": 3}}
    return [*usual, boost, {"mask": LEFT}, {"mask": "near(1)", "heads": [1]}, {"detail": True}]


@pytest.mark.parametrize("family", ["vit", "deit", "registers", "dinov2-bare"])
def test_the_contract(family):
    model = seeing.model(family)
    plain, together = model.run(PICTURE), model.run_each(PICTURE, changes(model))
    for change, trace in zip(changes(model), together, strict=True):
        assert_same_run(trace, model.run(PICTURE, **change))  # also: masked cells are 0
        found = trace["encoder"]
        seeing_any = np.broadcast_to(found.allowed.any(-1), found.weights.shape[:3])
        if "mute" not in change:
            np.testing.assert_allclose(found.weights.sum(-1), seeing_any, atol=1e-5)
        assert np.isfinite(list(trace.prediction.probabilities.values())).all()
    assert_same_run(model.run(PICTURE), plain)


def test_each_edit_acts_where_it_is_told():
    model = seeing.model("vit")
    plain = model.run(PICTURE)

    def weights(**change):
        trace = model.run(PICTURE, **change)
        assert trace.prediction.probabilities != plain.prediction.probabilities
        return trace["encoder"].weights

    before = plain["encoder"].weights
    np.testing.assert_array_equal(weights(hard=True)[0], np.eye(17)[before[0].argmax(-1)])
    assert weights(mute=[("encoder", 1, 0)]).any(axis=(2, 3)).tolist() == [[1, 1], [0, 1]]
    confined = weights(mask=LEFT, layers=[1], heads=[0])
    assert (confined != before).any(axis=(2, 3)).tolist() == [[0, 0], [1, 0]]
    tripled = before[0] * np.where(np.isin(range(17), [1, 2, 3, 4]), 3, 1)
    boosted = weights(boost={masks.keys(masks.box(0, 0, 1, 0.25)): 3})[0]
    np.testing.assert_allclose(boosted, tripled / tripled.sum(-1, keepdims=True), atol=1e-5)
    detail = model.run(PICTURE, detail=True).detail
    mixed = before[1] @ detail["encoder", 1, "v"]
    np.testing.assert_allclose(detail["encoder", 1, "mixed"], mixed, atol=1e-5)


def test_threads_share_a_model():
    model = seeing.model("registers")
    options = [{}, {"mask": LEFT}, {"mask": "hide(box(0, 0, 1, 0.5))"}]
    jobs = [(seeing.noise(seed=seed), each) for seed in range(10) for each in options]

    def run(job):
        return model.run(job[0], **job[1])

    with ThreadPoolExecutor(6) as pool:
        for trace, job in zip(list(pool.map(run, jobs)), jobs, strict=True):
            assert_same_run(trace, run(job))


def test_over_512_tokens():
    network = seeing.network("dinov2", image_size=96, patch_size=4)
    processor = hf.ViTImageProcessorPil(size={"height": 96, "width": 96})
    model = ac.load(network, tokenizer=processor)
    assert len(assert_as_stock(model, network, processor).source) == 577
    kept = [0, *(1 + at for at in range(576) if at % 24 >= 12)]
    logits = model.run(PICTURE, mask=LEFT, detail=["logits"]).detail["output", 0, "logits"]
    np.testing.assert_allclose(logits, stock(network, processor, kept=kept)[0], atol=1e-4)
    assert ac.importance(model, PICTURE).score.any()


def oblong():
    """3 × 5 patches, and some pixels at two edges that belong to none."""
    network = seeing.network("vit", image_size=(27, 44))
    return network, hf.ViTImageProcessorPil(size={"height": 27, "width": 44})


def test_a_grid_need_not_be_square():
    network, processor = oblong()
    model = ac.load(network, tokenizer=processor)
    patches = patches_of(assert_as_stock(model, network, processor).source)
    assert patches[:3] == (1, 3, 5) and patches.seen == pytest.approx((0, 0, 40 / 44, 24 / 27))
    seen = model.run(PICTURE, mask="near(1)")["encoder"].allowed[0, 0, 5]
    assert np.flatnonzero(seen).tolist() == [0, 4, 5, 9, 10]


@pytest.mark.parametrize("size", [(480, 300), (300, 520)])
@pytest.mark.parametrize("family", ["vit", "dinov2", "deit", "oblong"])
def test_a_tokens_box_lies_on_the_pixels_that_the_model_saw(family, size):
    is_usual = family in seeing.FAMILIES
    network, processor = (
        (seeing.network(family), seeing.processor(family)) if is_usual else oblong()
    )
    seen = []
    network.base_model.embeddings.patch_embeddings.register_forward_pre_hook(
        lambda _, inputs: seen.append(inputs[0][0, 0].numpy())
    )
    model = ac.load(network, tokenizer=processor)
    patches = patches_of(model.read(Image.new("RGB", size)).axis)
    for row, column in [(0, 0), (1, 3), (2, 1)]:
        at = patches.first + row * patches.columns + column
        box = patches.tokens()[at - patches.first].box
        marked = Image.new("RGB", size)
        marked.paste("white", tuple(np.multiply(box, size * 2).round().astype(int)))
        trace = model.run(seeing.turned_file(marked), mask=masks.hide(masks.box(*box)))
        white = seen[-1] > (seen[-1].min() + seen[-1].max()) / 2
        expected = np.zeros_like(white)
        expected[8 * row : 8 * row + 8, 8 * column : 8 * column + 8] = True
        np.testing.assert_array_equal(white, expected)
        assert (trace.source.tokens[at].box, trace.picture.size) == (box, size)
        assert np.flatnonzero(~trace["encoder"].allowed[0, 0, 0]).tolist() == [at]


@pytest.mark.parametrize("family", ["vit", "dinov2"])
@pytest.mark.parametrize("size", [(1, 1), (40, 3), (3, 3), (1, 500)])
def test_a_side_of_one_or_three_pixels_is_not_taken_for_the_colours(family, size):
    thin, usual = (Image.new("RGB", each, (250, 20, 90)) for each in (size, (50, 50)))
    model = seeing.model(family)
    assert model.run(thin).prediction == model.run(usual).prediction


def test_a_box_in_what_was_cropped_off_is_remarked_on():
    with pytest.warns(UserWarning, match="crops off"):
        trace = seeing.model("dinov2").run(PICTURE, mask="hide(box(0, 0, 0.2, 1))")
    assert trace["encoder"].allowed.all()


@pytest.mark.parametrize(
    ("given", "options", "said"),
    [
        ("The food was good.", {}, "reads pictures"),
        ([{"role": "user", "content": "Hello"}], {}, "cannot read messages"),
        (PICTURE, {"pair": "good"}, "takes no pair"),
        (PICTURE, {"pad_to": 17}, "takes no pad_to"),
        (PICTURE, {"target": "dog"}, "takes no target"),
        (PICTURE, {"positions": False}, "no position vectors"),
    ],
)
def test_what_is_for_texts_is_refused(given, options, said):
    with pytest.raises(ac.InputError, match=said):
        seeing.model("vit").run(given, **options)


def test_a_model_of_text_refuses_a_picture():
    with pytest.raises(ac.InputError, match="reads no pictures"):
        ac.load("bilstm-classifier").run(PICTURE)


@pytest.mark.parametrize("family", ["vit", "deit", "registers"])
def test_a_folder_opens_as_the_model_in_memory(family, tmp_path):
    model = ac.load(seeing.saved(tmp_path, family))
    assert_same_run(model.run(PICTURE), seeing.model(family).run(PICTURE))


def test_a_model_without_its_processor_can_borrow_one(tmp_path):
    seeing.network("vit").save_pretrained(bare := tmp_path / "bare")
    for model in (bare, seeing.network("vit")):
        with pytest.raises(ac.InputError, match=r"no image processor.*tokenizer="):
            ac.load(model)
        borrowing = ac.load(model, tokenizer=seeing.saved(tmp_path / "whole", "vit"))
        assert_same_run(borrowing.run(PICTURE), seeing.model("vit").run(PICTURE))


def test_a_processor_that_keeps_the_pictures_shape_is_refused():
    processor = hf.BitImageProcessorPil(size={"shortest_edge": 32}, do_center_crop=False)
    with pytest.raises(ac.InputError, match="neither squeezes"):
        ac.load(seeing.network("dinov2"), tokenizer=processor)


def test_labels():
    model = seeing.model("vit")
    assert model.labels == ("cat, house cat", "dog", "crane (2)", "crane (3)")
    assert [model.choice(name) for name in ("House Cat", "dog", "crane (3)")] == [0, 1, 3]
    for name, offered in [("crane", r"crane \(2\).*crane \(3\)"), ("dogg", "as: .?dog")]:
        with pytest.raises(ac.InputError, match=offered):
            model.choice(name)
    parts = {"tokenizer": seeing.processor("vit"), "labels": {3: "machine"}}
    assert ac.load(seeing.network("vit"), **parts).labels[2:] == ("crane (2)", "machine")
    with pytest.raises(ac.InputError, match="no classifier"):
        ac.load(seeing.network("vit-bare"), **parts)


def test_an_untrained_head_gives_maps_but_no_class(tmp_path):
    config = seeing.saved(tmp_path, "vit-bare") / "config.json"
    config.write_text(config.read_text().replace("ViTModel", "ViTForImageClassification"))
    model = ac.load(tmp_path)
    assert model.untrained_head and model.run(PICTURE).prediction.label is None
    with pytest.raises(ac.InputError, match="no class to explain"):
        ac.importance(model, PICTURE)


@pytest.mark.parametrize(
    ("architecture", "said"),
    [
        ("SwinForImageClassification", "one grid"),
        ("ViTMAEForPreTraining", "one grid"),
        ("ResNetForImageClassification", "one grid"),
        ("CLIPModel", "one grid"),
        ("CLIPVisionModel", "one grid"),
        ("SiglipModel", "one grid"),
        ("WhisperForConditionalGeneration", "sound"),
        ("Wav2Vec2ForCTC", "sound"),
    ],
)
def test_other_input_is_pointed_to_record_by_its_config_alone(architecture, said, tmp_path):
    getattr(hf, architecture).config_class(architectures=[architecture]).save_pretrained(tmp_path)
    with pytest.raises(ac.InputError, match=rf"{said}.*ac\.record"):
        ac.load(tmp_path)


def test_other_input_in_memory():
    network = hf.ResNetModel(hf.ResNetConfig(embedding_size=4, hidden_sizes=[4], depths=[1]))
    with pytest.raises(ac.InputError, match=r"ac\.record"):
        ac.load(network)
