"""What the pages say of the bundled translator, and the larger one that they offer."""

import pytest

from attn_lab.shared import hosting
from reading import Shown, text_of
from support import model

LARGER = "Get the larger opus-mt (about 300 MB)"


@pytest.mark.parametrize("page", ["overview", "translate"])
@pytest.mark.parametrize("text", ["量子计算机改变了密码学。", "I like the zorblax telescope."])
def test_just_the_unsure_words_of_a_translation_are_marked(page, text):
    translator = model("transformer-translator")
    trace, shown = translator.run(text), Shown(page, text=text)
    suggestion = shown["target"].children[1]
    assert text_of(suggestion) == trace.prediction.text

    marked = [not isinstance(part, str) for part in suggestion.children for _ in text_of(part)]
    pieces = zip(trace["decoder"].query_axis.tokens[1:], trace.prediction.steps, strict=False)
    starts = [piece.start for piece, step in pieces if step.probability < translator.unsure_below]
    assert starts and all(marked[start] for start in starts)
    assert 0 < sum(node.attributes.get("class") == "unsure" for node in shown.nodes) <= len(starts)
    assert "small model" in shown.text


def test_a_sure_translation_has_no_mark():
    suggestion = Shown("overview", text="我喜欢这本书。")["target"].children[1]
    assert suggestion.children == ("I like this book.",)


@pytest.mark.parametrize(("text", "way"), [("good", "en-zh"), ("好吃", "zh-en")])
def test_the_offer_names_the_direction_and_obeys_the_list(monkeypatch, text, way):
    name = f"Helsinki-NLP/opus-mt-{way}"
    assert Shown("overview", text=text).button(LARGER).attributes["action"]["template"] == name
    for listed, offered in (([], False), ([name], True)):
        monkeypatch.setattr(hosting, "_allowed", None)  # restored afterwards
        hosting.configure("0.0.0.0", listed)
        assert (LARGER in Shown("translate", text=text).text) == offered
