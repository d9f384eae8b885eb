"""How far the heads of two models are apart."""

import numpy as np
import pytest
import torch

import attn_core as ac
import tiny
from support import model

TEXTS = ["The cat sat on the mat", "good food"]


def tuned(family="bert"):
    """With other queries in head 2 of the last layer, and nothing else changed."""
    network = tiny.network(family)
    with torch.no_grad():
        network.bert.encoder.layer[1].attention.self.query.weight[8:12] *= -3
    return ac.load(network, tokenizer=tiny.tokenizer())


def test_the_changed_head_leads_by_the_mean_total_variation_of_its_rows():
    before, after = tiny.model("bert"), tuned()
    frame = ac.head_changes(before, after, TEXTS)
    assert list(frame) == ["layer", "head", "change"] and len(frame) == 8
    maps = [[each.run(text)["encoder"].weights[1, 2] for each in (before, after)] for text in TEXTS]
    expected = np.mean([np.abs(a - b).sum(axis=1).mean() / 2 for a, b in maps])
    assert frame.iloc[0].tolist() == pytest.approx([1, 2, expected]) and expected > 0.1
    assert not frame["change"][1:].any()


def test_two_writers_read_the_same_output():
    other = ac.load(tiny.network("t5", initializer_factor=3.0), tokenizer=tiny.tokenizer())
    assert ac.head_changes(tiny.model("t5"), other, TEXTS, map="cross")["change"].min() > 0


@pytest.mark.parametrize(
    ("other", "said"),
    [
        (lambda: model("transformer-classifier"), "has 2 × 4 layers and heads.*has 6 × 12"),
        (lambda: model("bilstm-classifier"), "has no encoder map"),
        (
            lambda: ac.load(tiny.network("bert"), tokenizer=tiny.tokenizer("bytes")),
            "different tokens",
        ),
    ],
)
def test_models_that_do_not_line_up_are_sent_to_their_predictions(other, said):
    started = []
    with pytest.raises(ac.InputError, match=f"{said}.*Compare their predictions"):
        ac.head_changes(tiny.model("bert"), other(), TEXTS, progress=lambda *n: started.append(n))
    assert started == []
