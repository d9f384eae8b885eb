import inspect
import io
import json
from pathlib import Path

import numpy as np
import pytest

import attn_core as ac
from attn_core.cli import terminal
from attn_core.cli.arguments import parser
from attn_core.models.base import Model
from support import CHINESE, ENGLISH, model


def test_it_prints_the_prediction_and_the_words(command, monkeypatch):
    out, _ = command("explain", ENGLISH, "--mask", "causal")
    assert out.startswith(
        str(model("transformer-classifier").run(ENGLISH, mask="causal").prediction)
    )
    assert "waited" in out and "\x1b" not in out
    monkeypatch.setattr(terminal, "has_colour", lambda: True)
    out, _ = command("explain", "good \x1b[2J food")
    assert "mgood\x1b[0m" in out and "\x1b[2J" not in out


def test_every_option_of_run_has_a_flag():
    flags = vars(parser().parse_args(["explain", "a"]))
    assert set(inspect.signature(Model.run).parameters) - {"self", "keep"} <= set(flags)
    assert "cache_keeps" in flags  # batch has --keep, for columns


@pytest.mark.parametrize(
    ("name", "flags", "options"),
    [
        (
            "transformer-classifier",
            "--mask window(1) --mask pooling=hide(1) --layers 0,2 --mute 0.1,encoder:5.2",
            {
                "mask": {"encoder": "window(1)", "pooling": "hide(1)"},
                "layers": [0, 2],
                "mute": [("encoder", 0, 1), ("encoder", 5, 2)],
            },
        ),
        (
            "bilstm-classifier",
            "--hard --seed 3 --temperature 2 --pad-to 20 --padding none",
            {"hard": True, "seed": 3, "temperature": 2, "pad_to": 20, "padding": []},
        ),
        (
            "luong-translator",
            "--mode local-p --target OK --direction zh-en --hard-maps cross",
            {"mode": "local-p", "target": "OK", "direction": "zh-en", "hard": ["cross"]},
        ),
    ],
)
def test_flags_give_what_run_gives(command, name, flags, options):
    shown = ["--json", "--layer", "0", "--head", "0", "--out", "a.trace"]
    found = json.loads(command("explain", CHINESE, "--model", name, *flags.split(), *shown)[0])
    trace = model(name).run(CHINESE, **options)
    assert ac.load_trace("a.trace").intervention == trace.intervention
    assert found["prediction"]["probabilities"] == trace.prediction.probabilities
    np.testing.assert_array_equal(
        found["map"]["weights"], trace[found["map"]["name"]].weights[0, 0]
    )
    assert "".join(word["word"] for word in found["words"]) == CHINESE


def test_out_goes_by_the_extension(command, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("好 好\n".encode("gbk"))))
    command("explain", "-", "--mask", "causal", "--out", "a.CSV", "--out", "a.html")
    rows = Path("a.CSV").read_text(encoding="utf-8-sig").splitlines()
    assert rows[0] == "query_position,query,key_position,key,weight,allowed"
    assert rows[7] == "1,好,2,好,0.0,False"
    assert "Plotly.newPlot" in Path("a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--mask windw(2)", "Did you mean window"),
        ("--mask causal --mask full", "set twice"),
        ("--mask cross=full", "no map 'cross'"),
        ("--temperature hot", "takes a number"),
        ("--layer 6", "from -6 to 5"),
        ("--target a", "takes no target"),
        ("--out a.jpg", "must end in one of"),
        ("--out no/a.csv", "Cannot write"),
        ("--model transformer", "no model"),
    ],
)
def test_mistakes_exit_with_2(command, flags, says):
    assert says in command("explain", "good", *flags.split(), code=2)[1]
