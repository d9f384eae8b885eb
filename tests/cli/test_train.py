import json
import random
import shutil
import signal
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
import torch

import attn_core as ac
from attn_core.training import custom, loop, stretches
from attn_core.training.baselines import BagOfWords
from attn_core.training.vocabulary import extended
from forms import delimited
from support import model

WORDS = {"动物": ("cat", "犇"), "food": ("rice", "bread"), "=place": ("Paris", "London")}
FRAMES = ("I saw {}", "{} is here", "a word on {}", "{} again", "why {}", "more {} today")
ROWS = [
    (frame.format(w), name) for name, words in WORDS.items() for frame, w in product(FRAMES, words)
]
SMALL = "--network bilstm --scratch"
QUICK = f"{SMALL} --epochs 1"


def train(command, rows=ROWS, flags="", **expected):
    Path("a.csv").write_bytes(delimited([("text", "label"), *rows]))
    return command("train", "a.csv", "--out", "mine", *flags.split(), **expected)


@pytest.mark.parametrize("network", ["bilstm", "transformer"])
def test_a_model_learns_the_files_classes_and_opens(command, network):
    out, remarks = train(command, [*ROWS, ("no label", "")], f"--network {network}")
    assert "Dev accuracy: 100.0 %" in out and "baseline" in out
    assert all(part in remarks for part in ("Epoch 1 of", "Stopped early", "left out: 1."))
    mine = ac.load("mine")
    assert mine.run("so much 犇").prediction.label == "动物"
    assert [token.kind for token in mine.read("犇").axis.tokens if token.typed] == ["text"]
    scores = json.loads(command("evaluate", "a.csv", "--model", "mine", "--json")[0])
    assert scores["accuracy"] > 0.9 and set(scores["classes"]) == set(WORDS)


