"""Models that write in a way of their own: by their settings, after a language, or in bytes."""

import warnings

import pytest
import torch
import transformers as hf

import attn_core as ac
import tiny

TEXT, MOST = "the food was good, the food was", 12
BYT5 = {"vocab_size": 384, "eos_token_id": 1}
PIECES = [(piece, -1.0) for piece in ("<s>", "<pad>", "</s>", "<unk>", "▁", "▁a", "▁bad", "▁day")]


def stock_ids(stock, **settings):
    ids = tiny.tokenizer()(TEXT, return_tensors="pt").input_ids
    return stock.generate(ids, max_new_tokens=MOST, do_sample=False, **settings)[0].tolist()


@pytest.mark.filterwarnings("ignore:Unfeasible length")
@pytest.mark.parametrize("family", ["gpt2", "t5", "bart", "bloom"])
def test_a_remark_comes_just_where_the_models_settings_change_the_text(family):
    stock, outcomes = tiny.network(family), set()
    plain = stock_ids(stock)
    first = len(plain) - MOST
    for name, value, end in [
        *[("no_repeat_ngram_size", size, 2) for size in (1, 2, 30)],
        *[("repetition_penalty", penalty, 2) for penalty in (1.00001, 1.2, 9.0)],
        ("encoder_no_repeat_ngram_size", 1, 2),
        ("encoder_repetition_penalty", 9.0, 2),
        *[("min_new_tokens", least, plain[first]) for least in (0, 1)],
        *[("min_length", least, plain[first]) for least in (first, first + 1)],
    ]:
        stock = tiny.network(family)
        stock.generation_config.eos_token_id = end
        greedy = stock_ids(stock)
        setattr(stock.generation_config, name, value)
        pairs = enumerate(zip(greedy, stock_ids(stock), strict=False))
        expected = [at - first for at, (one, other) in pairs if one != other][:1]
        model = ac.load(stock, tokenizer=tiny.tokenizer())
        with warnings.catch_warnings(record=True, action="always") as received:
            trace = model.run(TEXT, max_new_tokens=MOST)
        assert list(trace.prediction.ids) == [id_ for id_ in greedy[first:] if id_ != end]
        assert [each.step for each in trace.remarks] == expected, name
        said = [str(each.message) for each in received if each.category is ac.RunWarning]
        assert [f"{name}={value}" in each for each in said] == [True] * len(expected)
        assert model.run(TEXT, target="a a a a").remarks == ()
        outcomes.add(bool(expected))
    assert outcomes == {False, True}


@pytest.mark.filterwarnings("ignore::attn_core.RunWarning")
def test_each_row_of_a_batch_has_its_own_remark():
    stock = tiny.network("gpt2")
    stock.generation_config.no_repeat_ngram_size = 2
    model = ac.load(stock, tokenizer=tiny.tokenizer())
    changes = [{"max_new_tokens": MOST, "mask": f"own & window({size})"} for size in (0, 2, 30)]
    together = [[each.step for each in run.remarks] for run in model.run_each(TEXT, changes)]
    assert together == [[each.step for each in model.run(TEXT, **one).remarks] for one in changes]
    assert len(set(map(tuple, together))) > 1


def translator(kind, forced):
    """The stock network, our model, and the id of German."""
    tokenizer = tiny.tokenizer("bytes") if kind is None else kind(vocab=list(PIECES))
    german = tokenizer.convert_tokens_to_ids("<mask>" if kind is None else "de_DE")
    stock = hf.MBartForConditionalGeneration(hf.MBartConfig(**tiny.BART)).eval()
    stock.generation_config.forced_bos_token_id = german if forced else None
    if not forced:
        stock.generation_config.decoder_start_token_id = german
    return stock, ac.load(stock, tokenizer=tokenizer), german


@pytest.mark.parametrize(
    ("kind", "forced"),
    [
        (hf.MBart50Tokenizer, True),  # it puts the source's language before a target
        (hf.MBartTokenizer, True),  # and this one after its end
        (hf.MBartTokenizer, False),
        (None, True),
    ],
)
def test_a_target_follows_what_the_model_itself_begins_with(kind, forced):
    stock, model, german = translator(kind, forced)
    words = model.tokenizer.stock("a bad day", add_special_tokens=False).input_ids
    read = [*[2] * forced, german, *words]
    with torch.no_grad():
        source = torch.tensor([model.read("a day").ids])
        shares = stock(source, decoder_input_ids=torch.tensor([read])).logits[0].softmax(dim=-1)
    trace = model.run("a day", target="a bad day")
    assert list(trace.prediction.ids) == read[1:]
    assert [step.probability for step in trace.prediction.steps] == pytest.approx(
        shares[range(len(read)), [*read[1:], 2]].tolist(), rel=1e-3
    )
    begun = len(read) - len(words)
    assert trace["decoder"].queries[:begun] == model.run("a day")["decoder"].queries[:begun]
    assert len(model.run("a day", target="a " * 99)["decoder"].queries) <= model.max_tokens


def test_a_start_token_that_is_forced_too_is_read_once():
    stock = tiny.network("bart")
    stock.generation_config.forced_bos_token_id = 1
    trace = ac.load(stock, tokenizer=tiny.tokenizer()).run("a day", target="good")
    assert trace["decoder"].queries == ["[start]", "<s>", "good"]


def test_m2m100_opens_without_a_target_language(tmp_path):
    tiny.marian_tokenizer(tmp_path)
    tokenizer = hf.M2M100Tokenizer(str(tmp_path / "vocab.json"), str(tmp_path / "pieces.spm"))
    stock = hf.M2M100ForConditionalGeneration(hf.M2M100Config(**tiny.BART)).eval()
    stock.generation_config.forced_bos_token_id = tokenizer.get_lang_id("de")
    trace = ac.load(stock, tokenizer=tokenizer).run("a day", target="a")
    assert trace["decoder"].queries[:2] == ["[start]", "__de__"]
    assert "__en__" not in trace["decoder"].queries


@pytest.fixture(scope="module")
def byt5(tmp_path_factory):
    folder = tmp_path_factory.mktemp("byt5")
    for part in (tiny.network("t5", **BYT5), hf.ByT5Tokenizer()):
        part.save_pretrained(folder)
    return ac.load(folder)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("A É好", "A ÉÉ好好好"),
        ("Ｋ\ud800à\n", "ＫＫＫ\ud800\ud800\ud800àà\n"),
        ("a<extra_id_0>b", ["a", "<extra_id_0>", "b"]),
        ("a</s>", "a"),
    ],
    ids=range(4),
)
@pytest.mark.filterwarnings("ignore:This sequence already has")
def test_byt5_labels_each_byte_with_its_character(byt5, text, labels):
    trace = byt5.run(text, target=text)
    assert trace["encoder"].keys == [*labels, "</s>"]
    assert trace["decoder"].keys == ["[start]", *labels]


def test_byt5_writes_as_the_stock_model_and_spells_its_bytes(byt5):
    inputs = hf.ByT5Tokenizer()("好 day", return_tensors="pt")
    written = tiny.network("t5", **BYT5).generate(**inputs, max_new_tokens=5)
    assert list(byt5.run("好 day", max_new_tokens=5).prediction.ids) == written[0, 1:].tolist()
    ids = inputs.input_ids[0, :5].tolist()
    text, tokens = byt5.tokenizer.written([], ids)
    assert (text, [token.label for token in tokens]) == ("好 d", [*"好好好 d"])
    assert list(map(byt5.tokenizer.candidate, ids[2:])) == [f"[bytes {ids[2]}]", " ", "d"]
