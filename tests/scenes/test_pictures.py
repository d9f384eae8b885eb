"""The page Pictures, a picture on Ask, and a picture's trace, without a browser."""

import base64
import gc
import json
import weakref

import numpy as np
import pytest

import attn_core as ac
import seeing
from attn_core.analysis.answers import Answer
from attn_core.models import per_picture
from attn_core.text.chat import chat_of
from attn_lab.controls import overlays
from attn_lab.pages.navigation import PAGES
from attn_lab.server.responder import Responder
from attn_lab.server.wire import Message
from attn_lab.shared import hosting
from attn_lab.state.models import Models, Opened
from attn_lab.state.request import Request
from attn_lab.state.session import KEPT_FILES, Session
from reading import Shown, text_of, with_file

PHOTO = seeing.turned_file(seeing.noise())


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    names = ("vit", "dinov2-bare", "registers")
    made = {name: str(seeing.saved(tmp_path_factory.mktemp(name), name)) for name in names}
    return made | {"chat": str(seeing.saved_chat(tmp_path_factory.mktemp("chat")))}


@pytest.fixture
def shown(folders):
    def show(family="vit", page="pictures", content=PHOTO, **values):
        session = Session()
        picture = session.keep("mine.jpg", content)
        return Shown(page, session, **{"own": folders[family], "picture": picture} | values)

    return show


def drawing(page, key):
    return page[f"figure-{key}"].content.drawing


def weights(page, key):
    return np.array(drawing(page, key).numbers()["weight"])


def said(trace):
    brief = overlays.briefly(trace.prediction)
    return f"{brief.label}{brief.probabilities[brief.label]:.1%}"


def test_each_panel_shows_its_own_run(shown):
    page = shown(hide="2,5..7", boost="16", strength=8, radius=0, layer=1, head=1, patch=11)
    changes = {
        "full": {},
        "painted": {"mask": "hide(2, 5..7)", "boost": {"keys(16)": 8}},
        "window": {"mask": "near(0)"},
        "hard": {"hard": True},
    }
    for key, change in changes.items():
        trace = seeing.model("vit").run(PHOTO, **change)
        assert said(trace) in text_of(page[key])
        np.testing.assert_allclose(weights(page, key), trace["encoder"].weights[1, 1, 11, 1:], 1e-4)
    assert "Patches hidden: 4. Boosted: 1." in page.text
    assert "row 2, column 2 looks" in page.text


def test_the_pointer_gets_every_patchs_row(shown):
    options = shown("registers", layer=0, head=1)["figure-full"].content.options
    levels = np.frombuffer(base64.b64decode(options["looks"]), np.uint8).reshape(16, 16)
    rows = seeing.model("registers").run(PHOTO)["encoder"].weights[0, 1, 5:, 5:]
    np.testing.assert_allclose((levels - 1) / 254, rows / rows.max(1, keepdims=True), atol=0.003)


def test_a_typed_mask_joins_the_strokes_and_a_wrong_one_leaves_them(shown):
    assert "Patches hidden: 9." in shown(hide="4", mask="hide(box(0, 0, 0.5, 1))").text
    for mask in ("hide(box(0, 0", "hide(1..99)"):
        page = shown(hide="4", mask=mask)
        assert "Patches hidden: 1." in page.text and "Until that is mended" in page.text


def test_a_list_holds_only_patches(shown):
    assert "Patches hidden: 3." in shown(hide="0,x,15..999999,3..1,1").text


