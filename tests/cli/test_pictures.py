"""The commands, given pictures."""

import csv
import io
import json
import math
import os
import sys
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import attn_core as ac
import seeing
from attn_core.analysis.answers import Answer
from attn_core.analysis.regions import brightest_region
from attn_core.cli import shades
from attn_core.models import catalogue
from attn_core.text.chat import chat_of

LEFT = "hide(box(0, 0, 0.5, 1))"
VIT, CHAT = ("--model", "vit"), ("--model", "chat", "--picture", "dog.png", "--max-new-tokens", 3)
PICTURE_MODEL, CHAT_MODEL = "google/vit-base-patch16-224", "HuggingFaceTB/SmolVLM-256M-Instruct"


@pytest.fixture(autouse=True)
def dog(command, monkeypatch):
    """Also lets --model name the tiny models, which are opened only once."""
    load = catalogue.load

    def load_tiny(name, **options):
        if name in ("chat", CHAT_MODEL):
            return seeing.chat_model()
        return seeing.model(name) if name in seeing.FAMILIES else load(name, **options)

    monkeypatch.setattr(catalogue, "load", load_tiny)
    seeing.noise().save("dog.png")


def folder(*names):
    """Each holds another picture."""
    for seed, name in enumerate(names):
        (path := Path("photos", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(seeing.as_file(seeing.noise(seed=seed)))


def pipe(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


def rows_of(out):
    return list(csv.DictReader(io.StringIO(out)))


def weights_of(out):
    return [patch["weight"] for patch in json.loads(out)["patches"]]


def test_explain_shows_the_classes_and_which_half_is_hidden(command, tmp_path):
    saved = seeing.saved(tmp_path / "saved", "vit")
    out, _ = command("explain", "dog.png", "--model", saved, "--mask", LEFT)
    lines = out.splitlines()
    assert lines[0] == str(seeing.model("vit").run("dog.png", mask=LEFT).prediction)
    assert lines[1].count("%") == 3 and "class token" in out and "crops" not in out
    grid = [line.split()[1] for line in lines if line[:4].strip().isdigit()]
    assert [row.rfind("/") for row in grid] == [3] * 4 and "██" in "".join(grid)


def test_explain_says_what_a_crop_leaves(command):
    assert "box(0.23, 0.10, 0.77, 0.90)" in command("explain", "dog.png", "--model", "dinov2")[0]


def test_shades_grow_with_the_value_and_need_none():
    assert shades.lines(np.array([[-1, 0.06, 0.25, 0.56, 1]]))[0].split() == ["0", "··░░▒▒▓▓██"]
    assert shades.lines(np.zeros((1, 2)))[0].split() == ["0", "····"]


@pytest.mark.parametrize(
    ("at", "row"), [((), 0), (("--at", 7), 7), (("--at=box(0,0.3,0.2,0.5)",), 5)]
)
def test_json_and_the_saved_numbers_are_the_row_that_looks(command, at, row):
    chosen = "--layer", 0, "--head", 1, "--boost", "keys(3)=4", *at
    out, _ = command("explain", "dog.png", *VIT, *chosen, "--json", "--out=a.csv", "--out=a.trace")
    trace = seeing.model("vit").run("dog.png", boost={"keys(3)": 4})
    expected = pytest.approx(trace["encoder"].weights[0, 1, row, 1:].tolist(), abs=1e-6)
    assert weights_of(out) == expected and pd.read_csv("a.csv")["weight"].tolist() == expected
    assert json.loads(out)["picture"] == {"width": 90, "height": 60}
    assert ac.load_trace("a.trace").picture.size == (90, 60)


@pytest.mark.parametrize("asked", [("-", *VIT), ("What?", *CHAT[:3], "-", *CHAT[4:])])
def test_a_dash_reads_the_picture_from_standard_input(command, monkeypatch, asked):
    named = command("explain", *("dog.png" if each == "-" else each for each in asked), "--json")
    pipe(monkeypatch, Path("dog.png").read_bytes())
    assert weights_of(command("explain", *asked, "--json")[0]) == weights_of(named[0])


def test_a_text_model_reads_a_pictures_name_as_text_and_says_so(command):
    out, err = command("explain", "dog.png", "--json")
    assert json.loads(out)["text"] == "dog.png" and f"--model {PICTURE_MODEL}" in err
    assert "--picture" in command("explain", "dog.png", "--model", "chat")[1]
    for text in ("cat.png", "good " * 100 + "dog.png"):
        assert PICTURE_MODEL not in command("explain", text)[1]


def test_explain_answers_a_question_about_a_picture(command):
    out, _ = command("explain", "What?", *CHAT, "--json")
    trace = seeing.chat_model().run(chat_of("What?", picture="dog.png"), max_new_tokens=3)
    assert json.loads(out)["prediction"]["text"] == trace.prediction.text
    assert len(weights_of(out)) == 16
    assert "Where the answer looks" in command("explain", "What?", *CHAT)[0]


def test_importance_scores_each_patch(command):
    asked = "importance", "dog.png", *VIT, "--label", "dog"
    out, _ = command(*asked, "--out=a.csv", "--out=a.html")
    scores = ac.importance(seeing.model("vit"), "dog.png", "relevance", label="dog")
    assert pd.read_csv("a.csv")["score"].tolist() == pytest.approx(scores["score"].tolist())
    assert "by relevance, for: dog" in out and "data:image" in Path("a.html").read_text()
    assert int(out.splitlines()[-10].split()[0]) == scores["token"][scores["score"].idxmax()]
    assert len(json.loads(command("importance", "What?", *CHAT, "--json")[0])) == 16


def test_panels_read_a_piped_picture_once_for_all_models(command, monkeypatch):
    pipe(monkeypatch, Path("dog.png").read_bytes())
    out, _ = command("panels", "-", *VIT, "--model", "dinov2", "--mask", LEFT, "--out=a.csv")
    assert out.splitlines()[3].endswith(
        str(seeing.model("dinov2").run("dog.png", mask=LEFT).prediction)
    )
    assert pd.read_csv("a.csv").groupby("panel")["masked"].sum().tolist() == [0, 8, 0, 8]


def test_effects_mute_each_head(command):
    found = json.loads(command("effects", "dog.png", *VIT, "--metric", "dog", "--json")[0])
    before, after = (
        seeing.model("vit").run("dog.png", mute=heads).prediction.probabilities["dog"]
        for heads in (None, [("encoder", 0, 1)])
    )
    assert found[1]["effect"] == pytest.approx(after - before, abs=1e-5)


def test_sources_mask_the_brightest_region_and_another(command):
    found = json.loads(command("sources", "What?", *CHAT[2:], "--json")[0])  # its default model
    answer = Answer(seeing.chat_model(), chat_of("What?", picture="dog.png"), max_new_tokens=3)
    top, other = (
        [4 * row + column for row in each["rows"] for column in each["columns"]]
        for each in found["masked"]
    )
    assert top == brightest_region(answer.scores("attention").reshape(4, 4))
    assert len(other) == 4 and not {*top} & {*other}
    for region, each in zip((top, other), found["masked"], strict=True):
        assert math.log(each["probability"]) == pytest.approx(answer.masked(*region).logs.sum())
    assert "With the random region (rows" in command("sources", "What?", *CHAT)[0]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("vit", "squeezed"),
        ("dinov2", "60% of the width and 80% of the height"),
        ("deit", "[class], [distillation]"),
        ("chat", "cache:"),
    ],
)
def test_model_tells_how_a_picture_is_cut(command, name, said):
    out, _ = command("model", name)
    assert said in out and "patches: 4 × 4" in out


def test_batch_gives_each_picture_a_row_in_order(command):
    folder("b.PNG", "a/z.png", "c.jpg", ".hidden.png", "._b.png", ".cache/a.png", "notes.txt")
    Path("photos/circle").symlink_to(".")
    out, err = command("batch", "photos", *VIT, "--mask", LEFT)
    assert [row["file"] for row in rows_of(out)] == ["a/z.png", "b.PNG", "c.jpg"]
    assert "passed over: 1." in err and "circle is a link" in err
    for row in rows_of(out):
        found = seeing.model("vit").run(f"photos/{row['file']}", mask=LEFT).prediction
        shares = [float(row[f"probability{rank}"]) for rank in ("", "_2", "_3", "_4")]
        assert shares == pytest.approx(sorted(found.probabilities.values())[::-1], abs=1e-4)
        assert (row["prediction"], row["problem"]) == (found.label, "")


def test_batch_takes_one_picture_and_lists_few_of_many_classes(command, tmp_path):
    seeing.network("vit", id2label=dict(enumerate("abcdefgh"))).save_pretrained(tmp_path / "many")
    seeing.processor("vit").save_pretrained(tmp_path / "many")
    (row,) = rows_of(command("batch", "dog.png", "--model", "many")[0])
    assert row["file"] == "dog.png" and list(row)[-2:] == ["probability_5", "problem"]


def test_a_bad_file_gets_its_cause_and_loses_no_other(command):
    folder("e.png")
    Path("photos/a.png").write_bytes(Path("dog.png").read_bytes()[:100])
    Path("photos/b.heic").write_bytes(b"\0\0\0\x18ftypheic" + bytes(20))
    Path("photos/c.png").symlink_to("gone.png")
    with Path("photos/d.jpg").open("wb") as file:
        file.truncate(101 * 2**20)
    os.mkfifo("photos/waits-for-ever.png")
    out, err = command("batch", "photos", *VIT)
    *bad, good = rows_of(out)
    for row, cause in zip(bad, ("damaged", "HEIC", "No such file", "too large"), strict=True):
        assert cause in row["problem"] and not row["prediction"]
        assert f"{row['file']}: {row['problem']}" in err
    assert good["prediction"] and "could not be read: 4 of 5" in err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_file_names_stay_text(command, monkeypatch):
    folder("\x1b[2J.png", "=1+1.png", "~狗.png", os.fsdecode(b"\xfe.png"), os.fsdecode(b"\xff.png"))
    names = ["~狗.png", r"\xfe.png", r"\xff.png"]
    command("batch", "photos", *VIT, "--out", "a.xlsx")
    sheet = pd.read_excel("a.xlsx")
    assert sheet["file"].tolist()[1:] == ["=1+1.png", *names] and sheet["problem"].isna().all()
    monkeypatch.chdir("photos")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    rows = rows_of(command("batch", ".", *VIT)[0])
    assert [row["file"] for row in rows] == ["\ufffd[2J.png", "'=1+1.png", *names]
    assert all(row["prediction"] for row in rows)


def test_batch_keeps_no_picture_that_it_is_done_with(command, monkeypatch):
    folder(*(f"{number}.png" for number in range(12)))
    model, previews, alive = seeing.model("vit"), [], []
    read = model.read

    def watched(*given):
        source = read(*given)
        previews.append(weakref.ref(source.picture.preview))  # a picture and a trace both hold it
        alive.append(sum(each() is not None for each in previews))
        return source

    monkeypatch.setattr(model, "read", watched)
    command("batch", "photos", *VIT)
    assert len(alive) >= 12 and max(alive) <= 2


def test_a_folder_of_texts_is_still_read_beside_a_picture(command):
    folder("a.png")
    Path("photos/reviews.csv").write_text("text\nGreat food.\n")
    out, err = command("batch", "photos")
    assert rows_of(out)[0]["text"] == "Great food." and "not for its pictures" in err


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ("explain hello --model vit", "Cannot read the picture"),
        ("explain dog.png --model vit --words", "--words does nothing"),
        ("explain dog.png --model vit --at 99", "--at"),
        ("explain dog.png --model vit --at box(0,0,0.01,0.01)", "--at"),
        ("explain dog.png --model vit --picture dog.png", "--picture is for a model that chats"),
        ("explain dog.png --model vit --out dog.png", "would replace"),
        ("explain What? --model chat --picture dog.png --out dog.png", "would replace"),
        ("explain - --model chat --picture -", "not both"),
        ("explain good --at 0", "--at is for a picture"),
        ("explain good --picture dog.png", CHAT_MODEL),
        ("importance dog.png --model vit-bare", "gives no class"),
        ("panels dog.png --model vit --model bilstm-classifier --out a.csv", "reads no pictures"),
        ("batch photos", PICTURE_MODEL),
        ("batch dog.png", PICTURE_MODEL),
        ("batch photos --model chat", PICTURE_MODEL),
        ("batch in.csv --model vit", "holds texts"),
        ("batch empty --model vit", "holds none"),
        ("batch photos --model vit-bare", "predicts nothing"),
        ("batch photos --model vit --mask causal --layers 9", "not 9"),
        ("batch photos --model vit --max-new-tokens 3", "takes no max_new_tokens"),
        ("batch photos --model vit --header 0", "--header is for a file of texts"),
        ("train photos --out trained", "holds only pictures"),
        ("evaluate photos --model vit", "holds only pictures"),
        *(
            (f"{name} in.csv --model vit", f"{name} needs")
            for name in ("evaluate", "compare", "heads")
        ),
        *(
            (f"{name} dog.png --model vit", f"{name} needs")
            for name in ("links", "align", "sources")
        ),
        ("knockout dog.png --keys 1 --model vit", "knockout needs"),
        ("head-changes in.csv --before vit --after vit", "head-changes needs"),
    ],
)
def test_what_does_not_fit_is_refused_before_any_result(command, asked, said):
    folder("a.png")
    Path("empty").mkdir()
    Path("in.csv").write_text("text,label\ngood,positive\nbad,negative\n")
    out, err = command(*asked.split(), code=2)
    assert not out and said in err.splitlines()[-1]
