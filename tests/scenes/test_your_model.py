import gc
from pathlib import Path

import huggingface_hub
import pytest

import attn_core as ac
import tiny
from attn_lab.controls.nodes import Figure
from attn_lab.pages import showing
from attn_lab.shared import hosting, store
from attn_lab.state.models import Models
from attn_lab.state.request import Request
from attn_lab.state.session import Session
from reading import TYPED, Shown, text_of
from support import CLASSIFIERS, TRANSLATORS

FAMILIES = [
    "bert",
    "bert-mlm",
    "bert-tagger",
    "gpt2",
    "gpt2-classifier",
    "t5",
    "bart-classifier",
    "mpnet",
    "bert-answers",
    "electra",
    "qwen3.5",
    "lfm2",
    "gpt-oss",
    "t5-bare",
]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {family: tiny.saved(tmp_path_factory.mktemp(family), family) for family in FAMILIES}


@pytest.mark.parametrize("family", FAMILIES)
def test_every_page_opens_with_it(folders, family):
    for name in TYPED:
        shown = Shown(
            name,
            own=folders[family],
            text="good <mask> 好😀",
            pair="a cat",
            new=2,
            stage="softmax",
            vectors=1,
        )
        has_no_turn = (name, family) == ("decoder", "gpt2")  # that page opens on rotary positions
        assert shown.figures >= 2 or has_no_turn, name
        assert f"{folders[family]}: " in shown.text, name
        assert ("is read-only" in shown.text) == (family == "mpnet" and name == "compare")
    shown = Shown("dataset", own=folders[family], example=1)
    offered = [text_of(option) for option in shown["model"].children]
    assert (str(folders[family]) in offered) == (family == "bert" or "classifier" in family)
    assert len(store._brought) <= store.KEPT_MODELS


@pytest.mark.parametrize("name", CLASSIFIERS + TRANSLATORS)
def test_every_page_opens_with_a_folder_of_our_own_format(name):
    folder = Path(__file__).parents[1] / "samples" / "model-v1" / name
    for page in TYPED:
        assert Shown(page, own=folder, text="good food").figures >= 2, page


@pytest.mark.parametrize("summary", ["weights", "rollout", "norms"])
@pytest.mark.parametrize("form", ["map", "lines"])
def test_each_summary_of_heads(folders, summary, form):
    shown = Shown(
        "heads",
        own=folders["bert"],
        summary=summary,
        form=form,
        hide_special=1,
        mute="0.1,9.9",
        unit="words",
    )
    assert "special tokens held" in shown.text
    assert "Unmute all (1)" in shown.text


@pytest.mark.parametrize(
    ("page", "fits", "unfit"), [("translate", "gpt2", "bert"), ("steps", "bert", "mpnet")]
)
def test_a_page_that_cannot_use_it_says_so(folders, page, fits, unfit):
    for family in (fits, unfit):
        said = "its results come from the bundled models" in Shown(page, own=folders[family]).text
        assert said == (family == unfit)


def test_the_first_token_trap_is_explained(folders):
    assert Shown("compare", own=folders["bert"]).text.count("reads only its first token") == 1


def test_labels_can_be_named_in_the_link(folders):
    assert "LABEL_" not in Shown("overview", own=folders["bert"], labels="bad, good").text


def test_a_link_starts_no_download_but_a_click_does(monkeypatch):
    asked = []

    def offline(name, local_files_only=False, **_):
        asked.extend([] if local_files_only else [name])
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "snapshot_download", offline)
    shown = Shown("overview", own="nobody/nothing")
    assert "not on this computer yet" in shown.text
    assert asked == []
    shown = shown.after(*shown.button("Download").attributes["action"]["command"])
    assert asked == ["nobody/nothing"]
    assert "Could not get nobody/nothing" in shown.text
    assert shown.figures == 4  # the bundled models go on


@pytest.mark.parametrize(
    ("host", "listed"), [("0.0.0.0", []), ("0.0.0.0", ["gpt2"]), ("127.0.0.1", ["gpt2"])]
)
def test_a_shared_server_opens_only_listed_models(folders, monkeypatch, host, listed):
    monkeypatch.setattr(hosting, "_allowed", None)  # restored afterwards
    hosting.configure(host, [str(folders[family]) for family in listed])
    refusal = "only the models that its operator listed"
    assert refusal in Shown("overview", own=folders["bert"]).text
    assert refusal in Shown("overview", own=folders["gpt2"], tokenizer=folders["bert"]).text
    assert (refusal in Shown("overview", own=folders["gpt2"]).text) == (not listed)
    assert refusal in Shown("overview", own="nobody/else").after("download").text
    assert "nobody/else" not in [source.name for source in store.fetches]


@pytest.mark.parametrize("family", ["bert", "bart-classifier"])
def test_its_label_can_be_explained(folders, family):
    shown = Shown(
        "classify",
        own=folders[family],
        text="a good film",
        pair="the cat",
        edit="a bad film",
        lang="zh",
        explain=1,
    )
    assert "逐词删除" in shown.text and "agoodfilmthecat" in text_of(shown["why"])


