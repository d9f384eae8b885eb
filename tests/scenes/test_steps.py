"""Step by step: its diagram, and its formulas against the run's own numbers."""

import base64
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from attn_core import annotated_decoder
from attn_lab.pages.steps.decoder import around_attention
from attn_lab.pages.steps.paths import PATHS
from attn_lab.server import exports
from attn_lab.state.models import Models
from attn_lab.state.request import Request
from reading import Shown, text_of
from support import AWKWARD, CHINESE, ENGLISH, model, softmax

STAGES = {name: path.stages(Models(Request("steps"))) for name, path in PATHS.items()}


@pytest.mark.parametrize(
    ("path", "stage"),
    [(name, stage) for name, stages in STAGES.items() for stage in stages],
    ids=lambda each: getattr(each, "name", each),
)
def test_every_stage_shows_its_formula_shapes_and_values(path, stage):
    shown = Shown("steps", path=path, stage=stage.name, layer=1, text=CHINESE)
    assert shown.parts["formula"] == stage.formula
    assert shown.text.count("shape (") == len(stage.values)
    assert shown.figures >= len(stage.values) or stage.name == "vocabulary"  # that is a table
    box = shown[f"box-{PATHS[path].map_name}-{stage.name}"]
    assert box.attributes["aria-pressed"] == "true"


@pytest.mark.parametrize("path", ["encoder", "source", "decoder", "cross"])
def test_the_formulas_hold_for_the_values_that_are_shown_beside_them(path):
    name, map_name = PATHS[path]
    trace, block = model(name).run(ENGLISH, detail=True), model(name).block(map_name)
    seen = {key[2]: values for key, values in trace.detail.items() if key[:2] == (map_name, 0)}
    weights, allowed = trace[map_name].weights[0], trace[map_name].allowed[0]

    def same(one, other):
        np.testing.assert_allclose(one, other, atol=2e-3)

    def normalises(given, result):
        """Whether one of the network's LayerNorms makes the one of the other."""
        norms = [m for m in model(name).network.modules() if isinstance(m, torch.nn.LayerNorm)]
        made = (
            F.layer_norm(torch.tensor(given), m.normalized_shape, m.weight, m.bias, m.eps)
            for m in norms
        )
        return any(np.allclose(each.detach(), result, atol=2e-3) for each in made)

    same(seen["scores"], seen["q"] @ seen["k"].swapaxes(1, 2) / np.sqrt(seen["q"].shape[-1]))
    same(weights, softmax(np.where(allowed, seen["scores"], -np.inf)))
    same(seen["mixed"], weights @ seen["v"])
    same(seen["joined"], np.concatenate(seen["mixed"], axis=-1))
    assert not block.pre_norm and normalises(seen["stream"] + seen["projected"], seen["added"])
    if map_name != "cross":
        same(seen["summed"], seen["tokens"] + seen["positions"])
        assert normalises(seen["summed"], seen["stream"])
    assert seen["stream"].shape[1] == block.width
    assert (seen["hidden"].shape[1] if "hidden" in seen else None) == block.hidden


def test_the_diagram_has_the_sentences_shapes():
    trace = model("transformer-classifier").run(ENGLISH, detail=True)
    count, width = len(trace.source) + 2, trace.detail["encoder", 0, "q"].shape[-1]
    shown = Shown("steps", text=ENGLISH)
    assert text_of(shown["box-encoder-scores"]).endswith(f"{count} × {count}")
    assert text_of(shown["box-encoder-mix"]).endswith(f"{count} × {width}")
    assert text_of(shown["box-encoder-class"]).endswith("3")


def test_a_translators_diagram_leads_to_all_three_maps():
    shown = Shown("steps", path="decoder")
    assert shown["box-encoder-qkv"].attributes["action"]["put"]["path"] == "source"
    assert shown["box-cross-qkv"].attributes["action"]["put"]["path"] == "cross"


def test_a_followed_token_names_whom_it_reads():
    attention = model("transformer-classifier").run(ENGLISH)["encoder"]
    row = attention.weights[1, 2, 4]
    said = f"takes most from “{attention.keys[row.argmax()]}” {row.max():.0%}"
    assert said in Shown("steps", text=ENGLISH, layer=1, head=2, follow="source.4").text
    assert "takes most" not in Shown("steps", text=ENGLISH, follow="source.400").text