def stored(folder="mine"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def names(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


@pytest.fixture
def steps(monkeypatch):
    """Counts the steps. `steps.during[n]` is called within the step of that number."""
    step, seen = loop._step, SimpleNamespace(count=0, during={})

    def counted(*arguments):
        seen.count += 1
        seen.during.pop(seen.count, lambda: None)()
        return step(*arguments)

    monkeypatch.setattr(loop, "_step", counted)
    return seen


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


def test_a_model_is_neither_overwritten_unasked_nor_left_half_made(command, monkeypatch):
    train(command, flags=QUICK)
    before = stored()
    assert "--overwrite" in train(command, flags=QUICK, code=2)[1]

    for target in (
        "training.loop._step",
        "models.bundled.folder.save_config",
        "cli.train._figures",
    ):
        assert names() == ["a.csv", "mine"]
        with monkeypatch.context() as patch:
            patch.setattr(f"attn_core.{target}", Mock(side_effect=KeyboardInterrupt))
            train(command, flags=f"{QUICK} --overwrite --seed 1", code=130)
        assert stored() == before
    train(command, ROWS[:24], f"{QUICK} --overwrite")
    assert len(ac.load("mine").labels) == 2
    assert names() == ["a.csv", "mine"]


@pytest.mark.parametrize("flag", ["", "--overwrite"])
@pytest.mark.parametrize("name", ["README.md", "config.json"])
def test_a_users_file_with_the_name_of_a_models_is_no_model(command, name, flag):
    Path("mine").mkdir()
    Path("mine", name).write_text("{}")
    remarks = train(command, flags=f"{QUICK} {flag}", code=2)[1]
    assert f"holds '{name}', which is no part of a model" in remarks and stored() == {name: b"{}"}


def test_an_interrupted_training_resumes_and_ends_as_an_unbroken_one(command, steps, monkeypatch):
    monkeypatch.setattr(stretches, "LEAD", -99.0)  # the stretches end after the first epoch
    monkeypatch.setattr(BagOfWords, "accuracy", lambda *_: 100.0)
    flags = "--network bilstm --epochs 2 --overwrite"
    train(command, flags=flags)
    unbroken, total, steps.count = stored(), steps.count, 0
    steps.during = {2: ctrl_c, total - 2: lambda: signal.raise_signal(signal.SIGTERM)}
    remarks = train(command, flags=flags, code=130)[1]
    assert "kept in mine.unfinished: run the same command" in remarks and "Resum" not in remarks
    assert "Resuming from mine.unfinished, with 0 of 2" in train(command, flags=flags, code=143)[1]
    assert "Resuming from mine.unfinished, with 1 of 2" in train(command, flags=flags)[1]
    assert steps.count == total and stored() == unbroken
    assert names() == ["a.csv", "mine"]


def test_other_data_or_settings_neither_resume_a_training_nor_end_it(command, steps):
    def interrupted(rows=ROWS, flags="--epochs 1"):
        steps.during = {steps.count + 1: ctrl_c}
        return train(command, rows, f"{SMALL} {flags}", code=130)[1]

    interrupted()
    reworded = [(text.replace("I saw", "I see"), label) for text, label in ROWS]
    for other in ({"rows": reworded}, {"flags": "--epochs 1 --seed 1"}, {"flags": "--epochs 2"}):
        remarks = interrupted(**other)
        assert "had other data or settings" in remarks and "Resuming" not in remarks
    assert "Resuming" in interrupted()


def test_a_model_that_cannot_be_saved_is_refused_before_the_training(command, steps, size_limit):
    shutil.copytree(Path(__file__).parents[1] / "samples/model-v1/bilstm-classifier", "mine")
    before = stored()
    with size_limit(100 * 1024):
        remarks = train(command, flags=f"{QUICK} --overwrite", code=2)[1]
    assert remarks.splitlines()[-1].startswith("error: Cannot write mine: File too large. Raise")
    assert steps.count == 0 and stored() == before and names() == ["a.csv", "mine"]


def test_a_model_is_saved_where_there_is_no_space_for_a_checkpoint(command, size_limit):
    with size_limit(10 * 2**20):
        remarks = train(command, flags=f"{SMALL} --epochs 2")[1]
    assert remarks.count("File too large") == 1 and "an interruption may now lose" in remarks
    assert len(ac.load("mine").labels) == 3 and names() == ["a.csv", "mine"]


def test_a_training_outlives_a_disk_that_fills_at_its_end(command, steps, size_limit, monkeypatch):
    with ExitStack() as limits, monkeypatch.context() as patch:
        patch.setattr(
            custom, "best_calibration", lambda _: limits.enter_context(size_limit(1024)) or 1.0
        )
        last = train(command, flags=QUICK, code=2)[1].splitlines()[-1]
    assert "Cannot write mine: File too large" in last and "kept in mine.unfinished" in last
    assert names() == ["a.csv", "mine.unfinished"] and len(names("mine.unfinished")) == 1
    steps.count = 0
    assert "Resuming" in train(command, flags=QUICK)[1]
    assert steps.count == 0 and len(ac.load("mine").labels) == 3


@pytest.mark.parametrize(
    ("rows", "says"),
    [
        (ROWS[:12] * 3, "at least two classes, and the file has only '动物'"),
        (ROWS[::3] * 5, "at least 20 different labelled texts, and the file has 12"),
        ([(text, index) for index, (text, _) in enumerate(ROWS)], "too many to be classes"),
    ],
    ids=["one class", "few rows", "ids"],
)
def test_a_file_that_cannot_teach_is_explained(command, rows, says):
    assert says in train(command, rows, code=2)[1]
    assert not Path("mine").exists()


def test_dev_has_every_class_and_no_copy_of_a_training_text():
    texts, labels = zip(*ROWS, *((text.upper() + "!", name) for text, name in ROWS), strict=True)
    splits = custom.split(texts, labels)
    assert len(splits.train) + len(splits.dev) == len(texts)
    assert {row.label for row in splits.dev} == {0, 1, 2}
    dev, rest = (
        {row.text.upper().strip("!") for row in rows} for rows in (splits.dev, splits.train)
    )
    assert dev.isdisjoint(rest)


def test_the_vocabulary_grows_and_old_pieces_keep_their_meaning():
    bundled = model("transformer-classifier")
    old, embedding = bundled.tokenizer, bundled.network.embedding.weight
    new, grown = extended(old, embedding, ["xylophonist"] * 5 + ["犇 quixotically"], 128)
    assert len(new) == len(grown) == len(old) + 2
    assert grown[: len(old)].equal(embedding)
    assert new.encode("good 好吃 quixotically", 128) == old.encode("good 好吃 quixotically", 128)
    (word,), pieces = (each.encode("xylophonist", 128).ids for each in (new, old))
    torch.testing.assert_close(grown[word], embedding[list(pieces)].mean(dim=0))


@pytest.mark.parametrize(
    ("scores", "stalled"), [([1, 2], False), ([2, 1, 3], False), ([2, 2, 1], True)]
)
def test_training_stops_when_dev_has_not_improved_for_a_while(scores, stalled):
    assert loop._stalled(scores, patience=2) == stalled


@pytest.mark.parametrize("rule", ["--hard", "--even", "--mask hide(0)"])
def test_a_model_trained_under_a_rule_keeps_it_as_its_own(command, rule):
    train(command, flags=f"{QUICK} {rule}")
    mine = ac.load("mine")
    weights = mine.run("I saw rice today")["pooling"].weights[0, 0, 0]
    holds = {"--hard": weights.max() == 1, "--even": np.ptp(weights) == 0}
    assert holds.get(rule, weights[0] == 0)
    assert f"Its own rule: {rule[2:6]}" in Path("mine/README.md").read_text("utf-8")
    if "mask" in rule:
        assert mine.run("I saw rice", mask="own & hide(1)")["pooling"].weights[..., 0] == 0
        assert mine.run("I saw rice", mask="full")["pooling"].weights[..., 0] > 0


def test_the_rule_acts_in_training_and_hard_attention_learns_where_to_look():
    splits = custom.split(*zip(*ROWS, strict=True))

    def gradient(**under):
        made = custom.starting_model(splits, custom.Recipe("bilstm", scratch=True, under=under))
        objective = stretches.with_stretches(
            made, splits.train, splits.dev, BagOfWords(splits.train)
        )
        objective.loss(objective.examples(0, random.Random(0))[:8]).backward()
        return made.network.w.grad

    soft, hard, even = gradient(), gradient(hard=True), gradient(even=True)
    assert hard.any() and not torch.allclose(soft, hard) and (even is None or not even.any())


def test_seeds_are_trained_once_each_and_compared_as_one_model(command):
    train(command, flags=f"{QUICK} --hard --seeds 2")
    out, remarks = train(command, flags=f"{QUICK} --hard --seeds 3")
    assert out.count("trained already") == 2 and remarks.count("Epoch 1 of") == 1
    (row,) = json.loads(command("compare", "a.csv", "--model", "mine", "--json")[0])["rows"]
    each = [
        json.loads(command("evaluate", "a.csv", "--model", f"mine/seed-{n}", "--json")[0])[
            "accuracy"
        ]
        for n in range(3)
    ]
    assert (row["seeds"], row["accuracy"], row["spread"]) == pytest.approx(
        (3, np.mean(each), np.std(each, ddof=1))
    )
    assert "Open one, such as mine/seed-0" in command("explain", "a", "--model", "mine", code=2)[1]
    assert "--overwrite" in train(command, flags=f"{QUICK} --seeds 3", code=2)[1]
    said = train(command, flags=f"{QUICK} --seeds 2 --overwrite", code=2)[1]
    assert "seed-2 is of another training" in said
    card = Path("mine/seed-2/README.md")
    card.write_text(card.read_text().replace("data and settings: ", "data and settings: 0"))
    assert "not one training" in command("compare", "a.csv", "--model", "mine", code=2)[1]


@pytest.mark.parametrize(
    ("mask", "said"), [('hide("cat")', "names words"), ("causal", "one vector")]
)
def test_a_rule_that_cannot_be_trained_under_is_refused(command, mask, said):
    assert said in train(command, flags=f"{QUICK} --mask {mask}", code=2)[1]
    assert not Path("mine").exists()
