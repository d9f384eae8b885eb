"""The table of models × changes: its numbers against SciPy's, and what its sentence claims."""

import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from scipy import stats
from sklearn.metrics import f1_score

import attn_core as ac
import tiny
from attn_core.analysis.comparison import report, statistics
from attn_core.analysis.comparison.table import Entry, table
from attn_core.assets import ASSETS
from support import AWKWARD, model

CLASSIFIER, BILSTM = model("transformer-classifier"), model("bilstm-classifier")
REVIEWS = pd.read_csv(ASSETS / "example-reviews.csv")
TEXTS, LABELS = REVIEWS["text"], REVIEWS["label"]
CHANGES = {"own": {}, "blind": {"mask": "window(0)"}, "not": {"mask": 'own & hide("not", "不")'}}


def answers(*seeds):
    """Each seed as a string, with 1 where it is right. The true class is always the first."""
    return [
        SimpleNamespace(
            labels=("a", "b"),
            predictions=np.array([each != "1" for each in seed], dtype=int),
            lacks_words=np.zeros(len(seed), bool),
        )
        for seed in seeds
    ]


def scored(**models):
    def entry(changes):
        surveys = {name: answers(*seeds.split()) for name, seeds in changes.items()}
        return Entry(surveys, np.zeros(len(next(iter(surveys.values()))[0].predictions), int))

    return report.described(table({name: entry(changes) for name, changes in models.items()}))


@pytest.mark.filterwarnings("ignore:The model read no whole word")
def test_every_number_equals_a_loop_of_runs_and_scipy():
    languages = np.where(TEXTS.map(str.isascii), "en", "zh")
    frame = ac.compare({"m": CLASSIFIER}, CHANGES, TEXTS, LABELS, by=languages)
    runs = {
        name: np.array([CLASSIFIER.run(text, **change).prediction.label for text in TEXTS])
        for name, change in CHANGES.items()
    }
    assert list(frame["group"].unique()) == ["(all)", "en", "zh"]
    for row in frame.itertuples():
        part = (languages == row.group) | (row.group == "(all)")
        ours, first, truths = runs[row.change][part], runs["own"][part], LABELS.to_numpy()[part]
        right, before = ours == truths, first == truths
        interval = stats.binomtest(int(right.sum()), len(right)).proportion_ci(method="wilson")
        wins, losses = int((right & ~before).sum()), int((before & ~right).sum())
        p = stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1
        f1 = f1_score(truths, ours, average="macro", labels=np.unique(truths))
        expected = right.mean(), *interval, p, f1
        assert (row.accuracy, row.low, row.high, row.p, row.macro_f1) == pytest.approx(expected)
        assert row.flips == (ours != first).sum()
    lacking = sum(not re.search(r"(?i)\bnot\b", text) for text in TEXTS[languages == "en"])
    assert frame.query("group == 'en'")["without_words"].tolist() == [0, 0, lacking]


@pytest.mark.parametrize(("right", "texts"), [(0, 1), (0, 9), (9, 9), (19, 25), (999, 2000)])
def test_the_interval_is_scipys(right, texts):
    expected = stats.binomtest(right, texts).proportion_ci(method="wilson")
    assert statistics.wilson(right / texts, texts) == pytest.approx(tuple(expected), abs=1e-12)


def test_holms_method():
    assert statistics.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_19_right_against_15_of_25_may_be_chance():
    frame = scored(m={"own": "1" * 19 + "0" * 6, "cut": "1" * 15 + "0" * 10})
    assert report.summary(frame) == (
        "Of 25 texts, “own” gets 19 right against 15 for “cut”, and that may be chance (p = 0.12)."
    )
    assert "可能是偶然的" in report.summary(frame, "zh")


def test_a_difference_that_is_clear_alone_may_be_chance_among_several():
    own, cut = "1" * 20, "0" * 6 + "1" * 14  # p = 0.031
    assert "“cut” is worse than “own” (14 right against 20)" in report.summary(
        scored(m={"own": own, "cut": cut})
    )
    said = report.summary(scored(m={"own": own, "same": own, "cut": cut}))
    assert "every tested difference may be chance" in said
    assert "14 for “cut” (p = 0.062, allowing for 2 comparisons)" in said
    said = report.summary(scored(m={"own": "0" * 20, "same": "0" * 20, "cut": cut}))
    assert "“cut” is better than “own”" in said and "the remaining difference may be" in said


def test_seeds_give_a_mean_and_a_spread_and_two_trainings_must_differ_beyond_it():
    steady = " ".join("1" * right + "0" * (60 - right) for right in (57, 58, 59))
    shaky = " ".join("1" * right + "0" * (60 - right) for right in (20, 58, 59))
    row = (frame := scored(a={"own": steady}, b={"own": shaky})).iloc[1]
    shares = np.array([20, 58, 59]) / 60
    assert (row["accuracy"], row["spread"]) == pytest.approx((shares.mean(), shares.std(ddof=1)))
    welch = stats.ttest_ind(shares, np.array([57, 58, 59]) / 60, equal_var=False).pvalue
    assert row["model_p"] == pytest.approx(welch) and "may be chance" in report.summary(frame)
    assert report.readable(frame)[1][1][4] == "76.1 ± 37.1"


