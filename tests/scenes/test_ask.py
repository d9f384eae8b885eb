import math

import pytest

import attn_core as ac
import tiny
from attn_core.analysis.answers import Answer
from attn_core.text.chat import chat_of
from attn_core.trace import trace_from
from attn_lab.controls.sentence_map import exchange
from attn_lab.strings import in_language
from reading import Shown, text_of

SENTENCES = ["The cat sat on the mat.", "The food was <b>good</b>!", "菜很好吃。"]
PASSAGE, QUESTION = " ".join(SENTENCES), "A bad day?"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny.saved_chat(tmp_path_factory.mktemp("chat"))


def asked(model, **values):
    usual = {"passage": PASSAGE, "question": QUESTION, "asked": 1, "new": 3}
    return Shown("ask", own=model, **usual | values)


def test_without_a_model_that_writes_it_offers_chat_models():
    text = text_of(Shown("ask", asked=1).parts["prompt"])
    assert "needs a model that writes answers" in text
    assert "SmolLM2" in text and "Qwen" in text and "bert-base" not in text


def test_nothing_runs_until_one_asks(folder):
    assert set(Shown("ask", own=folder).parts) & {"answer", "passage", "map"} == set()


@pytest.mark.parametrize("method", ["attention", "mean-attention", "leave-one-out"])
@pytest.mark.parametrize("pick", ["", "1"])
def test_the_ranking_is_that_of_the_chosen_words(folder, method, pick):
    shown = asked(folder, answer="good food", system="Say it.", method=method, pick=pick)
    answer = Answer(tiny.chat_model(), chat_of(f"{PASSAGE}\n\n{QUESTION}", "Say it."), "good food")
    tokens = answer.axis.tokens
    food = [at for at, token in enumerate(tokens) if token.end > tokens[0].start + len("good")]
    top = answer.words[answer.scores(method, food if pick else None).argmax()].label
    assert text_of(shown["ranking"].children[0]).endswith(top)
    links = [node for node in shown["sentences-of-the-prompt"].walk() if node.tag == "a"]
    assert list(map(text_of, links)) == ["Say it.", *SENTENCES, QUESTION]


def test_a_masked_sentence_stands_beside_a_random_one(folder):
    shown = asked(folder, answer="a", masked=0)
    answer = Answer(tiny.chat_model(), chat_of(f"{PASSAGE}\n\n{QUESTION}"), "a", 3)
    for key, at in (("chosen", 0), ("random", answer.another(0))):
        percent = next(node for node in shown[key].walk() if node.tag == "b").attributes["title"]
        expected = 100 * math.exp(answer.masked(at).logs.sum())
        assert float(percent[:-1]) == pytest.approx(expected, rel=0.01)
        assert SENTENCES[at] in text_of(shown[key])


@pytest.mark.parametrize("family", ["chat", "gpt2", "t5"])
@pytest.mark.parametrize("masked", [None, 1])
def test_a_saved_trace_is_the_run_that_is_shown_and_names_its_question(
    folder, tmp_path, family, masked
):
    own = folder if family == "chat" else tiny.saved(tmp_path, family)
    passage = "The cat sat. A good film. The food."
    shown = asked(own, passage=passage, question="Say it. A bad day", answer="good", masked=masked)
    saved = trace_from(shown["figure-sentences"].content.drawing.trace.to_bytes())
    attention, start = saved["cross" if family == "t5" else "decoder"], saved.text.index("film")
    film = [token.start <= start < token.end for token in attention.key_axis.tokens].index(True)
    weights = attention.weights[..., film]
    assert weights.any() == (masked is None)
    with in_language("en"):
        head = text_of(exchange(saved))
    assert head.startswith(f"QuestionSay it. A bad dayAnswer{saved.prediction.text.strip()}")
    for text in (head, text_of(shown.parts["map"])):
        assert ("masked: “A good film.”" in text) == (masked == 1)
    if masked:
        assert saved.prediction.text in text_of(shown["chosen"])


def test_a_masked_sentences_line_break_is_accounted_for(folder):
    shown = [asked(folder, passage="好吃。很好。", answer="a", masked=at) for at in (0, 1)]
    assert ["line break" in text_of(each.parts["map"]) for each in shown] == [False, True]


def test_only_a_question_heads_a_trace(folder, tmp_path):
    gpt2 = ac.load(tiny.saved(tmp_path, "gpt2"))
    with in_language("en"):
        assert exchange(gpt2.run("The cat sat", max_new_tokens=2)) is None
        assert exchange(tiny.any_model("transformer-translator").run("Is it good?")) is None
        chat = ac.load(folder).run(chat_of("The cat sat. Say it.", "A day."), target="good")
        assert text_of(exchange(chat)) == "QuestionSay it.Answergood"


def test_what_was_typed_stays_whichever_way_a_model_is_chosen(folder, tmp_path):
    for own in ("", "nobody/nothing", tiny.saved(tmp_path, "bert"), folder):
        shown = Shown("ask", own=own)
        assert shown["box-passage"] and shown["box-question"]
        assert ("disabled" in shown["ask"].attributes) == (own != folder)
        found = [node.attributes.get("action", {}) for node in shown.nodes]
        switches = [action for action in found if "own" in action.get("put", {})]
        assert switches
        for action in switches:
            assert "startOver" not in action and {"asked", "layer"} <= set(action["put"])
            assert not {"passage", "question", "system", "answer"} & set(action["put"])


def test_a_long_passage_is_drawn_by_sentences(folder):
    shown = asked(folder, passage=f"{PASSAGE} " * 20, row=4, column=1)
    assert shown["figure-sentences"] and shown["figure-words"]
    assert f"From “{SENTENCES[1]}” to “{SENTENCES[1]}”" in shown.text


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"passage": "好" * 3000}, "the limit is 4,096"),
        ({"passage": " ", "question": " "}, "Type a question first"),
    ],
)
def test_a_prompt_that_cannot_be_read_keeps_its_boxes(folder, values, said):
    shown = asked(folder, **values)
    assert said in shown.text
    assert shown["box-passage"]


@pytest.mark.parametrize("family", ["t5", "gpt2", "bloom", "qwen3.5"])
def test_models_without_a_template_read_the_plain_text(family, tmp_path):
    folder = tiny.saved(tmp_path, family)
    shown = asked(folder, passage="The cat sat. A good film.", answer="good", masked=0)
    assert ("Read-only" if family == "bloom" else "with this sentence masked") in shown.text
    assert "the question would be cut off" in asked(folder, passage="a good film. " * 200).text


def test_nonsense_in_the_link_falls_back(folder):
    nonsense = dict.fromkeys(("pick", "masked", "method", "row", "column", "layer", "head"), "<b>")
    plain, shown = asked(folder), asked(folder, **nonsense)
    for part in ("answer", "passage", "test", "map"):
        assert text_of(shown.parts[part]) == text_of(plain.parts[part])
