from pathlib import Path

import huggingface_hub
import pytest

import tiny
from attn_lab import hosting, runs
from reading import TYPED, figures, text_of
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
]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {family: tiny.saved(tmp_path_factory.mktemp(family), family) for family in FAMILIES}


@pytest.mark.parametrize("family", FAMILIES)
def test_every_page_opens_with_it(visit, folders, family):
    for name in TYPED:
        app = visit(
            name,
            own=folders[family],
            text="good <mask> 好😀",
            pair="a cat",
            new=2,
            stage="softmax",
            vectors=1,
        )
        assert figures(app) >= 2, name
        assert f"{folders[family]}: " in text_of(app), name
        assert ("is read-only" in text_of(app)) == (family == "mpnet" and name == "compare")
    app = visit("dataset", own=folders[family], example=1)
    offered = next(box for box in app.selectbox if box.label == "Model").options
    assert (str(folders[family]) in offered) == (family == "bert" or "classifier" in family)
    assert len(runs._brought) <= runs.KEPT_MODELS


@pytest.mark.parametrize("name", CLASSIFIERS + TRANSLATORS)
def test_every_page_opens_with_a_folder_of_our_own_format(visit, name):
    folder = Path(__file__).parents[1] / "samples" / "model-v1" / name
    for page in TYPED:
        assert figures(visit(page, own=folder, text="good food")) >= 2, page


@pytest.mark.parametrize("summary", ["weights", "rollout", "norms"])
@pytest.mark.parametrize("form", ["map", "lines"])
def test_each_summary_of_heads(visit, folders, summary, form):
    app = visit(
        "heads",
        own=folders["bert"],
        summary=summary,
        form=form,
        hide_special=1,
        mute="0.1,9.9",
        unit="words",
    )
    assert "special tokens held" in text_of(app)
    assert [button.label for button in app.button if "Unmute" in button.label] == ["Unmute all (1)"]


def test_the_first_token_trap_is_explained(visit, folders):
    assert text_of(visit("compare", own=folders["bert"])).count("reads only its first token") == 1


def test_labels_can_be_named_in_the_link(visit, folders):
    assert "LABEL_" not in text_of(visit("overview", own=folders["bert"], labels="bad, good"))


def test_a_link_starts_no_download_but_a_click_does(visit, monkeypatch):
    asked = []

    def offline(*arguments, **_):
        asked.append(arguments)
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    app = visit("overview", own="nobody/nothing")
    assert "not on this computer yet" in text_of(app)
    assert asked == []
    next(button for button in app.button if button.label == "Download").click().run()
    assert asked == [("nobody/nothing", "config.json")]
    assert "Could not get nobody/nothing" in text_of(app)
    assert figures(app) == 4  # the bundled models go on


@pytest.mark.parametrize(
    ("host", "listed"), [("0.0.0.0", []), ("0.0.0.0", ["gpt2"]), ("127.0.0.1", ["gpt2"])]
)
def test_a_shared_server_opens_only_listed_models(visit, folders, monkeypatch, host, listed):
    monkeypatch.setattr(hosting, "_allowed", None)  # restored afterwards
    hosting.configure(host, [str(folders[family]) for family in listed])
    refusal = "only the models that its operator listed"
    assert refusal in text_of(visit("overview", own=folders["bert"]))
    assert refusal in text_of(visit("overview", own=folders["gpt2"], tokenizer=folders["bert"]))
    assert (refusal in text_of(visit("overview", own=folders["gpt2"]))) == (not listed)


@pytest.mark.parametrize("family", ["bert", "bart-classifier"])
def test_its_label_can_be_explained(visit, folders, family):
    app = visit(
        "classify",
        own=folders[family],
        text="a good film",
        pair="the cat",
        edit="a bad film",
        lang="zh",
    )
    next(button for button in app.button if button.label == "解释这句话").click().run()
    assert not app.exception
    assert "逐词删除agoodfilmthecat" in text_of(app)
