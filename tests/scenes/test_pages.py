"""Every page and setting runs, whatever a link holds. The browser tests cover what is seen."""

import re
from dataclasses import replace

import pytest

from attn_core.assets import BUNDLED
from attn_core.drawings.wording import provenance
from attn_core.models.base import Model
from attn_lab.controls.nodes import Figure, Undrawn, el
from attn_lab.pages import showing
from attn_lab.pages.compare.comparisons import COMPARISONS
from attn_lab.pages.navigation import PAGES
from attn_lab.pages.steps.paths import PATHS
from attn_lab.server import wire
from attn_lab.state.request import Request
from attn_lab.state.session import Session
from benchmarks import reruns
from reading import TYPED, Shown, text_of
from support import AWKWARD, CHINESE, model

VIEWS = [(name, {}) for name in TYPED]
VIEWS += [("translate", {"view": view}) for view in ("hard", "local")]
VIEWS += [
    ("compare", {"lesson": lesson}) for lesson in COMPARISONS if lesson not in ("masks", "models")
]
VIEWS += [("steps", {"path": path, "stage": "scores"}) for path in PATHS]
SETTINGS = (
    "lang unit lesson model map layer head panels pad difference fixed direction hard hard2 seed "
    "temperature temperature1 view step path stage row column from to encoder_layer cross_head "
    "hide1 hide2 mute explain effects class seed2 new neutral follow positions positions2 guess"
)


@pytest.mark.parametrize(("name", "settings"), VIEWS, ids=str)
@pytest.mark.parametrize("text", ["好", AWKWARD, CHINESE * 60], ids=["short", "awkward", "long"])
def test_every_view_draws_any_text(name, settings, text):
    shown = Shown(name, text=text, lang="zh" if text == "好" else "en", **settings)
    assert shown.figures >= 2
    assert ("text is too long" in shown.text) == (len(text) > 300)
    assert "problem" not in shown.parts


@pytest.mark.parametrize("name", TYPED)
@pytest.mark.parametrize("text", ["", " \u3000\u200b"])
def test_blank_text_gets_a_prompt(name, text):
    shown = Shown(name, text=text)
    assert "Type a sentence, or pick" in shown.text
    assert shown.figures == 0


@pytest.mark.parametrize("name", TYPED)
@pytest.mark.parametrize("junk", ["-7", "9" * 400, "nan", "<x>"], ids=range(4))
def test_a_link_with_wrong_settings_still_opens(name, junk):
    assert Shown(name, **dict.fromkeys(SETTINGS.split(), junk)).figures >= 2


@pytest.mark.parametrize(
    ("name", "map_name"), [(name, each) for name in BUNDLED for each in model(name).maps]
)
def test_every_map_of_every_model_can_be_compared(name, map_name):
    settings = {
        "panels": 4,
        "difference": 1,
        "pad": 2,
        "unit": "words",
        "hard2": "draw",
        "keys3": 0,
    }
    shown = Shown("compare", model=name, map=map_name, mask4="~full", **settings)
    assert shown.figures >= 6


def test_a_wrong_mask_spoils_only_its_own_panel():
    shown = Shown("compare", mask1="causal & windw(2)", difference=1)
    assert "Did you mean window? At character 10:causal & windw(2)\n         ^" in shown.text
    assert shown.figures == 3  # the legend and two maps


def test_a_mask_that_makes_no_sense_for_one_vector_says_so():
    assert "one vector" in Shown("compare", model="bilstm-classifier", mask2="causal").text


def test_only_a_decoder_that_sees_ahead_is_warned_of():
    assert Shown("compare", lesson="future").text.count("lets the decoder see later tokens") == 1


@pytest.mark.parametrize("name", TYPED)
def test_choosing_a_layer_or_head_runs_no_model(name):
    changes, runs = reruns.count(name)
    assert changes >= 2 and runs == 0


def test_the_class_comes_before_the_translator_runs(monkeypatch):
    order, request = [], Request("overview", {"text": "A sentence that no cache holds."})
    run = Model.run
    monkeypatch.setattr(Model, "run", lambda *a, **o: order.append(a[0].task) or run(*a, **o))
    order.extend(name for name, _ in showing.show(request, Session()))
    assert order.index("verdict") < order.index("translation") < order.index("maps")


def test_a_translation_is_suggested_and_is_no_boxs_value():
    written = model("transformer-translator").run(CHINESE).prediction.text
    box, suggestion = Shown("overview", text=CHINESE)["target"].children
    assert (box.attributes["data-default"], text_of(suggestion)) == ("", written)


def test_an_overlong_value_is_refused_and_stays_in_its_box():
    shown = Shown("overview", text="a" * 100_001)
    assert "up to 100,000 characters" in shown.text and "sentence" in shown.parts


@pytest.mark.parametrize("page", ["overview", "compare", "steps", "classify", "heads"])
def test_a_page_has_three_classes_until_neutral_is_switched_off(page):
    for settings, neutral in (({}, True), ({"neutral": 0}, False), ({"neutral": 1}, True)):
        shown = Shown(page, text="It is Monday.", stage="class", **settings)
        assert shown["neutral"].children[0].attributes["shows"] == str(int(neutral))
        drawn = wire.encoded(shown.roots).replace("Neutral class", "")
        assert ("Neutral" in drawn) == neutral


@pytest.mark.parametrize(("name", "part"), [("nowhere", el("p", "a")), ("numbers", "x = 1")])
def test_a_part_that_fits_no_slot_is_an_error(monkeypatch, name, part):
    monkeypatch.setitem(
        PAGES, "hand", replace(PAGES["hand"], scene=lambda *_: iter([(name, part)]))
    )
    with pytest.raises(LookupError, match=f"hand has no slot for the .* '{name}'"):
        Shown("hand")


def test_a_page_without_a_slot_for_refusals_is_an_error():
    with pytest.raises(ValueError, match="slot 'problem'"):
        replace(PAGES["hand"], layout=["numbers working"])


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *VIEWS,
        *(("steps", {"stage": stage}) for stage in ("embeddings", "class")),
        *(("dataset", {"example": 1, "view": it}) for it in ("predictions", "masks", "words")),
        ("compare", {"links": 1, "sweep": 2}),
        ("classify", {"explain": 1}),
        ("heads", {"vectors": 1, "effects": 1}),
        ("train", {"steps": 20}),
    ],
    ids=str,
)
def test_every_figure_that_can_be_saved_names_its_model(name, settings):
    contents = [node.content for node in Shown(name, text="not good", **settings).nodes]
    drawings = [it.drawing for it in contents if isinstance(it, Figure) and "save" in it.options]
    drawings += [each.draw() for each in contents if isinstance(each, Undrawn)]
    said = [" ".join(provenance(each, "en")) for each in drawings]
    named = "classifier|translator|Toy decoder|rotary-decoder"
    assert said and [each for each in said if not re.search(named, each)] == []
