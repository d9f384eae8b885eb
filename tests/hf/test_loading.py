import json
import subprocess
import sys
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
import torch
from huggingface_hub import errors
from transformers import BertForSequenceClassification
from transformers.models.bert import modeling_bert

import attn_core as ac
import tiny
from attn_core.models.hf import files, hub


def load(family, labels=None, **changes):
    return ac.load(tiny.network(family, **changes), tokenizer=tiny.tokenizer(), labels=labels)


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_bundled_models_do_not_import_transformers():
    program = (
        "import sys, attn_core as ac; ac.load('bilstm-classifier').run('好')\n"
        "sys.exit('transformers' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


@pytest.mark.parametrize(
    ("family", "task"),
    [
        ("bert", "classification"),
        ("bert-mlm", "fill-mask"),
        ("bert-tagger", "tagging"),
        ("albert", "encoding"),
        ("gpt2", "language-model"),
        ("t5", "text-to-text"),
    ],
)
def test_a_folder_opens_as_its_own_kind(tmp_path, family, task):
    model = ac.load(tiny.saved(tmp_path, family))
    assert (model.task, model.untrained_head, model.read_only) == (task, False, False)
    prediction = model.run("good <mask>").prediction
    assert (prediction.label is None and prediction.text is None) == (task == "encoding")


def test_a_model_in_memory_is_left_as_it_was():
    stock = tiny.network("bert").half().train()
    stock.set_attn_implementation("sdpa")
    before = stock.config.to_dict()
    model = ac.load(stock, tokenizer=tiny.tokenizer())
    assert model.run("good").prediction == model.run("good").prediction  # no dropout
    assert (stock.training, stock.dtype, stock.config._attn_implementation) == (
        True,
        torch.half,
        "sdpa",
    )
    assert stock.config.to_dict() == before
    assert all(parameter.requires_grad for parameter in stock.parameters())


def test_a_checkpoint_without_its_tokenizer(tmp_path):
    tiny.network("bert").save_pretrained(tmp_path / "checkpoint")
    with pytest.raises(ac.InputError, match="tokenizer="):
        ac.load(tmp_path / "checkpoint")
    model = ac.load(tmp_path / "checkpoint", tokenizer=tiny.saved(tmp_path / "base", "bert"))
    assert model.run("good")["encoder"].keys == ["<s>", "good", "</s>"]


@pytest.mark.parametrize(
    "labels", [["bad", "good"], {0: "bad", 1: "good"}, {"LABEL_1": "good", "LABEL_0": "bad"}]
)
def test_labels_can_be_named(labels):
    assert list(load("bert", labels).run("good").prediction.probabilities) == ["bad", "good"]


@pytest.mark.parametrize("labels", [["one"], ["same", "same"], {7: "x"}, "ab"])
def test_wrong_labels_are_refused(labels):
    with pytest.raises(ac.InputError, match="2 different names"):
        load("bert", labels)


def test_multi_label_and_single_score_heads():
    trace = load("bert", num_labels=3, problem_type="multi_label_classification").run(
        "good", detail=True
    )
    expected = 1 / (1 + np.exp(-trace.detail["output", 0, "logits"]))
    assert list(trace.prediction.probabilities.values()) == pytest.approx(expected)
    assert trace.prediction.label == f"LABEL_{expected.argmax()}"

    stock = tiny.network("bert", num_labels=1)
    trace = ac.load(stock, tokenizer=tiny.tokenizer()).run("the cat", pair="good food")
    expected = stock(**tiny.tokenizer()("the cat", "good food", return_tensors="pt")).logits.item()
    assert trace.prediction.score == pytest.approx(expected, abs=1e-5)
    assert trace.prediction.probabilities == {}
    assert trace["encoder"].keys == ["<s>", "the", "cat", "</s>", "good", "food", "</s>"]


def test_an_untrained_head_gives_no_prediction(tmp_path):
    body = tiny.network("bert-mlm")
    body.bert.encoder.layer[0].output.dense.bias.data.normal_()  # as training leaves it
    body.save_pretrained(tmp_path)
    tiny.tokenizer().save_pretrained(tmp_path)
    in_memory = BertForSequenceClassification.from_pretrained(tmp_path)
    edit_config(tmp_path, architectures=["BertForSequenceClassification"])
    for model in (ac.load(in_memory), ac.load(tmp_path)):
        assert model.untrained_head
        assert model.run("good").prediction.probabilities == {}


def test_a_model_that_disagrees_opens_read_only(monkeypatch):
    eager = modeling_bert.eager_attention_forward
    monkeypatch.setattr(
        modeling_bert,
        "eager_attention_forward",
        lambda module, q, *rest, **options: eager(module, 2 * q, *rest, **options),
    )
    model = load("bert")
    assert model.read_only
    with pytest.raises(ac.InputError, match=r"read-only.*its output differs"):
        model.run("good", mask="causal")


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"model_type": "mine", "auto_map": {"AutoConfig": "code.Config"}}, "never run"),
        ({"num_hidden_layers": 3}, "files lack 16 of its weights"),
        ({"hidden_size": "wide"}, "cannot be opened"),
    ],
)
def test_a_wrong_config_is_refused_by_name(tmp_path, changes, says):
    edit_config(tiny.saved(tmp_path, "bert"), **changes)
    (tmp_path / "code.py").write_text("raise SystemExit('remote code ran')")
    with pytest.raises(ac.InputError, match=says) as caught:
        ac.load(tmp_path)
    assert tmp_path.name in str(caught.value)


def test_a_known_architecture_opens_without_the_code_that_it_carries(tmp_path):
    auto_map = {"AutoConfig": "code.Config", "AutoModel": "code.Model"}
    edit_config(tiny.saved(tmp_path, "bert"), auto_map=auto_map)
    (tmp_path / "code.py").write_text("raise SystemExit('remote code ran')")
    assert ac.load(tmp_path).task == "classification"


def test_a_lora_adapter_is_refused_with_the_cure(tmp_path):
    (tmp_path / "adapter_config.json").write_text("{}")
    with pytest.raises(ac.InputError, match="merge_and_unload"):
        ac.load(tmp_path)


def test_a_model_too_big_for_the_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(files.psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    with pytest.raises(ac.InputError, match="Choose a smaller model"):
        ac.load(tiny.saved(tmp_path, "bert"))


@pytest.mark.parametrize(
    ("error", "says"),
    [
        (errors.GatedRepoError, "is gated"),
        (errors.RepositoryNotFoundError, "There is no model"),
        (errors.LocalEntryNotFoundError, "the network"),
    ],
)
def test_the_hubs_refusals_are_explained(monkeypatch, error, says):
    def refuse(*_, **__):
        raise error.__new__(error)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", refuse)
    assert not hub.is_here("nobody/nothing")
    with pytest.raises(ac.InputError, match=says):
        ac.load("nobody/nothing")
