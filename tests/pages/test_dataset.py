import pytest

from attn_lab.parts.dataset import surveys
from attn_lab.parts.dataset.source import Desk
from attn_lab.parts.upload import Upload
from forms import FORMS, LABELS, TEXTS
from reading import figures, text_of
from support import AWKWARD, model


@pytest.fixture(autouse=True)
def in_one_slice(monkeypatch):
    monkeypatch.setattr(surveys, "SLICE_SECONDS", 600)


def with_file(visit, content=FORMS["gbk.csv"], name="a.csv", **settings):
    app = visit("dataset", **settings)
    app.session_state.desk = Desk(Upload(name, content))
    assert not app.run().exception
    return app


def predictions(**options):
    return [model("transformer-classifier").run(text, **options).prediction for text in TEXTS]


def test_the_surest_mistakes_come_first(visit):
    app = with_file(visit)
    wrong = {
        text: max(each.probabilities.values())
        for text, each, label in zip(TEXTS, predictions(), LABELS, strict=True)
        if each.label != label
    }
    assert wrong
    assert list(app.dataframe[0].value.text[: len(wrong)]) == sorted(wrong, key=wrong.get)[::-1]
    assert f"accuracy, {8 - len(wrong)} of 8" in text_of(app)


def test_the_table_can_be_filtered(visit):
    assert list(with_file(visit, find="N", label=0).dataframe[0].value.text.sort_values()) == [
        "N/A",
        "None",
    ]


def test_two_masks_list_just_the_texts_that_flip(visit):
    app = with_file(visit, view="masks", mask2="window(0)")
    pairs = zip(TEXTS, predictions(), predictions(mask="window(0)"), strict=True)
    flipped = {text for text, first, second in pairs if first.label != second.label}
    assert set(app.dataframe[0].value.text) == flipped != set()


@pytest.mark.parametrize("view", ["predictions", "masks", "words"])
@pytest.mark.parametrize("name", ["transformer-classifier", "bilstm-classifier"])
def test_every_view_takes_awkward_texts_and_labels(visit, view, name):
    content = f"text\tlabel\n{AWKWARD}\t{AWKWARD}\n!\t1\n{'好' * 40_000}\t".encode()
    app = with_file(visit, content, f"{AWKWARD[:30]}.tsv", view=view, model=name, lang="zh")
    assert "不计分" in text_of(app) and "1 条文本太长" in text_of(app)
    assert not any("$5$" in element.value for element in app.markdown)


@pytest.mark.parametrize("junk", ["-7", "<x>"])
def test_a_link_with_wrong_settings_opens_the_example(visit, junk):
    settings = dict.fromkeys(["view", "model", "class", "label", "mistakes_first"], junk)
    assert figures(visit("dataset", example=1, **settings)) == 1
    assert "At character" in text_of(visit("dataset", example=1, mask1=junk))


def test_an_ambiguous_file_waits_for_a_choice(visit):
    app = with_file(visit, b"text,review\ngood,bad")
    assert "could be in 'text', 'review'" in text_of(app) and not app.dataframe
    next(box for box in app.selectbox if box.label == "Text column").select("is review").run()
    assert list(app.dataframe[0].value.text) == ["bad"]


def test_labels_can_be_matched_by_hand(visit):
    app = with_file(visit, b"text,label\nWonderful,5\nAwful,2")
    assert "accuracy, " not in text_of(app)
    [box for box in app.selectbox if box.label == "Match labels"][1].select("positive").run()
    assert "accuracy, 1 of 1" in text_of(app)
