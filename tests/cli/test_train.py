import json
from itertools import product
from pathlib import Path

import pytest
import torch

import attn_core as ac
from attn_core.training import custom, loop
from attn_core.training.vocabulary import extended
from forms import delimited
from support import model

WORDS = {"动物": ("cat", "犇"), "food": ("rice", "bread"), "=place": ("Paris", "London")}
FRAMES = ("I saw {}", "{} is here", "a word on {}", "{} again", "why {}", "more {} today")
ROWS = [
    (frame.format(w), name) for name, words in WORDS.items() for frame, w in product(FRAMES, words)
]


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


def test_a_model_is_neither_overwritten_unasked_nor_left_half_made(command, monkeypatch):
    quick = "--network bilstm --scratch --epochs 1"
    train(command, flags=quick)
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    assert "--overwrite" in train(command, flags=quick, code=2)[1]

    def interrupt(*_):
        raise KeyboardInterrupt

    for place in ("training.loop._step", "models.bundled.folder.save_config"):
        with monkeypatch.context() as patch:
            patch.setattr(f"attn_core.{place}", interrupt)
            train(command, flags=f"{quick} --overwrite --seed 1", code=130)
        assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before
    train(command, ROWS[:24], f"{quick} --overwrite")
    assert len(ac.load("mine").labels) == 2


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