@pytest.mark.parametrize("path", PATHS)
def test_the_diagram_saves_as_an_svg_in_which_text_stays_text(path):
    diagram = Shown("steps", path=path, text="<b> \x07 " + AWKWARD)["diagram"]
    svg = ElementTree.fromstring(base64.b64decode(exports.saved(diagram, ".svg", "en")["content"]))
    tags = {each.tag.removeprefix("{http://www.w3.org/2000/svg}") for each in svg.iter()}
    assert tags == {"svg", "title", "rect", "g", "text", "image", "polyline", "polygon"}
    assert "<" in "".join(svg.itertext())


SOUP = "My cat never liked the unbelievable soup."


def drawn(shown, key):
    return shown[f"figure-{key}"].content.drawing


def test_a_cross_row_is_named_by_what_it_read_and_produced():
    asked = {"path": "cross", "text": "I like tea.", "target": "我喜欢茶。", "stage": "softmax"}
    attention = model("transformer-translator").run("I like tea.", target="我喜欢茶。")["cross"]
    read, produced, key = *attention.queries[1:3], attention.keys[1]
    shown = Shown("steps", **asked, row=1, column=1, follow="target.1")
    assert f"To produce “{produced}” after “{read}”, the decoder looks at “{key}”" in shown.text
    assert f"To produce “{produced}” after it" in shown.text
    assert produced in drawn(shown, "grid").layout["yaxis2"]["ticktext"][1]

    strongest = attention.weights[0, 0, :, 1].argmax()
    name = " → ".join([*attention.queries, "[end]"][strongest : strongest + 2])
    assert f"most: “{name}”" in Shown("steps", **asked, layer=0, head=0, follow="source.1").text


def test_a_padding_rows_cell_has_the_weight_that_its_stage_draws():
    cell = {"text": SOUP, "row": 999, "column": 1}
    before = Shown("steps", stage="softmax", **cell)
    weight = drawn(before, "grid").data[0]["z"][-1, 1]
    assert weight > 0 and f"the weight: {weight:.1%}" in text_of(before["arithmetic"])
    assert "will set that weight to 0" in before.text
    assert "exactly 0" in text_of(Shown("steps", stage="query_mask", **cell)["arithmetic"])
    in_padding = Shown("steps", stage="softmax", **cell | {"column": 999})
    assert "exactly 0" in text_of(in_padding["arithmetic"]) and "will set" not in in_padding.text


@pytest.mark.parametrize(("start", "end"), [("encoder", "bilstm"), ("bilstm", "cross")])
def test_a_followed_word_stays_the_same_word_in_another_model(start, end):
    position = model(PATHS[start].model).read(SOUP).axis.labels.index("soup")
    shown = Shown("steps", text=SOUP, path=start, follow=f"source.{position}")
    button = next(each for each in shown["path"].children if each.attributes["value"] == end)
    follow = button.attributes["action"]["put"]["follow"]
    assert "column for “soup”" in Shown("steps", text=SOUP, path=end, follow=follow).text


@pytest.mark.parametrize("stage", STAGES["bilstm"][:-1], ids=lambda each: each.name)
def test_a_shape_is_that_of_its_picture(stage):
    shown = Shown("steps", text=SOUP, path="bilstm", stage=stage.name)
    for picture in shown.parts["values"].children:
        first = next(node.content for node in picture.walk() if node.content)
        assert f"shape {first.drawing.data[0]['z'].shape}" in text_of(picture)


@pytest.mark.parametrize(
    ("space", "said"), [(2, "Two padding"), (1, "One padding"), (0, "no padd")]
)
def test_the_padding_that_is_told_of_is_there(space, said):
    classifier = model("transformer-classifier")
    text = "good " * (classifier.max_tokens - space - len(classifier.read("good").ids) + 1)
    shown = Shown("steps", text=text)
    assert said in shown.text and text_of(shown["diagram"]).count("[pad]") == space


