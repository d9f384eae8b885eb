from urllib.parse import parse_qsl, urlsplit

import pytest

import tiny
from attn_core.analysis.heads import REPEATED, head_table
from reading import Shown, text_of
from support import model

TEXT = "The food was not good."


def heads(**values):
    return Shown("heads", text=TEXT, **values)


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"layer": 1, "head": 2}, "This head is muted"),
        ({"layer": 1, "head": 2, "summary": "norms", "form": "lines"}, "This head is muted"),
        ({"layer": 1, "head": "mean"}, "Muted heads in this map: 1."),
        ({"layer": 1, "head": 2, "summary": "rollout"}, "Muted heads in this map: 2."),
        ({"layer": 1, "head": 3}, None),
        ({"layer": 2, "head": "mean"}, None),
    ],
)
def test_an_opened_map_says_which_of_its_heads_are_muted(values, said):
    text = text_of(heads(mute="0.0,1.2,3.1", **values)["opened-head"])
    assert said in text if said else "muted" not in text.lower()
    one = values["head"] != "mean" and values.get("summary") != "rollout"
    assert text.startswith(f"Layer {values['layer']}, {'head' if one else 'all heads'}")


def test_the_table_marks_the_open_head_and_is_of_the_muted_run():
    table = heads(mute="0.2", layer=1, head=0).parts["table"]
    columns = table.columns
    assert table.opened == 12
    assert [columns[name].cells[2] for name in ("head", "entropy", "self")] == [2, None, None]
    repeated = model("transformer-classifier").run(REPEATED, mute=[("encoder", 0, 2)])["encoder"]
    expected = 100 * head_table(repeated, repeated)["duplicate"]
    assert columns["duplicate"].cells[3:] == pytest.approx(expected[3:].tolist(), abs=1e-3)
    assert heads(head="mean").parts["table"].opened is None


def test_every_way_to_open_a_head_brings_it_into_view():
    shown = heads(effects=1)
    maps = [shown[f"figure-{key}"].content.options["actions"] for key in ("thumbnails", "effects")]
    ranked = next(node for node in shown.parts["pair"].walk() if node.tag == "button")
    ways = [shown.parts["table"].clicked(5), ranked.attributes["action"], *(m[0][1] for m in maps)]
    assert all(shown[action["reveal"]] is shown["opened-head"] for action in ways)


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"metric": "bad day, good"}, "“bad day” is 2 tokens"),
        ({"metric": "good, food, cat"}, "one word, or two"),
        ({"method": "patch", "against": "good"}, "equally many tokens"),
    ],
)
def test_what_cannot_be_measured_is_refused_before_the_click(tmp_path, values, said):
    own = tiny.saved(tmp_path, "gpt2")
    before, after = (text_of(heads(own=own, effects=at, **values).parts["effects"]) for at in "01")
    assert before == after and said in before
    assert "in turn" not in before and "target" not in before


def test_an_experiment_is_explained_only_while_the_page_shows_it(tmp_path):
    link = next(node for node in heads()["names"].walk() if node.tag == "a")
    values = dict(parse_qsl(urlsplit(link.attributes["href"]).query))
    values["own"] = tiny.saved(tmp_path, "gpt2")
    for change, holds in (({}, 1), ({"layer": 1}, 1), ({"method": "zero"}, 0), ({"mute": 0.1}, 0)):
        effects = Shown("heads", **values | change).parts["effects"]
        assert text_of(effects).count("say Mary") == holds


def test_each_experiments_link_leads_to_just_one_node(tmp_path):
    own = tiny.saved(tmp_path, "gpt2")
    for link in (node for node in heads().nodes if node.tag == "a"):
        url = urlsplit(link.attributes["href"])
        values = dict(parse_qsl(url.query)) | {"own": own, "text": "a good food"}
        shown = Shown(url.path, **values | {"method": "zero", "metric": "", "window": 1})
        _, result, *_ = link.attributes["action"]["reveal"].split(", ")
        assert [node.attributes.get("key") for node in shown.nodes].count(result) == 1, result


def test_heads_that_share_keys_are_marked():
    shown = Shown("heads", model="rotary-decoder", layer=1, head=4)
    layout = shown["figure-thumbnails"].content.drawing.layout
    assert [each["x0"] for each in layout["shapes"] if each["type"] == "line"] == [2.5]
    assert [each["text"] for each in layout["annotations"]] == ["key head 0", "key head 1"]
    assert "Head 4 reads key head 1. In this layer, heads 3–5 share" in shown.text
    assert "key head" not in Shown("heads", head=1).text