def test_grey_patches_are_another_run_than_hidden_ones(shown):
    photo = seeing.as_file(upright := seeing.noise())
    text = text_of(shown(content=photo, hide="1..4", grey=1)["greying"])
    upright.paste((128, 128, 128), (0, 0, 90, 15))
    model = seeing.model("vit")
    assert (
        said(model.run(upright)) in text and said(model.run(photo, mask="hide(1..4)")) not in text
    )


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_why_gives_three_overlays_and_a_verdict(shown, lang):
    model = seeing.model("vit")
    chosen = model.run(PHOTO).prediction.label
    for label in (chosen, next(each for each in model.labels if each != chosen)):
        page = shown(explain=1, lang=lang, **{"class": label})
        expected = ac.importance(model, PHOTO, "relevance", label=label)["score"]
        np.testing.assert_allclose(drawing(page, "relevance").numbers()["score"], expected, 1e-4)
        text = text_of(page["why"])
        assert (("Only relevance", "只有相关度")[lang == "zh"] in text) == (label != chosen)
        assert not any(word in text for word in ("sentence", "words", "这句话", "{"))


def test_a_model_without_a_head_shows_its_crop_and_explains_nothing(shown):
    page = shown("dinov2-bare")
    assert "No prediction" in page.text and "crops the picture" in page.text
    assert "why" not in page.parts and "crops the picture" not in shown().text


def test_a_bad_or_missing_file_is_named(shown, folders):
    for content, cause in ((PHOTO[:400], "damaged"), (b"\0\0\0\x18ftypheic" + bytes(20), "HEIC")):
        page = shown(content=content)
        assert "mine.jpg" in page.text and cause in page.text and not page.figures
    gone = Shown("pictures", own=folders["vit"], picture="12345678-dog.jpg")
    assert "Please open dog.jpg again" in gone.text and not gone.figures


def test_another_picture_drops_what_was_painted_and_a_removed_one_leaves(shown):
    page = shown(hide="3", patch=4, layer=0)
    other = page.after("open", page.session.keep("no suffix", seeing.as_file(seeing.noise(seed=1))))
    assert other.figures and other.values.keys() == {"own", "picture", "layer"}
    assert "picture" not in other.after("remove", other.values["picture"]).values


def test_a_picture_opened_on_a_page_of_text_leads_here():
    page = Shown("overview")
    assert page.after("open", page.session.keep("dog.JPG", PHOTO)).page == "pictures"


def test_the_model_is_offered_only_where_it_is_allowed(monkeypatch):
    (button,) = (each for each in Shown("pictures")["needs"].walk() if each.tag == "button")
    action = button.attributes["action"]
    assert action["command"] == ["download"] and "startOver" not in action
    monkeypatch.setattr(hosting, "_allowed", ())
    assert "ask who runs the server" in Shown("pictures").text


@pytest.mark.parametrize("name", [name for name in PAGES if name not in ("pictures", "train")])
def test_no_page_takes_a_text_for_a_path_on_the_server(name, folders, tmp_path, monkeypatch):
    monkeypatch.setattr(ac.picture, "_read", lambda path: pytest.fail(f"It read {path}"))
    values = dict.fromkeys(["model", "model2", "versus"], "own") | {"asked": 1, "example": 1}
    page = Shown(name, own=folders["vit"], text="dog.jpg", **values)
    assert "problem" not in page.parts
    assert ("Go to Pictures" in page.text) == PAGES[name].has_sentence


def test_nor_does_a_run(folders):
    models = Models(Request("pictures"), opened={"own": Opened("vit", seeing.model("vit"))})
    with pytest.raises(ac.InputError, match="reads pictures, not text"):
        models.run("own", "dog.jpg")


def test_a_picture_travels_once_and_a_look_runs_no_model(folders, monkeypatch):
    sent = []
    responder, values = (
        Responder(lambda text: sent.append(json.loads(text))),
        {"own": folders["vit"]},
    )

    def ask(visit=0, **more):
        sent.clear()
        responder.ask(Message(1, visit, "", "", Request("pictures", values | more), ()))
        responder.answer()
        assert not any("data:image/jpeg" in json.dumps(each.get("node")) for each in sent)
        return {each.get("part") for each in sent} - {None}, sum("image" in each for each in sent)

    assert ask()[1] == 2  # the photo, and the sheet of small ones
    assert ask(hide="3") == ({"painted"}, 0)
    monkeypatch.setattr(Models, "_compute", lambda *_: pytest.fail("It ran the model."))
    for look in ({"layer": "1"}, {"head": "1"}, {"patch": "7"}):
        parts, images = ask(hide="3", **look)
        assert "full" in parts and not images
    assert ask(visit=1)[1] == 2


