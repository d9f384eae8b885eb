"""Published models that answer, find spans and tag. `make test-real` runs these."""

import pytest
import torch
import transformers

import attn_core as ac
from attn_core.text.chat import chat_of
from benchmarks.passages import passage

pytestmark = pytest.mark.real

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def smol():
    return ac.load(SMOL)


@pytest.mark.parametrize(("sentences", "tokens"), [(5, 100), (218, 2500)])
def test_greedy_text_equals_stock_generate(smol, sentences, tokens):
    messages = passage("dev", 0, sentences).messages
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOL)
    stock = transformers.AutoModelForCausalLM.from_pretrained(SMOL, dtype=torch.float32)
    inputs = tokenizer.apply_chat_template(
        messages, add_generation_prompt=True, return_tensors="pt"
    )
    length = inputs["input_ids"].shape[1]
    assert length == pytest.approx(tokens, rel=0.1)
    written = stock.generate(**inputs, max_new_tokens=20, do_sample=False)[0, length:]
    found = smol.run(messages, max_new_tokens=20).prediction.text
    assert found == tokenizer.decode(written, skip_special_tokens=True)


def test_the_templates_markers_are_no_words(smol):
    words = ac.importance(smol, chat_of("Name a fruit.", "Be brief."), "attention")["word"]
    assert list(words) == ["Be", "brief", ".", "Name", "a", "fruit", "."]


def test_hiding_the_answer_changes_the_span():
    model = ac.load("distilbert/distilbert-base-cased-distilled-squad")
    question, text = "Where does Anna live?", "Boris lives in Oslo. Anna lives in Lisbon."
    trace = model.run(question, pair=text)
    assert trace.prediction.label == "Lisbon"
    hidden = ac.masks.hide(trace["encoder"].keys.index("Anna"))
    after = model.run(question, pair=text, mask=hidden).prediction
    assert after.probabilities.get("Lisbon", 0) < trace.prediction.probabilities["Lisbon"] - 0.05


def test_a_tagger_needs_the_words_around_a_name():
    model, text = ac.load("dslim/bert-base-NER"), "George Washington never went to Washington."
    spans = model.run(text).prediction.spans
    assert [(span.text, span.label) for span in spans] == [
        ("George Washington", "PER"),
        ("Washington", "LOC"),
    ]
    alone = model.run(text, mask="window(0)").prediction.spans
    assert [span[:4] for span in alone] != [span[:4] for span in spans]
