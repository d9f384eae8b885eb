import signal
from dataclasses import replace

import pytest
import torch
from torch import nn

import attn_core as ac
from attn_core.models.bundled.classifier import Classifier
from attn_core.models.bundled.folder import save_model
from attn_core.models.bundled.translator import Translator
from attn_core.models.networks.bilstm_classifier import BiLstmClassifier, BiLstmSizes
from attn_core.models.networks.layers import TransformerSizes
from attn_core.models.networks.sinusoidal_translator import SinusoidalTranslator
from attn_core.recipes.classifiers.stages import average_with_last, classification
from attn_core.recipes.corpora import Pair
from attn_core.recipes.translators.luong import joint_vocabulary, translation
from attn_core.training import loop
from attn_core.training.labelled import Labelled
from attn_core.training.loop import Objective, Schedule, fit
from attn_core.training.muon import orthogonal

PAIRS = [Pair("好吃。", "It is good."), Pair("太慢了，再见！", "Too slow, bye!")]
SCHEDULE = Schedule(epochs=3, rate=0.1, batch_size=2)


def toy(stop_after=None, scores=(1, 2, 3)):
    torch.manual_seed(1)
    network, steps, scores = (
        nn.Sequential(nn.Linear(1, 4), nn.Dropout(), nn.Linear(4, 1)),
        [],
        iter(scores),
    )

    def loss(batch):
        if len(steps) == stop_after:
            raise KeyboardInterrupt
        steps.append(batch)
        x = torch.tensor(batch, dtype=torch.float32)[:, None]
        return (network(x) - x).square().mean()

    return Objective(network, lambda *_: range(8), lambda x: 0, loss, lambda: next(scores))


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    unbroken, resumed, path = toy(), toy(scores=(2, 3)), tmp_path / "checkpoint.pt"
    fit(unbroken, SCHEDULE)
    with pytest.raises(KeyboardInterrupt):
        fit(toy(stop_after=6), SCHEDULE, path)
    assert fit(resumed, SCHEDULE, path) == [1, 2, 3]
    torch.testing.assert_close(resumed.network.state_dict(), unbroken.network.state_dict())
    with pytest.raises(ac.InputError, match="another schedule"):
        fit(toy(), Schedule(3, 0.2, 2), path)
    assert fit(toy(scores=[4]), replace(SCHEDULE, epochs=4), path) == [1, 2, 3, 4]


def test_a_second_interrupt_stops_at_once_and_half_a_step_is_not_saved(tmp_path):
    base, path, reached = toy(), tmp_path / "checkpoint.pt", []

    def loss(batch):
        reached.append("a step")
        for _ in range(2 * (len(reached) == 2)):
            signal.raise_signal(signal.SIGINT)
            reached.append("an interrupt")
        return base.loss(batch)

    with pytest.raises(KeyboardInterrupt):
        fit(replace(base, loss=loss), SCHEDULE, path)
    assert reached == ["a step", "a step", "an interrupt"] and not path.exists()


def test_a_checkpoint_that_cannot_be_read_or_written_is_explained(tmp_path):
    (path := tmp_path / "checkpoint.pt").write_bytes(b"PK")
    with pytest.raises(ac.InputError, match=r"cannot be read\. Delete it"):
        fit(toy(), SCHEDULE, path)
    with pytest.raises(ac.InputError, match="Cannot write"):
        fit(toy(), SCHEDULE, path / "checkpoint.pt")


def test_the_best_epoch_on_dev_is_kept():
    base, seen = toy(), []

    def score():
        seen.append(base.network[0].weight.clone())
        return [1, 5, 2][len(seen) - 1]

    fit(Objective(base.network, base.examples, base.length, base.loss, score), SCHEDULE)
    assert base.network[0].weight.equal(seen[1])
    assert not seen[1].equal(seen[2])


def test_a_step_gathers_batches_of_like_length_up_to_a_size():
    base, steps, batches = toy(), [], []

    def loss(batch):
        batches.append(batch)
        return base.loss(batch)

    sized = replace(base, loss=loss, length=lambda x: x, size=lambda x: x)
    fit(
        sized, Schedule(1, 0.1, 6, batches_per_step=2), stepped=lambda _: steps.append(len(batches))
    )
    assert sorted(batches) == [[0, 1, 2, 3], [4, 5], [6], [7]]
    assert steps == [2, 4]


@pytest.mark.parametrize("shape", [(16, 48), (48, 16)])
def test_muon_evens_out_the_singular_values(shape):
    torch.manual_seed(0)
    u, _, vh = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    update = orthogonal(u * torch.logspace(-1, 0, 16) @ vh).float()
    torch.testing.assert_close(u.T @ update @ vh.T, torch.eye(16), atol=0.6, rtol=0)


def test_muon_learns():
    torch.manual_seed(0)
    network, x = nn.Linear(8, 8), torch.randn(64, 8)

    def loss(rows):
        return (network(x[rows]) - x[rows]).square().mean()

    fit(
        Objective(network, lambda *_: range(64), abs, loss, float), Schedule(20, 0.1, 16, muon=True)
    )
    assert loss(range(64)) < 0.01


def test_a_tiny_classifier_learns_and_reopens(tmp_path):
    tokenizer = joint_vocabulary(PAIRS, 130)
    network = BiLstmClassifier(BiLstmSizes(len(tokenizer), 16, 8, 8, dropout=0), 2)
    model = Classifier(name="tiny", network=network, tokenizer=tokenizer, labels=("bad", "good"))
    rows = [
        Labelled(text, label) for label, pair in zip((1, 0), PAIRS, strict=True) for text in pair
    ]
    fit(classification(model, rows * 20, [rows]), Schedule(2, 0.05, 8))
    save_model(model, tmp_path)
    assert [ac.load(tmp_path).run(row.text).prediction.label for row in rows] == [
        "good",
        "good",
        "bad",
        "bad",
    ]


def test_a_tiny_translator_learns_both_directions():
    tokenizer = joint_vocabulary(PAIRS, 130)
    network = SinusoidalTranslator(TransformerSizes(len(tokenizer), 32, 1, 32, 2, 32, dropout=0))
    model = Translator(name="tiny", network=network, tokenizer=tokenizer)
    fit(translation(model, PAIRS * 40, lambda: 0), Schedule(4, 0.01, 4))
    for zh, en in PAIRS:
        assert (model.run(zh).prediction.text, model.run(en).prediction.text) == (en, zh)


def test_the_best_epoch_can_be_averaged_with_the_last(tmp_path):
    best, last = toy(scores=(3, 2, 1)), toy()
    fit(last, SCHEDULE)
    fit(best, SCHEDULE, tmp_path / "a.pt")
    pairs = zip(best.network.parameters(), last.network.parameters(), strict=True)
    means = [(one + other) / 2 for one, other in pairs]
    average_with_last(best.network, tmp_path / "a.pt")
    torch.testing.assert_close(list(best.network.parameters()), means)
