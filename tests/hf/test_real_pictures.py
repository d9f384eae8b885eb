"""Published models of pictures, against stock transformers. `make test-real` runs these."""

import numpy as np
import pytest
import torch
import transformers as hf
from PIL import Image

import attn_core as ac
from attn_core.assets import photo_path
from attn_core.text.chat import chat_of

pytestmark = pytest.mark.real

VIT, DINO = "google/vit-base-patch16-224", "facebook/dinov2-with-registers-small"
SMOL = "HuggingFaceTB/SmolVLM-256M-Instruct"
FLOWER = photo_path("flower")


@torch.no_grad()
def assert_as_stock(name, kind):
    model = ac.load(name)
    trace = model.run(FLOWER, detail=["logits"])
    processor = hf.AutoImageProcessor.from_pretrained(name, backend="pil")
    network = kind.from_pretrained(name, attn_implementation="eager")
    output = network(**processor(Image.open(FLOWER), return_tensors="pt"), output_attentions=True)
    assert not model.read_only
    np.testing.assert_allclose(trace["encoder"].weights, torch.cat(output.attentions), atol=1e-4)
    np.testing.assert_allclose(trace.detail["output", 0, "logits"], output[0][0], atol=1e-3)
    return model, trace


def test_vit_loses_the_flower_that_is_hidden():
    model, trace = assert_as_stock(VIT, hf.AutoModelForImageClassification)
    hidden = model.run(FLOWER, mask="hide(box(0.2, 0.1, 0.8, 0.95))").prediction
    label = trace.prediction.label
    assert hidden.probabilities[label] < trace.prediction.probabilities[label] / 10


def test_dinov2_has_registers_and_sees_the_middle():
    tokens = assert_as_stock(DINO, hf.AutoModel)[1].source.tokens
    assert (len(tokens), tokens[4].label) == (261, "[register 3]")
    assert tokens[5].box[:2] == pytest.approx((79 / 383, 16 / 256))


def test_smolvlm_answers_as_the_stock_model():
    chat = chat_of("What is this?", picture=Image.open(FLOWER))
    trace = ac.load(SMOL).run(chat, max_new_tokens=2)
    processor = hf.AutoProcessor.from_pretrained(SMOL, backend="pil")
    prompt = processor.apply_chat_template(chat, add_generation_prompt=True)
    inputs = processor(Image.open(FLOWER), prompt, do_image_splitting=False, return_tensors="pt")
    network = hf.AutoModelForImageTextToText.from_pretrained(SMOL, dtype=torch.float32)
    options = {"do_sample": False, "output_logits": True, "return_dict_in_generate": True}
    written = network.generate(**inputs, max_new_tokens=2, **options)
    assert list(trace.prediction.ids) == written.sequences[0, len(trace.source) :].tolist()
    ours = [step.probability for step in trace.prediction.steps[len(trace.source) - 1 : -1]]
    theirs = [each.softmax(-1).max().item() for each in written.logits]
    assert ours == pytest.approx(theirs, abs=1e-3)
