"""Links made with version 0.1 keep working. Add to these lists; remove nothing."""

from urllib.parse import parse_qsl

import pytest

import tiny
from attn_lab.controls.nodes import Node, Table
from attn_lab.pages.navigation import PAGES
from attn_lab.server import wire
from attn_lab.state.request import SHARED
from attn_lab.state.session import Session
from reading import Shown
from support import model

TEXT = "The unbelievably good soup came late."
LONG = "good+food+and+slow+service+" * 8
MODELS = "transformer-classifier|bilstm-classifier|transformer-translator|luong-translator"
TRANSLATORS = "transformer-translator|luong-translator"
CLASSIFIERS = "transformer-classifier|bilstm-classifier"
HEADS = "0|1|mean"
HARD = "soft|argmax|draw"
OF_A_HEAD = "summary=weights|rollout|norms form=map|lines vectors=0|1"

# A link, and the parameters that act there. Each value must give a page of its own.
LINKS = {
    "overview": "text=good|bad lang=en|zh unit=pieces|words direction=auto|zh-en|en-zh "
    f"target=好|坏 encoder_layer=0|5 encoder_head={HEADS}|11 decoder_layer=0|2 "
    f"decoder_head={HEADS}|3 cross_layer=0|2 cross_head={HEADS}|3",
    "heads?text=" + LONG: "from=2|3 to=20|21",
    "classify?text=good": "own={bert}|{other}",
    "classify?text=good&own={bert}": "labels=a,b|c,d pair=cat|film tokenizer={bert}|{bytes}",
    "compare?own={gpt2}": "new=1|2",
    "compare": f"lesson=masks|hide|padding|future|hard model={MODELS} map=encoder|pooling "
    f"layer=0|5 head={HEADS}|11 panels=2|3|4 difference=0|1 pad=1|2",
    "compare?model=transformer-translator": "map=encoder|decoder|cross fixed=0|1",
    "compare?panels=4&pad=2&text=good": "mask{n}=full|causal hard{n}=" + HARD + " "
    "temperature{n}=0.5|2 keys{n}=0|1 queries{n}=0|1 pooling{n}=0|1",
    "compare?panels=4&text=good&mask{n}=hide(1)": "unpool{n}=0|1",
    "compare?panels=4&text=good&hard{n}=draw": "seed{n}=1|2",
    "compare?panels=4&text=good&model=luong-translator": "mode{n}=global|local-m|local-p",
    "steps": "path=encoder|decoder|cross|bilstm",
    "steps?stage=scores": "layer=0|5 head=0|11 row=1|2 column=1|2",
    "steps?path=encoder": "stage=embeddings|qkv|scores|key_mask|softmax|query_mask|mix|join|"
    "add_norm|feed_forward|pooled|class",
    "steps?path=decoder": "stage=embeddings|norm|qkv|scores|causal_mask|softmax|mix|join|add",
    "steps?path=cross": "stage=two_inputs|qkv|scores|key_mask|softmax|mix|join|add|"
    "feed_forward|vocabulary",
    "steps?path=bilstm": "stage=embeddings|states|tanh|scores|alpha|sum|squash|class",
    "classify": f"hard=argmax|draw temperature=0.5|2 layer=0|5 head={HEADS} model={CLASSIFIERS} "
    "class=negative|positive edit=good|bad",
    "classify?hard=draw": "seed=1|2",
    "classify?edit=bad": f"edit_layer=0|5 edit_head={HEADS}",
    "translate": f"view=loop|hard|local step=1|2 decoder_layer=0|2 decoder_head={HEADS} "
    f"cross_layer=0|2 cross_head={HEADS}",
    "translate?view=hard": f"model={TRANSLATORS} hard=argmax|draw temperature=0.5|2",
    "translate?view=hard&hard=draw": "seed=1|2",
    "heads": "model=transformer-classifier|transformer-translator layer=0|5 head=0|11 "
    f"mute=4.11|4.11,5.5 click=open|mute {OF_A_HEAD}",
    "heads?form=lines": "hide_special=0|1",
    "heads?model=transformer-translator": "map=encoder|decoder|cross",
    "dataset": "example=0|1",
    "dataset?example=1": f"view=predictions|masks|words model={CLASSIFIERS} find=soup|film "
    "class=0|1 label=0|1 mistakes_first=0|1 mask1=full|causal",
    "dataset?example=1&view=masks": "mask1=full|causal mask2=full|causal",
    "trace": f"map=encoder|pooling head={HEADS}",
    "trace?head=0": "layer=0|5 summary=weights|rollout form=map|lines vectors=0|1",
    "trace?head=0&form=lines": "hide_special=0|1",
}
CASES = [
    (link.replace("{n}", str(n)), *parameter.replace("{n}", str(n)).split("="))
    for link, parameters in LINKS.items()
    for parameter in parameters.split()
    for n in ((1, 2, 3, 4) if "{n}" in parameter else (0,))
]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    made = {"bert": "bert", "other": "distilbert", "gpt2": "gpt2"}
    saved = {name: tiny.saved(tmp_path_factory.mktemp(name), made[name]) for name in made}
    tiny.tokenizer("bytes").save_pretrained(folder := tmp_path_factory.mktemp("bytes"))
    return saved | {"bytes": folder}


@pytest.fixture(scope="module")
def session():
    session = Session()
    session.keep("a.trace", model("transformer-classifier").run(TEXT, detail=True).to_bytes())
    return session


@pytest.fixture
def pages(folders, session):
    """How many different pages a link gives, with each of these values for a parameter."""

    def page(link):
        name, _, query = link.format(**folders).partition("?")
        shown = Shown(name, session, **{"text": TEXT} | dict(parse_qsl(query)))
        assert "problem" not in shown.parts, shown.text
        shown.parts.pop("opening", None)  # it tells of a model's loading, the first time
        nodes = [part for part in shown.parts.values() if isinstance(part, Node)]
        tables = [part.columns for part in shown.parts.values() if isinstance(part, Table)]
        return wire.encoded(nodes) + repr(tables)

    def count(link, name, values):
        link += "&" if "?" in link else "?"
        return len({page(f"{link}{name}={each}") for each in values})

    return count


@pytest.mark.parametrize(("link", "name", "values"), CASES, ids=lambda part: part[:40])
def test_each_value_of_a_parameter_acts(pages, link, name, values):
    assert pages(link, name, values.split("|")) == len(values.split("|"))


@pytest.mark.parametrize("link", LINKS, ids=lambda link: link[:40])
def test_a_parameter_that_was_dropped_would_show(pages, link):
    assert pages(link.replace("{n}", "1"), "dropped", ["0", "1"]) == 1


def test_the_pages_keep_their_paths():
    assert {link.partition("?")[0] for link in LINKS} <= PAGES.keys()
    assert next(iter(PAGES)) == "overview"  # which makes it the page at /


def test_these_go_along_to_other_pages():
    assert {"text", "lang", "unit", "own", "tokenizer", "labels", "pair"} <= set(SHARED)
