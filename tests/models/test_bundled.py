"""The shipped weights: their figures, and what people really type."""

import json

import pytest

from attn_core.assets import ASSETS, BUNDLED, measured
from attn_core.recipes.measure import RESTRICTIONS, weights_digest
from attn_core.recipes.tables import documents, with_tables
from support import CLASSIFIERS, TRANSLATORS, model

FLOORS = {
    ("transformer-classifier", "soft"): {"en": 86.0, "zh": 93.5},
    ("bilstm-classifier", "soft"): {"en": 85.5, "zh": 93.0},
    ("transformer-translator", "soft"): {"zh-en": 30, "en-zh": 36},
    ("luong-translator", "soft"): {"zh-en": 18},
    ("luong-translator", "local-p"): {"zh-en": 18},
}
TYPED = {
    "negative": [
        "I DIDN’T ENJOY THE CONCERT",
        "The soup was not tasty.",
        "The view is lovely, but the bed was filthy.",
        "這家餐廳的東西很難吃。",
        "ｔｅｒｒｉｂｌｅ　ｃｏｆｆｅｅ！",
        "外卖到了 😡",
        "这个 laptop 太 disappointing 了",
        "The zorblax was dreadful.",
        "菜很好吃，但是上菜太慢了。",
    ],
    "positive": [
        "WHAT A BEAUTIFUL STORY",
        "The coffee isn't bad at all.",
        "It starts slowly, but the ending is wonderful.",
        "老師講得很清楚，非常喜歡。",
        "ｌｏｖｅｌｙ　ｃｏｆｆｅｅ！",
        "New shoes 😍",
        "这个 laptop 真的 amazing",
        "The zorblax was delightful.",
        "虽然有点贵，但是味道真不错。",
    ],
}


@pytest.mark.parametrize("name", BUNDLED)
def test_the_figures_were_measured_on_these_weights(name):
    entry = measured()[name]
    assert entry["weights_sha256"] == weights_digest(name)
    assert {key: row["options"] for key, row in entry["costs"].items()} == RESTRICTIONS[name]


@pytest.mark.parametrize(("name", "restriction"), FLOORS)
def test_the_figures_reach_their_floors(name, restriction):
    scores = measured()[name]["costs"][restriction]["scores"]
    assert all(scores[split] >= floor for split, floor in FLOORS[name, restriction].items())


def test_the_docs_tables_are_the_measured_figures():
    texts = [path.read_text(encoding="utf-8") for path in documents()]
    assert sum("<!-- figures:" in text for text in texts) >= 2 + len(BUNDLED)
    assert [with_tables(text, measured()) for text in texts] == texts


def test_assets_keep_their_budget():
    sizes = [path.stat().st_size for path in ASSETS.rglob("*") if path.is_file()]
    assert sum(sizes) < 88e6 and max(sizes) < 50e6


@pytest.mark.parametrize(
    ("text", "label"), [(text, label) for label, texts in TYPED.items() for text in texts]
)
def test_what_people_type(text, label):
    assert model("transformer-classifier").run(text).prediction.label == label


def test_the_classifiers_agree_on_the_examples():
    examples = json.loads((ASSETS / "examples.json").read_text(encoding="utf-8"))
    for texts in examples.values():
        one, other = (
            [model(name).run(text).prediction.label for text in texts] for name in CLASSIFIERS
        )
        assert one == other
        assert set(one) == {"negative", "positive"}


@pytest.mark.parametrize("name", TRANSLATORS)
def test_the_direction_is_detected_and_can_be_changed(name):
    assert model(name).run("我喜歡這本書").prediction.text == "I like this book."
    assert model(name).run("i like this book").prediction.text == "我喜欢这本书。"
    assert model(name).run("我喜欢这本书", direction="en-zh").prediction.direction == "en-zh"


@pytest.mark.parametrize("name", TRANSLATORS)
def test_each_row_produces_the_token_that_the_next_one_reads(name):
    trace = model(name).run("我今天很累，但是很高兴。")
    produced = [step.token for step in trace.prediction.steps]
    assert produced == [*trace["cross"].queries[1:], "[end]"]
    assert produced == [step.candidates[0].token for step in trace.prediction.steps]