def test_models_with_other_tokens_and_label_names_are_compared_by_their_predictions():
    other = ac.load(tiny.network("bert"), tokenizer=tiny.tokenizer(), labels=["NEG", "POS"])
    numbers = (LABELS == "positive").astype(int).to_numpy()
    frame = ac.compare({"a": BILSTM, "b": other}, {"own": {}}, TEXTS, numbers)
    ours, theirs = (
        [m.run(text).prediction.label.lower()[:3] for text in TEXTS] for m in (BILSTM, other)
    )
    assert frame["model_flips"][1] == sum(map(str.__ne__, ours, theirs)) > 0
    assert frame["p"].tolist() == [1, 1] and frame["flips"].tolist() == [0, 0]


def test_texts_without_a_fitting_label_are_not_scored():
    with pytest.warns(ac.RunWarning, match="no class for 'mixed', so 1 texts"):
        frame = ac.compare(
            {"m": BILSTM},
            {"own": {}},
            ["good", "bad", "so so", "hm"],
            ["pos", None, "mixed", np.nan],
        )
    assert frame["texts"].tolist() == [1] and "gets 1 of 1 texts right" in frame.attrs["summary"]


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ({"labels": ["cat"] * 60}, "None of the labels fits m"),
        ({"labels": LABELS[:5]}, "60 texts, and labels has 5"),
        ({"by": range(60)}, "60 different values"),
        ({"by": ["(all)", "b"] * 30}, "Rename it"),
        ({"models": CLASSIFIER}, "models takes a dict"),
        ({"models": {"m": "bilstm-classifier"}}, "must come from ac.load"),
        ({"models": {"m": [CLASSIFIER, BILSTM]}}, "not one training"),
        ({"models": {"m": model("luong-translator")}}, "gives no class"),
        ({"models": {"m": CLASSIFIER, "b": BILSTM}}, "'blind' does not fit b"),
        ({"changes": {"own": {}, "x": "causal"}}, "must be a dict of run's keywords"),
        ({"changes": {"own": {}, "x": {"hard": True, "heads": [(9, 9)]}}}, "'x' does not fit m"),
        ({"changes": {"own": {}, "x": {"boost": {"keys(1)": 0}}}}, "positive, finite"),
        ({"changes": {"own": {}, "x": {"boost": {"keys(100)": 2}}}}, "100"),
        ({"changes": {n: {"top_k": n} for n in range(1, 300)}}, "limit is 200"),
    ],
)
def test_bad_input_is_refused_before_any_work(wrong, said):
    asked, started = {"models": {"m": CLASSIFIER}, "changes": CHANGES, "labels": LABELS}, []
    with pytest.raises(ac.InputError, match=said):
        ac.compare(texts=TEXTS, progress=lambda *done: started.append(done), **asked | wrong)
    assert started == []


@pytest.mark.parametrize(("texts", "said"), [(REVIEWS, "column"), (["good", np.nan], "nan")])
def test_texts_that_are_none_are_named(texts, said):
    with pytest.raises(ac.InputError, match=said):
        ac.compare({"m": BILSTM}, {"own": {}}, texts, ["positive"] * len(texts))


def test_a_class_that_no_label_has_is_not_averaged_and_a_tie_is_called_one():
    frame = scored(m={"own": "1110", "cut": "0111"})
    assert frame["macro_f1"][0] == pytest.approx(6 / 7)
    assert report.summary(frame) == "“own” and “cut” both get 3 of 4 texts right."
    assert "McNemar" in report.notes(frame) and "McNemar" not in report.notes(frame.head(1))


def test_a_sorted_or_shortened_table_keeps_its_caption():
    frame = scored(m={"own": "1" * 20, "same": "1" * 20, "cut": "0" * 9 + "1" * 11})
    saved = report.table_bytes(frame.sort_values("accuracy").head(2), ".md").decode()
    assert "“cut” is worse than “own”" in saved and "the baseline, “own”" in saved


def test_many_slight_wins_do_not_vouch_for_a_few_large_losses():
    own = " ".join(["0" * 20 + "1" * 8, "1" * 28, "1" * 28])
    frame = scored(m={"own": own, "cut": " ".join(["1" * 20 + "0" * 8] * 3)})
    assert frame["accuracy"][1] < frame["accuracy"][0] and frame["p"][1] == 1


def test_progress_counts_the_runs_and_can_end_them():
    seen = []
    ac.compare(
        {"m": BILSTM},
        {"a": {}, "b": {"hard": True}},
        TEXTS,
        LABELS,
        progress=lambda *n: seen.append(n),
    )
    assert seen == sorted(seen) and (seen[0], seen[-1]) == ((0, 120), (120, 120))
    with pytest.raises(ZeroDivisionError):
        ac.compare({"m": BILSTM}, {"a": {}}, TEXTS, LABELS, progress=lambda done, _: done and 1 / 0)


def test_a_users_names_stay_text_in_every_format():
    name = f"=1+1 | a\nb \\input{{x}} 5% _c_ #1 [d] -- {AWKWARD}"
    frame = scored(m={"own": "110", name: "100"})
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = markdown.parse(report.table_bytes(frame, ".md").decode())
    cells = [each.children for each in tokens if each.type == "inline"]
    assert {child.type for cell in cells for child in cell} == {"text"}
    assert " ".join(name.split()) in ["".join(it.content for it in cell) for cell in cells]

    latex = report.table_bytes(frame, ".tex").decode()
    rows = [line for line in latex.splitlines() if line.endswith(r"\\")]
    assert len(rows) == 3 and len({len(re.split(r"(?<!\\)&", row)) for row in rows}) == 1
    assert r"\input" not in latex and not re.search(r"(?<!\\)[%#_$]|--", rows[2])
    assert "'=1+1" in report.table_bytes(frame, ".csv").decode()
