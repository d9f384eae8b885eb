import numpy as np
import pytest
import torch
from torch import nn

import attn_core as ac
import tiny
from attn_core.analysis.faithfulness import examine
from attn_core.analysis.importance import TOLERANCE, Decision
from attn_core.attention import Site
from attn_core.drawings.curves import deletion_curve
from attn_core.models.bundled.classifier import Classifier
from attn_core.models.networks.bilstm_classifier import BiLstmSizes
from attn_core.models.networks.interfaces import ClassifierNetwork, MapSize
from support import CHINESE, CLASSIFIERS, ENGLISH, model

TEXT = "we all said that the food at this place was good today"


class Toy(ClassifierNetwork):
    """Only "good" moves the class. Its attention looks at `staring_at`, and changes nothing."""

    special_tokens = False

    def __init__(self, tokenizer, staring_at):
        super().__init__()
        self.sizes, self.maps = BiLstmSizes(len(tokenizer), 32, 2), {"pooling": MapSize(1, 1)}
        table = torch.zeros(len(tokenizer), 2)
        table[tokenizer.encode("good", 1).ids[0], 0] = 3
        table[:, 1] = -table[:, 0]
        table[tokenizer.encode(staring_at, 1).ids[0], 1] = 5
        self.embedding = nn.Embedding.from_pretrained(table)

    def classify(self, embedded, real, state):
        Site(state, "pooling", 0, real[:, :1], real).weigh(embedded[:, None, None, :, 1], None)
        evidence = embedded[..., 0].sum(dim=1)
        return torch.stack([torch.zeros_like(evidence), evidence], dim=1)


def toy(staring_at="place"):
    tokenizer = model("bilstm-classifier").tokenizer
    return Classifier(
        name="toy", network=Toy(tokenizer, staring_at), tokenizer=tokenizer, labels=("no", "yes")
    )


GAIN = 1 / (1 + np.exp(-3)) - 0.5  # what "good" adds to the probability of "yes"


@pytest.mark.parametrize("method", ["leave-one-out", "integrated-gradients"])
@pytest.mark.parametrize(("label", "sign"), [(None, 1), ("no", -1)])
def test_the_deciding_word_is_found(method, label, sign):
    table = ac.importance(toy(), TEXT, method=method, label=label)
    assert list(table.columns) == ["word", "start", "end", "score"]
    assert (
        [TEXT[row.start : row.end] for row in table.itertuples()]
        == table["word"].tolist()
        == TEXT.split()
    )
    assert table["score"].tolist() == pytest.approx(
        [sign * GAIN * (word == "good") for word in TEXT.split()], abs=1e-4
    )


def test_a_misleading_map_is_reported_and_an_honest_one_is_not():
    misled, honest = examine(Decision(toy("place"), TEXT)), examine(Decision(toy("good"), TEXT))
    assert misled.words[misled.scores["attention"].idxmax()] == "place"
    assert (misled.finding, honest.finding) == ("chance", "faithful")
    assert misled.measures.loc["attention"].tolist() == pytest.approx([0, GAIN], abs=1e-6)
    assert misled.measures.loc["leave-one-out"].tolist() == pytest.approx([GAIN, 0], abs=1e-6)
    assert honest.agreement.loc["attention", "leave-one-out"] == pytest.approx(1)
    assert examine(Decision(toy(), "nothing here decides")).finding == "spread"
    assert examine(Decision(toy("good"), TEXT, "no")).finding == "other_class"


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("text", [CHINESE, ENGLISH])
def test_integrated_gradients_sum_to_the_change_in_output(name, text):
    classifier = model(name)
    source, prediction = classifier.read(text), classifier.run(text).prediction
    baseline = classifier.embed(source).clone()
    baseline[[token.typed for token in source.axis.tokens]] = 0
    start = classifier.outputs_from(baseline[None], source, classifier.intervention())[
        0, classifier.labels.index(prediction.label)
    ]
    total = ac.importance(classifier, text, "integrated-gradients")["score"].sum()
    assert total == pytest.approx(
        prediction.probabilities[prediction.label] - start.item(), abs=TOLERANCE
    )


@pytest.mark.parametrize("family", ["bert", "modernbert", "gpt2-classifier", "bart-classifier"])
def test_hugging_face_classifiers(family):
    classifier = ac.load(tiny.network(family), tokenizer=tiny.tokenizer())
    whole, less = (classifier.run(text).prediction for text in ("a very good film", "a good film"))
    report = examine(Decision(classifier, "a very good film"))
    assert report.scores["leave-one-out"][1] == pytest.approx(
        whole.probabilities[whole.label] - less.probabilities[whole.label], abs=1e-5
    )
    assert ("integrated-gradients" in report.scores) == (family != "bart-classifier")


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize(("text", "words"), [("good", 1), ("?!", 2), ("bad bad bad", 3)])
def test_odd_texts_give_a_whole_report(name, text, words):
    report = examine(Decision(model(name), text))
    assert len(report.scores) == words
    assert np.isfinite(report.measures.to_numpy()).all()
    assert (report.finding == "too_short") == (words == 1)
    figure = deletion_curve(report.deleted, report.curves, report.random_curves)
    assert len(figure.plotly().data) == len(report.curves) + 5


def test_of_a_cut_text_only_what_was_read_is_scored():
    assert len(ac.importance(model("bilstm-classifier"), "good " * 500)) == 128


@pytest.mark.parametrize(
    ("name", "options", "says"),
    [
        ("transformer-translator", {}, "Use a trained classifier"),
        ("bilstm-classifier", {"method": "rollout"}, "attention, leave-one-out"),
        ("bilstm-classifier", {"label": "neutral"}, "negative, positive"),
    ],
)
def test_what_cannot_be_explained_says_so(name, options, says):
    with pytest.raises(ac.InputError, match=says):
        ac.importance(model(name), ENGLISH, **options)