def test_a_folder_that_was_trained_again_shows_its_new_weights(tmp_path):
    session, verdicts = Session(), []
    for seed in (1, 2):
        stock = tiny.network("bert")
        stock.classifier.bias.data[0] += seed
        stock.save_pretrained(tmp_path)
        tiny.tokenizer().save_pretrained(tmp_path)
        prediction = ac.load(tmp_path).run("good food").prediction
        verdicts.append(f"{prediction.label}{prediction.probabilities[prediction.label]:.1%}")
        assert verdicts[-1] in Shown("overview", session, own=tmp_path, text="good food").text
    assert verdicts[0] != verdicts[1]


def test_a_refused_folder_opens_once_it_holds_a_model(tmp_path):
    first = Shown("overview", own=tmp_path)
    assert "error" in first["opening"].children[0].attributes["class"]
    assert (
        f"{tmp_path}: a classifier"
        in Shown("overview", first.session, own=tiny.saved(tmp_path, "bert")).text
    )


def test_a_model_that_others_push_out_still_answers(folders, tmp_path):
    own, parts = str(tiny.saved(tmp_path, "bert")), {}
    for name, part in showing.show(Request("overview", {"own": own}), Session()):
        parts[name] = part
        for family in ("gpt2", "t5"):  # other visitors, between any two parts
            store.bring(store.Source(str(folders[family])).as_it_is_now())
        if name == "opening":
            gc.collect()
    assert own in text_of(parts["verdict"]) and "LABEL_" in text_of(parts["verdict"])


def test_the_visitors_model_is_never_looked_for_among_the_bundled_ones():
    with pytest.raises(ac.InputError, match="Your model is not open"):
        Models(Request("overview")).run("own", "good")


@pytest.mark.parametrize("state", ["missing", "downloading", "refused"])
@pytest.mark.parametrize("page", ["overview", "heads", "ask"])
def test_a_page_says_when_its_results_are_not_the_named_models(tmp_path, monkeypatch, state, page):
    own = str(tmp_path) if state == "refused" else "nobody/awaited"
    if state == "downloading":
        monkeypatch.setitem(store.fetches, store.Source(own), store.Fetch(1, 2))
    said = text_of(dict(showing.show(Request(page, {"own": own}), Session()))["opening"])
    assert own in said
    assert (f"from the bundled models, not from {own}" in said) == (page != "ask")


def test_two_models_of_a_visitor_are_offered_and_kept_apart(folders):
    both = {"own": folders["bert"], "other": folders["gpt2"], "text": "good food"}
    for page in ("overview", "compare", "heads"):
        for name in ("own", "other"):
            shown = Shown(page, model=name, **both)
            offered = [each.attributes["value"] for each in shown["model"].children]
            assert offered[:2] == ["own", "other"]
            traces = {n.content.drawing.trace for n in shown.nodes if isinstance(n.content, Figure)}
            assert {each.model for each in traces if each} == {str(both[name])}


@pytest.mark.parametrize("names", [("own", "other"), ("other", "own")])
def test_one_open_model_is_not_called_a_bundled_one(folders, tmp_path, names):
    def said(page, *two):
        return Shown(page, **dict(zip(names, two, strict=True))).text

    missing = said("compare", folders["bert"], tmp_path)
    unfit = said("translate", folders["gpt2"], folders["bert"])
    assert f"do not include {tmp_path}" in missing and f"cannot use {folders['bert']}" in unfit
    assert "come from the bundled" not in missing + unfit


@pytest.mark.parametrize(
    ("own", "other", "fit"),
    [("gpt2", "bert", False), ("bert", "gpt2", False), ("bert", "bert-mlm", True)],
)
def test_two_models_are_offered_side_by_side_just_if_they_can_be(folders, own, other, fit):
    shown = Shown("compare", own=folders[own], other=folders[other], text="good food")
    assert ("Two models" in text_of(shown["lesson"])) == fit
    assert ("cannot stand side by side" in shown.text) != fit


def test_step_by_step_tells_two_models_apart(folders):
    shown = Shown("steps", own=folders["bert"], other=folders["bert-mlm"], text="good food")
    first, second, *_ = map(text_of, shown["path"].children)
    assert str(folders["bert"]) in first and str(folders["bert-mlm"]) in second


@pytest.mark.parametrize("key", ["thumbnails", "head-changes"])
def test_a_saved_grid_of_heads_explains_its_outline(folders, key):
    shown = Shown("heads", own=folders["bert"], other=folders["bert-mlm"], text="good", head=0)
    assert "the selected head" in shown[f"figure-{key}"].content.drawing.keys[-1]


def test_a_llama_is_described_and_drawn_with_its_turn_and_its_groups(folders, tmp_path):
    shown = Shown("steps", own=tiny.saved(tmp_path, "llama"), text="good food", stage="share")
    assert shown["box-decoder-turn"] and shown["readers"]
    for said in ("It has rotary positions", "share keys in groups of", "bytes for each token"):
        assert said in shown.text
    plain = Shown("steps", own=folders["gpt2"], text="good food")
    assert "Turn Q and K" not in plain.text and "Shared K" not in plain.text
