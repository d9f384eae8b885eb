import numpy as np
import plotly.graph_objects as go
import pytest

from attn_core.drawings import bars, heads, lines, tensors
from attn_core.drawings.heatmap import heatmap
from attn_core.drawings.legend import legend
from attn_core.drawings.theme import TEMPLATES
from attn_core.trace.slices import map_slice
from support import CHINESE, model, shown


def encoder(text, **options):
    return map_slice(model("transformer-classifier").run(text, **options), "encoder")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_figure_is_valid_plotly(language):
    trace = model("luong-translator").run("好𠮷", mode="local-p", pad_to=6, target="OK")
    cross, steps = map_slice(trace, "cross"), trace.prediction.steps
    figures = [
        heatmap(cross, language=language, steps=steps, rows_shown=1, marked=(0, None)),
        heatmap(cross, language=language, scale="difference", marked=(0, 0)),
        legend(language, "scores", 3.0, unknown=True),
        bars.word_bars(cross.keys, cross.received(), cross.received(), language),
        bars.step_bars(steps, steps, language),
        bars.probability_bars(["a", "a"], [0.2, 0.8], chosen=1),
        bars.dimension_bars({"q": np.ones(3), "k": -np.ones(3)}, language),
        tensors.tensor_picture(np.ones((6, 4)), cross.keys.tokens, language, parts=2),
        tensors.candidate_grid(trace, language),
        lines.lines(cross, language),
        heads.thumbnails(trace["cross"], (0, 0), [(0, 0)], language),
    ]
    for figure in figures:
        checked = figure.plotly()  # raises at any property that Plotly does not know
        assert len(checked.data) == len(figure.data) > 0
    assert go.layout.Template(TEMPLATES["dark"]).layout.paper_bgcolor != "#ffffff"


def test_masked_cells_have_no_colour_and_say_why():
    causal = encoder("good", mask="causal")
    cells, hatching, explanation = heatmap(causal).plotly().data[:3]
    np.testing.assert_array_equal(cells.z, np.where(np.tri(3), causal.values, np.nan))
    assert hatching.marker.pattern.shape == "/"
    assert (np.isnan(explanation.z) == np.tri(3)).all()
    assert "the future is masked" in explanation.hovertemplate


def test_a_weight_of_zero_is_not_drawn_as_masked():
    cells = (
        heatmap(map_slice(model("transformer-classifier").run("good", hard=True), "encoder", 0, 0))
        .plotly()
        .data[0]
    )
    assert sorted(np.unique(cells.z)) == [0, 1]


def test_labels_keep_repeats_numbers_and_markup():
    axis = heatmap(encoder("good good 2019 <&")).plotly().layout.yaxis2
    assert [shown(tick) for tick in axis.ticktext] == [
        "[start]",
        "good",
        "good",
        "2019",
        "<",
        "&",
        "[end]",
    ]
    assert list(axis.tickvals) == list(range(7))
    assert "&lt;" in axis.ticktext


def test_chinese_columns_stand_upright_and_unknown_pieces_are_marked():
    layout = heatmap(encoder("但是 good 𠮷")).plotly().layout
    assert layout.xaxis3.tickangle == 0
    assert [shown(tick) for tick in layout.xaxis3.ticktext] == ["但<br>是", "𠮷?"]
    assert [shown(tick) for tick in layout.xaxis2.ticktext] == ["[start]", "good", "[end]"]


@pytest.mark.parametrize("text", ["好", CHINESE, CHINESE * 20])
def test_cells_are_square_and_the_scale_is_fixed(text):
    cross = map_slice(model("transformer-translator").run(text, target="It is good."), "cross")
    layout, (rows, columns) = heatmap(cross).plotly().layout, cross.values.shape
    across, down = (
        layout.width - layout.margin.l - layout.margin.r,
        layout.height - layout.margin.t - layout.margin.b,
    )
    assert across / columns == down / rows
    assert (layout.coloraxis.cmin, layout.coloraxis.cmax) == (0, 1)
