"""A cross map's row looks for the token that it produces, so every figure names that one too."""

import re
from dataclasses import replace

import numpy as np
import pytest

import attn_core as ac
from attn_core.drawings import notebook
from attn_core.intervention import Intervention
from attn_core.text.tokens import START, Axis, Token
from attn_core.trace import AttentionMap, Prediction, Step, Trace
from attn_core.trace.slices import map_slice
from support import model


def axis(text, pieces, *before):
    found = re.finditer("|".join(pieces.split()), text)
    return Axis(text, (*before, *(Token(each[0], "text", *each.span()) for each in found)))


def translated(last="[end]"):
    source, written = axis("我爱茶", "我 爱 茶"), axis("I adore tea", "I ad ore tea", START)
    weights = np.full((1, 1, len(written), len(source)), 1 / 3, np.float32)
    cross = AttentionMap("cross", weights, weights > 0, written, source)
    steps = tuple(Step(token, 1, ()) for token in (*written.labels[1:], last))
    return Trace("mine", source, Intervention(), {"cross": cross}, Prediction(steps=steps))


def named(sliced):
    return [" → ".join(pair) for pair in zip(sliced.queries.labels, sliced.produced, strict=True)]


def row_names(figure, name="yaxis2"):
    return [re.sub("<.*?>", "", text) for text in figure.layout[name].ticktext]


PIECES = ["[start] → I", "I → ad", "ad → ore", "ore → tea", "tea → [end]"]
WORDS = ["[start] → I", "I → ad…", "adore → …ore tea", "tea → [end]"]


def test_a_slice_keeps_what_its_rows_produced():
    whole = map_slice(translated(), "cross")
    assert named(whole) == PIECES
    assert named(whole.crop(slice(2, 4), slice(1, 2))) == PIECES[2:4]
    assert named(whole.without_special_tokens()[0]) == PIECES[1:]
    assert named(whole.minus(map_slice(translated("too"), "cross"))) == [*PIECES[:-1], "tea → …"]


def test_a_merged_row_names_just_the_pieces_that_it_produced():
    assert named(map_slice(translated(), "cross", words=True)) == WORDS
    assert not map_slice(translated(), "cross", sentences=True).produced


@pytest.mark.parametrize(("words", "expected"), [(False, PIECES), (True, WORDS)])
def test_every_figure_names_them(words, expected):
    trace = translated()
    assert row_names(ac.plot.heatmap(trace, words=words)) == expected
    assert row_names(ac.plot.heatmap(trace, words=words, hide_special=True)) == expected[1:]
    assert row_names(ac.plot.difference(trace, trace, words=words)) == expected
    assert row_names(ac.plot.lines(trace, words=words), "yaxis") == expected


def test_so_do_the_hover_the_viewer_and_the_saved_table(tmp_path):
    figure = ac.plot.heatmap(translated())
    assert row_names(figure, "yaxis")[1] == "“I”1 → “ad”"
    assert (
        "<b>ad</b>"
        in notebook._map(translated(), "cross", "en")["one"]["layout"]["yaxis2"]["ticktext"][1]
    )
    ac.plot.save(figure, tmp_path / "map.csv")
    rows = [line.split(",") for line in (tmp_path / "map.csv").read_text("utf-8-sig").splitlines()]
    assert [(row[1], row[-1]) for row in (rows[0], rows[4])] == [("query", "produced"), ("I", "ad")]


def test_a_real_run_names_only_its_cross_rows():
    trace = model("transformer-translator").run("I like tea.", target="我喜欢茶。")
    assert map_slice(trace, "cross").produced == (*trace["cross"].queries[1:], "[end]")
    assert not map_slice(trace, "decoder").produced
    assert not map_slice(replace(trace, prediction=Prediction()), "cross").produced
