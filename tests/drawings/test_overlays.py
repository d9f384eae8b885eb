"""The calls of ac.plot, given a picture."""

import csv
import re

import numpy as np
import pandas as pd
import pytest

import attn_core as ac
import seeing
from attn_core import plot
from attn_core.analysis.summaries import rollout
from attn_core.drawings import markup, naming
from attn_core.drawings.vector import vectorised
from attn_core.text.chat import chat_of

VIT, PICTURE, LEFT = seeing.model("vit"), seeing.noise(), "box(0, 0, 0.5, 1)"
FULL, HIDDEN = VIT.run(PICTURE), VIT.run(PICTURE, mask=f"hide({LEFT})")
OTHER = VIT.run(seeing.noise(seed=1))
CHAT = chat_of("Is <b> blue?", picture=PICTURE)
ANSWERED = seeing.chat_model().run(CHAT, target="No")
SCORES = ac.importance(VIT, PICTURE)


def tints(figure):
    return [np.array(each.z, float) for each in figure.data if each.name == "patches"]


def class_row(trace):
    return trace["encoder"].weights[-1, :, 0, 1:].mean(axis=0).reshape(4, 4)


def test_panels_lay_each_run_over_its_picture_under_its_change_and_prediction(tmp_path):
    figure = plot.panels([FULL, HIDDEN, OTHER], titles=[None, None, "<i>\nmine"])
    full, hidden, _ = tints(figure)
    np.testing.assert_allclose(full, class_row(FULL) / class_row(FULL).max(), atol=1e-6)
    assert np.isnan(hidden[:, :2]).all() and not np.isnan(hidden[:, 2:]).any()
    first, second, third = (each.source for each in figure.layout.images)
    assert first == second != third
    headings = [each.text.replace("<br>", " ") for each in figure.layout.annotations]
    assert "hide(box(0, 0, 0.5, 1))" in headings[1] and str(HIDDEN.prediction) in headings[1]
    assert "(c) &lt;i&gt; mine" in headings[2]
    plot.save(figure, tmp_path / "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[22]["panel"], rows[22]["row"], rows[22]["column"]) == (48, *"b12")
    assert float(rows[22]["weight"]) == pytest.approx(class_row(HIDDEN)[1, 2])


def test_a_difference_keeps_its_sign():
    change = class_row(HIDDEN) - class_row(FULL)
    for figure in (plot.difference(HIDDEN, FULL), plot.panels([FULL, HIDDEN], difference=True)):
        np.testing.assert_allclose(tints(figure)[-1], change, atol=1e-6)
        assert figure.layout.coloraxis2.cmin == pytest.approx(-np.abs(change).max())


def test_a_saved_trace_still_lines_up_with_its_picture(tmp_path):
    FULL.save(tmp_path / "a.trace")
    assert not tints(plot.difference(FULL, ac.load_trace(tmp_path / "a.trace")))[0].any()


def test_rollout_and_received_are_overlays_and_heatmap_is_not():
    weights = FULL["encoder"].weights
    for call, row in (
        (plot.rollout, rollout(weights)[0, 1:]),
        (plot.received, weights[-1].mean(axis=(0, 1))[1:]),
    ):
        np.testing.assert_allclose(tints(call(FULL))[0].ravel(), row / row.max(), atol=1e-5)
    assert np.shape(plot.heatmap(FULL).data[0].z) == (17, 17)
    assert tints(plot.panels([ANSWERED])) and not tints(plot.panels([ANSWERED], words=True))


def test_a_long_prompt_keeps_its_patches_apart():
    trace = seeing.chat_model().run(chat_of("What is it? " * 300, picture=PICTURE))
    assert trace["decoder"].kept
    np.testing.assert_array_equal(tints(plot.panels([trace])), tints(plot.overlay(trace)))


def test_importance_puts_sorted_and_filtered_rows_in_their_places():
    best = SCORES.nlargest(3, "score")
    (tint,) = tints(plot.importance(best))
    assert np.count_nonzero(tint) == 3
    np.testing.assert_allclose(tint[best.row, best.column], best.score / best.score.max(), 1e-6)


def test_scores_against_an_answer_are_drawn_too():
    frame = ac.importance(seeing.chat_model(), CHAT, "leave-one-out", target="No")
    assert frame.score.min() < 0
    np.testing.assert_allclose(tints(plot.importance(frame))[0].ravel(), frame.score, 1e-5)


def test_at_takes_a_box_or_a_word():
    rows = FULL["encoder"].weights[0, 1, [1, 2], 1:].mean(axis=0)
    (tint,) = tints(plot.overlay(FULL, 0, 1, at="box(0, 0, 0.5, 0.25)"))
    np.testing.assert_allclose(tint.ravel(), rows / rows.max(), atol=1e-6)
    assert "“blue”" in plot.overlay(ANSWERED, at="BLUE").layout.title.text


def test_of_many_classes_the_most_probable_are_drawn():
    network = seeing.network("vit", id2label={at: f"kind {at}" for at in range(60)})
    trace = ac.load(network, tokenizer=seeing.processor("vit")).run(PICTURE)
    best = sorted(trace.prediction.probabilities.values(), reverse=True)[:10]
    np.testing.assert_allclose(plot.probabilities(trace).data[0].x, best, 1e-6)


def test_deletion_hides_patches():
    curves = plot.deletion(VIT, PICTURE, label="dog")._drawing.numbers()
    assert curves["patches_hidden"][-1] == 16
    assert curves["relevance"][0] == pytest.approx(FULL.prediction.probabilities["dog"], abs=1e-5)


def test_a_vector_file_keeps_the_tints_in_place(tmp_path):
    plot.save(plot.heads(FULL), tmp_path / "a.svg")
    kinds = re.findall("data:image/(jpeg|png)", (tmp_path / "a.svg").read_text())
    assert kinds == ["jpeg", "png"]
    network = seeing.network("vit", patch_size=(8, 16))
    trace = ac.load(network, tokenizer=seeing.processor("vit")).run(PICTURE)
    drawn = plot.overlay(trace)._drawing
    small, large = drawn.data[0], vectorised(drawn).data[0]
    step = len(large["z"]) // 4
    assert step > 50 and (large["z"][::step, ::step] == small["z"]).all()
    for axis in "xy":
        np.testing.assert_allclose(large[axis][::step], small[axis])


def test_a_summary_and_a_files_name_leave_out_the_template():
    assert "Is &lt;b&gt; blue?" in (said := markup.summary(ANSWERED)) and "image" not in said
    assert "_is-b-blue_" in naming.file_name("", ANSWERED, b"")
    assert naming.file_name("", FULL, b"") != naming.file_name("", OTHER, b"")


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: plot.difference(FULL, OTHER), "same picture"),
        (lambda: plot.panels([FULL, OTHER], difference=True), "same picture"),
        (lambda: plot.difference(FULL, seeing.model("dinov2").run(PICTURE)), "cut the picture"),
        (lambda: plot.overlay(FULL, at="dog"), "a picture has no word 'dog'"),
        (lambda: plot.overlay(ANSWERED, at="dog"), "no 'dog' as a whole word"),
        (lambda: plot.overlay(FULL, at="box(0, 0, 0.1, 0.1)"), "centre of a patch"),
        (lambda: plot.heatmap(FULL, zoom=(0, 0)), "has none"),
        (lambda: plot.probabilities(seeing.model("vit-bare").run(PICTURE)), "no classes"),
        (lambda: plot.importance(pd.DataFrame(SCORES.to_dict())), "lost its picture"),
        (lambda: plot.importance(pd.concat([SCORES, SCORES])), "once at most"),
        (lambda: plot.deletion(seeing.chat_model(), CHAT), "need a classifier"),
    ],
)
def test_mistakes_are_explained(call, says):
    with pytest.raises(ac.InputError, match=says):
        call()