def test_a_followed_token_is_outlined_in_the_large_pictures_too():
    def outlines(stage, key, **values):
        shapes = drawn(Shown("steps", text=SOUP, stage=stage, **values), key).layout["shapes"]
        return {(each["y0"], each["x0"]) for each in shapes if each["type"] == "rect"}

    assert outlines("qkv", "value0", follow="source.3") == {(2.5, -0.5)}
    assert outlines("softmax", "grid", follow="source.3") >= {(2.5, -0.5), (-0.5, 2.5)}
    assert not outlines("qkv", "value0")


def test_a_long_translations_diagram_has_every_token_the_whole_result_and_the_head():
    text, target = "I like tea and you like coffee. " * 5, "我喜欢茶，而你喜欢咖啡。" * 4
    shown = Shown("steps", path="cross", text=text, target=target, layer=1, head=2)
    attention = model("transformer-translator").run(text, target=target)["cross"]
    assert shown[f"token-source.{len(attention.keys) - 1}"]
    assert shown[f"token-target.{len(attention.queries) - 1}"]
    last_box = text_of(shown["diagram"]).rpartition("Next token")[2]
    assert target in last_box and "Layer 1, head 2" in text_of(shown["diagram"])


def test_the_next_token_table_holds_each_rows_candidates():
    steps = model("transformer-translator").run(ENGLISH).prediction.steps
    _, *rows = Shown("steps", text=ENGLISH, path="cross", stage="vocabulary")["candidates"].children
    shown = [[text_of(cell.children[0]) for cell in row.children[1:]] for row in rows]
    assert shown == [[each.token for each in step.candidates] for step in steps]


ROTARY = {"path": "rotary", "text": SOUP, "layer": 2, "head": 4}


def test_the_decoders_block_is_drawn_in_its_true_order():
    order = "embeddings norm qkv turn share scores causal_mask softmax mix join add second_norm"
    order += " feed_forward second_add last_norm vocabulary"
    assert [stage.name for stage in STAGES["rotary"]] == order.split()
    assert not any("b_" in stage.formula or "GELU" in stage.formula for stage in STAGES["rotary"])


@pytest.mark.parametrize("positions", [True, False])
def test_the_values_around_the_decoders_attention_lead_to_the_runs_own(positions):
    decoder = model("rotary-decoder")
    trace = decoder.run(SOUP, detail=True, positions=positions)
    seen, network = around_attention(trace, decoder.read(SOUP).ids), annotated_decoder.load()[0]
    logits = seen["decoder", 5, "last_normed"] @ network.embed_tokens.weight.detach().numpy().T
    np.testing.assert_allclose(logits, trace.detail["output", 0, "logits"], atol=2e-3)
    q = seen["decoder", 3, "input"] @ network.layers[3].self_attn.q_proj.weight.detach().numpy().T
    recorded = np.concatenate(trace.detail["decoder", 3, "q_unturned"], axis=-1)
    np.testing.assert_allclose(q, recorded, atol=2e-3)


def test_the_turn_is_shown_before_and_after():
    detail = model("rotary-decoder").run(SOUP, detail=True).detail
    shown = Shown("steps", **ROTARY, stage="turn")
    for at, name in enumerate(("q_unturned", "k_unturned", "q", "k")):
        z = drawn(shown, f"value{at}").data[0]["z"]
        np.testing.assert_allclose(z, detail["decoder", 2, name][4], atol=1e-4)
    assert "in key head 1, which query heads 3–5 read" in shown.text
    assert "are now not turned" in Shown("steps", **ROTARY, positions=0).text


def test_shared_keys_and_values_are_shown_once_for_each_key_head():
    detail = model("rotary-decoder").run(SOUP, detail=True).detail
    shown = Shown("steps", **ROTARY, stage="share")
    assert len(shown.parts["values"].children) == 4 and "reads key head 1" in shown.text
    for at, (name, head) in enumerate([("k", 2), ("v", 2), ("k", 5), ("v", 5)]):
        z = drawn(shown, f"value{at}").data[0]["z"]
        np.testing.assert_allclose(z, detail["decoder", 2, name][head], atol=1e-4)
