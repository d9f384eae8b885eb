"""attn-lab panels, importance and grid."""

from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

import attn_core as ac
from attn_core.drawings import export
from support import model


def test_panels_begin_with_the_unchanged_model(command):
    flags = "--mask", "causal", "--change", "Sharp=--top-k 1", "--layer", 2, "--head", 3
    out, _ = command("panels", "not good", *flags, "--out", "a.csv")
    panels = pd.read_csv("a.csv").groupby("title", sort=False)["weight"]
    changes = {"no intervention": {}, "mask encoder: causal": {"mask": "causal"}}
    changes["Sharp"] = {"top_k": 1}
    assert list(panels.groups) == list(changes)
    for title, change in changes.items():
        trace = model("transformer-classifier").run("not good", **change)
        weights = trace["encoder"].weights[2, 3].ravel()
        np.testing.assert_allclose(panels.get_group(title), weights, atol=1e-6)
        assert str(trace.prediction) in out


@pytest.mark.parametrize(
    ("arguments", "title"),
    [
        ("panels good --model bilstm-classifier --model transformer-classifier", "注意力图"),
        ("importance good --method rollout", "重要性"),
        ("grid a.csv --value gain", "各层各头的 gain"),
        ("head-changes a.csv --before bilstm-classifier --after bilstm-classifier", "变了多少"),
        ("explain good", "编码器自注意力"),
        ("compare a.csv --mask causal", "准确率"),
    ],
)
def test_a_figure_gets_its_width_and_language(command, monkeypatch, arguments, title):
    def described(drawing, suffix, width_cm):
        return f"{suffix} {width_cm} {drawing.layout['title']['text']}".encode()

    monkeypatch.setattr(export, "picture_bytes", described)
    Path("a.csv").write_text("layer,head,gain,text,label\n0,0,1,good,positive\n0,1,2,bad,negative")
    flags = *arguments.split(), "--out", "a.pdf", "--language", "zh", "--width-cm"
    command(*flags, 8.5)
    saved = Path("a.pdf").read_text("utf-8")
    assert saved.startswith(".pdf 8.5") and title in saved
    assert "--width-cm takes" in command(*flags, 0, code=2)[1]


def test_a_grid_refuses_a_file_that_is_no_table(command):
    Path("a.csv").write_bytes(b"")
    assert "needs a header with layer" in command("grid", "a.csv", "--out", "a.html", code=2)[1]


@pytest.mark.parametrize(
    "content",
    ["Layer; Head; gain\n0;0;0,25\n0;1;1\n;;\n", "layer\thead\tgain\t\n0\t0\t0.25\t\n0\t1\t1\t\n"],
)
def test_a_grid_reads_a_table_as_people_save_it(command, content, monkeypatch):
    Path("a.csv").write_text(content)
    monkeypatch.setattr(ac.plot, "head_grid", drawn := Mock(wraps=ac.plot.head_grid))
    command("grid", "a.csv", "--out", "a.html")
    assert drawn.call_args[0][0].to_dict("list") == {
        "layer": [0, 0],
        "head": [0, 1],
        "gain": [0.25, 1],
    }
