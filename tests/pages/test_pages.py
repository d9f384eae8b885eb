"""Every page and setting runs, whatever a link holds. The browser tests cover what is seen."""

import re

import pytest

from attn_core.assets import BUNDLED
from attn_lab.parts.lessons import LESSONS
from attn_lab.stages import PATHS
from attn_lab.strings import STRINGS
from benchmarks import reruns
from reading import TYPED, figures, text_of
from support import AWKWARD, CHINESE, model

VIEWS = [(name, {}) for name in TYPED]
VIEWS += [("translate", {"view": view}) for view in ("hard", "local")]
VIEWS += [("compare", {"lesson": lesson}) for lesson in LESSONS if lesson != "masks"]
VIEWS += [("steps", {"path": path, "stage": "scores"}) for path in PATHS]
SETTINGS = (
    "lang unit lesson model map layer head panels pad difference fixed direction hard hard2 seed "
    "temperature temperature1 view step path stage row column from to encoder_layer cross_head"
)


@pytest.mark.parametrize(("name", "settings"), VIEWS, ids=str)
@pytest.mark.parametrize("text", ["好", AWKWARD, CHINESE * 30], ids=["short", "awkward", "long"])
def test_every_view_draws_any_text(visit, name, settings, text):
    app = visit(name, text=text, lang="zh" if text == "好" else "en", **settings)
    assert figures(app) >= 2
    assert ("too long" in text_of(app)) == (len(text) > 300)
    assert not any("![a]" in element.value for element in app.markdown)


@pytest.mark.parametrize("name", TYPED)
@pytest.mark.parametrize("text", ["", " \u3000\u200b"])
def test_blank_text_gets_a_prompt(visit, name, text):
    app = visit(name, text=text)
    assert "Type a sentence, or pick" in text_of(app)
    assert figures(app) == 0


@pytest.mark.parametrize("name", TYPED)
@pytest.mark.parametrize("junk", ["-7", "9" * 400, "nan", "<x>"], ids=range(4))
def test_a_link_with_wrong_settings_still_opens(visit, name, junk):
    assert figures(visit(name, **dict.fromkeys(SETTINGS.split(), junk))) >= 2


@pytest.mark.parametrize(
    ("name", "map_name"), [(name, each) for name in BUNDLED for each in model(name).maps]
)
def test_every_map_of_every_model_can_be_compared(visit, name, map_name):
    settings = {
        "panels": 4,
        "difference": 1,
        "pad": 2,
        "unit": "words",
        "hard2": "draw",
        "keys3": 0,
    }
    app = visit("compare", model=name, map=map_name, mask4="~full", **settings)
    assert figures(app) >= 6


def test_a_wrong_mask_spoils_only_its_own_panel(visit):
    app = visit("compare", mask1="causal & windw(2)", difference=1)
    assert "Did you mean window? At character 10:causal & windw(2)\n         ^" in text_of(app)
    assert figures(app) == 3  # the legend and two maps


def test_a_mask_that_makes_no_sense_for_one_vector_says_so(visit):
    assert "one vector" in text_of(visit("compare", model="bilstm-classifier", mask2="causal"))


def test_only_a_decoder_that_sees_ahead_is_warned_of(visit):
    assert text_of(visit("compare", lesson="future")).count("can see ahead") == 1


@pytest.mark.parametrize(
    ("path", "stage"),
    [(name, stage) for name, path in PATHS.items() for stage in path.stages],
    ids=lambda each: getattr(each, "name", each),
)
def test_every_stage_shows_its_formula_shapes_and_values(visit, path, stage):
    app = visit("steps", path=path, stage=stage.name, layer=1, text=CHINESE)
    assert len(app.latex) == 1
    assert text_of(app).count("shape (") == len(stage.values) <= figures(app)


@pytest.mark.parametrize("name", TYPED)
def test_choosing_a_layer_or_head_runs_no_model(name):
    changes, runs = reruns.count(name)
    assert changes >= 2 and runs == 0


def test_each_string_has_both_languages_with_the_same_fields():
    for key, texts in STRINGS.items():
        english, chinese = (set(re.findall(r"{(\w+)", text)) for text in texts)
        assert english == chinese, key