def test_ask_masks_a_region_against_a_random_one(shown):
    page = shown("chat", "ask", asked=1, about="What?", new=4)
    answer = Answer(seeing.chat_model(), chat_of("What?", picture=PHOTO), max_new_tokens=4)
    np.testing.assert_allclose(weights(page, "looked"), answer.scores("attention"), atol=1e-6)
    tested = page.doing(page.button("Mask the brightest region").attributes["action"])
    chosen, other = (np.array(drawing(tested, k).numbers()["masked"]) for k in ("chosen", "random"))
    assert chosen.sum() == other.sum() == 4 and not (chosen & other).any()
    assert not any(drawing(tested, "looked").numbers()["masked"])
    probability = 100 * np.exp(answer.masked(*np.flatnonzero(chosen).tolist()).logs.sum())
    (number,) = (each for each in tested["chosen"].walk() if each.tag == "b")
    assert number.attributes["title"] == f"{probability:.3g}%"


def test_a_link_that_asks_without_a_picture_is_about_its_passage(folders):
    page = Shown("ask", own=folders["chat"], asked=1, new=2, passage="Good food. A bad day.")
    assert "A bad day." in text_of(page.parts["passage"])
    fresh = Shown("ask", own=folders["chat"], new=2)
    assert fresh["ask"].attributes["action"]["put"]["picture"] == "china"


@pytest.mark.parametrize("chats", [False, True])
def test_a_saved_trace_shows_its_picture(chats):
    chat = chat_of("What?", picture=PHOTO)
    trace = seeing.chat_model().run(chat) if chats else seeing.model("deit").run(PHOTO)
    attention, first = next(iter(trace.maps.values())), trace.source.labels.index("r0c0")
    page = with_file("trace", "a.trace", trace.to_bytes(), layer=0, head=0, patch=first + 9)
    expected = attention.weights[0, 0, first + 9, first : first + 16]
    np.testing.assert_allclose(weights(page, "overlay"), expected)
    assert page.figures == 2


def test_a_removed_picture_leaves_the_servers_memory(shown):
    content = seeing.as_file(seeing.noise(seed=5))
    page = shown(content=content, hide="3", grey=1, explain=1)
    asked = Shown(
        "ask",
        page.session,
        **shown("chat").values | {"asked": 1, "new": 2} | {"picture": page.values["picture"]},
    )
    assert page.figures and asked.figures
    reference, session = page.values["picture"], page.session
    picture = weakref.ref(session.picture(reference))
    digest, preview = picture().digest, weakref.ref(picture().preview)
    del page, asked
    session.remove(reference)
    gc.collect()
    assert picture() is None and preview() is None
    assert not any(digest in key for each in per_picture._all for key in each.kept)


def test_pictures_push_out_no_other_file():
    session = Session()
    table = session.keep("reviews.csv", b"text\ngood")
    kept = [session.keep(f"{number}.png", bytes([number])) for number in range(KEPT_FILES + 1)]
    assert list(session.files) == [table, *kept[1:]]


def test_ask_shows_the_picture_before_the_question(shown):
    assert any(node.tag == "img" for node in shown("chat", "ask").nodes)
    assert shown(picture="none").figures  # which only Ask can do without


def test_a_saved_overlay_has_its_prediction_and_a_samples_credit(shown):
    assert "Prediction" in drawing(shown(), "painted").subtitle
    assert "CC BY" in drawing(shown(picture="flower"), "full").subtitle
    assert "CC BY" not in drawing(shown(), "full").subtitle
