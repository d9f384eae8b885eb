import json

import numpy as np
import pandas as pd
import pytest

import attn_core as ac
import tiny
from support import model

TEXT = "the food was not good"


def table(command, *arguments):
    return pd.DataFrame(json.loads(command(*arguments, "--json")[0]))


@pytest.mark.parametrize(
    ("flags", "function", "keywords"),
    [
        (
            "effects --method mean --against bad --at -1 --metric positive --metric negative",
            "head_effects",
            {"method": "mean", "against": "bad", "at": -1, "metric": ("positive", "negative")},
        ),
        (
            "knockout --queries good --keys 1..4 --window 5 --mask causal --heads 1,2",
            "knockout",
            {"queries": 5, "keys": range(1, 5), "window": 5, "mask": "causal", "heads": [1, 2]},
        ),
        ("links --metric negative", "link_effects", {"metric": "negative"}),
    ],
)
def test_a_command_gives_its_functions_table(command, tmp_path, flags, function, keywords):
    name, *rest = flags.split()
    expected = getattr(ac, function)(model("transformer-classifier"), TEXT, **keywords)
    printed, remarked = command(name, TEXT, *rest, "--out", "a.csv", "--out", "a.html")
    assert remarked.startswith(f"This takes {len(expected)} runs")
    assert f"{expected['effect'].abs().max():.4f}" in printed
    for found in (pd.read_csv(tmp_path / "a.csv"), table(command, name, TEXT, *rest)):
        np.testing.assert_allclose(found["effect"], expected["effect"], atol=1e-6)
    assert "plotly" in (tmp_path / "a.html").read_text()


def test_knockout_cuts_the_whole_word_and_says_which_token_that_is(command):
    text = "Nothing special, another meal that was not good."
    printed, remarked = command("knockout", text, "--keys", "not", "--window", "6", "--json")
    assert json.loads(printed)[0]["effect"] == pytest.approx(-0.74, abs=0.01)
    assert "--keys took 'not' (8)." in remarked


def test_heads_and_perplexity_read_a_file_without_labels(command, tmp_path):
    texts, folder = [TEXT, "a very bad day"], tiny.saved(tmp_path / "model", "gpt2")
    (tmp_path / "a.txt").write_text("\n".join(texts))
    found = table(command, "heads", "a.txt", "--model", folder)
    np.testing.assert_allclose(found, ac.head_statistics(ac.load(folder), texts), atol=1e-6)
    mask = "own & window(1)"
    scores = json.loads(
        command("evaluate", "a.txt", "--model", folder, "--mask", mask, "--json")[0]
    )
    assert scores["perplexity"] == pytest.approx(ac.perplexity(ac.load(folder), texts, mask=mask))
    assert f"texts, by {folder}." in command("evaluate", "a.txt", "--model", folder)[0]
    assert "Found no labels" in command("evaluate", "a.txt", code=2)[1]


def test_align(command):
    found = table(command, "align", "我喜欢书。", "--target", "I like books.", "--top", "2")
    expected = ac.alignment(model("transformer-translator"), "我喜欢书。", "I like books.", top=2)
    assert found["source"].tolist() == expected["source"].tolist()


def test_a_mask_from_a_file(command, tmp_path):
    np.save(tmp_path / "m.npy", np.tri(7, dtype=bool))
    ours, theirs = (
        json.loads(command("explain", TEXT, "--json", *flags)[0])
        for flags in (
            ["--mask-file", "m.npy", "--mask", "hide(-1)"],
            ["--mask", "causal & hide(6)"],
        )
    )
    assert ours == theirs
    assert "(7, 7), and the map (3, 3)" in command("explain", "a", "--mask-file=m.npy", code=2)[1]
    (tmp_path / "m.npy").write_text("1,0")
    assert "numpy.save" in command("explain", TEXT, "--mask-file", "m.npy", code=2)[1]
