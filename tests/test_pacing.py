import threading
from itertools import count

import pytest
import torch

import attn_core as ac
import tiny
from attn_core.analysis.corpus import Survey
from attn_core.pacing import paced
from support import CHINESE, CLASSIFIERS, ENGLISH, TRANSLATORS, model, output


class Stop(BaseException):
    pass


def pauses(work):
    calls = []
    with paced(lambda: calls.append(None)):
        work()
    return len(calls)


def stop(work, after):
    calls = count()

    def pause():
        if next(calls) == after:
            raise Stop

    with pytest.raises(Stop), paced(pause):
        work()


@pytest.mark.parametrize("name", [*CLASSIFIERS, "bert", "gpt2", "mpnet"])
def test_a_run_pauses_at_each_attention_layer(name):
    subject = tiny.any_model(name)
    assert pauses(lambda: subject.run("good")) == sum(size.layers for size in subject.maps.values())


@pytest.mark.parametrize("name", [*TRANSLATORS, "t5"])
def test_writing_pauses_at_each_token(name):
    subject = tiny.any_model(name)
    steps = len(subject.run(CHINESE).prediction.steps)
    assert pauses(lambda: subject.run(CHINESE)) >= steps * subject.maps["cross"].layers > 1


@pytest.mark.parametrize("name", ["transformer-classifier", "bert"])
def test_gradients_pause_and_can_be_stopped(name):
    subject = tiny.any_model(name)
    source = subject.read("good food")

    def gradient():
        embedded = subject.embed(source).detach()[None].requires_grad_()
        subject.outputs_from(embedded, source, subject.intervention())[0, 0].backward()

    layers = subject.maps["encoder"].layers
    assert pauses(gradient) >= 2 * layers
    stop(gradient, after=pauses(gradient) - 1)


@pytest.mark.parametrize("name", [*CLASSIFIERS, *TRANSLATORS, "bert", "bart"])
def test_a_stopped_run_leaves_nothing_behind(name):
    subject = tiny.any_model(name)
    before = output(subject.run(ENGLISH))

    def work():
        subject.run(ENGLISH, hard=True)

    stop(work, after=pauses(work) // 2)
    assert torch.is_grad_enabled()
    assert output(subject.run(ENGLISH)) == before


def test_an_explanation_can_be_stopped():
    stop(lambda: ac.importance(model("transformer-classifier"), ENGLISH), after=15)


def test_a_stopped_survey_goes_on_where_it_was():
    subject = model("bilstm-classifier")
    texts = [f"{word} {number}" for number in range(70) for word in ("great", "awful food")]
    whole, stopped = (Survey(subject, texts, subject.intervention()) for _ in range(2))
    stop(stopped.finish, after=1)
    assert 0 < stopped.done < len(texts)
    assert stopped.finish().predictions.tolist() == whole.finish().predictions.tolist()
    assert stopped.top_words == whole.top_words


def test_other_threads_are_not_paced():
    other = threading.Thread(target=model("bilstm-classifier").run, args=["good"])
    assert pauses(lambda: (other.start(), other.join())) == 0
