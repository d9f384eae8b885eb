"""The parts of the recipes that make training rows, on a few rows of our own."""

import gzip
import json
import math
import random
import re

import numpy as np
import pytest
import torch

from attn_core.assets import measured
from attn_core.recipes import corpora
from attn_core.recipes.classifiers.shares import Shares, certain, three_class_loss
from attn_core.recipes.classifiers.situations import situation_rows
from attn_core.recipes.corpora import Pair
from attn_core.recipes.translators import dictionary, variations
from attn_core.recipes.translators.aligned_words import peaks
from attn_core.recipes.translators.aligner import Aligner, alignment_loss
from attn_core.recipes.translators.confidence import best_threshold
from attn_core.recipes.translators.transformer import drawn_pieces
from attn_core.training.labelled import Labelled, key
from support import model

CEDICT = """# a comment
蘋果 苹果 [ping2 guo3] /apple/CL:個|个[ge4]/
香蕉 香蕉 [xiang1 jiao1] /banana/CL:根[gen1]/
老師 老师 [lao3 shi1] /(old) master/instructor/teacher/CL:個|个[ge4]/
購買 购买 [gou4 mai3] /to purchase; to buy/
甚麼 甚么 [shen2 me5] /variant of 什麼|什么[shen2 me5]/
"""
PAIRS = [
    Pair("老师有一个苹果。", "The teacher has an apple."),
    Pair("老师有12个香蕉。", "The teacher has 12 bananas."),
]


@pytest.fixture
def words(monkeypatch, tmp_path):
    monkeypatch.setattr(dictionary, "fetch", lambda *_: gzip.compress(CEDICT.encode()))
    return dictionary.Dictionary(tmp_path, PAIRS, [*(p.en for p in PAIRS), "apples teachers"])


def test_a_word_gets_the_gloss_that_the_pairs_use(words):
    chosen = {entry.zh: (entry.en, entry.kind) for entry in words.weights["zh-en"]}
    assert chosen == {
        "苹果": ("apple", "noun"),
        "香蕉": ("banana", "noun"),
        "老师": ("teacher", "noun"),
        "购买": ("purchase", "verb"),
    }


def test_a_varied_pair_changes_on_both_sides_alike(words, monkeypatch):
    for name in ("UNPUNCTUATED", "LOWER_CASE"):
        monkeypatch.setattr(variations, name, 0)
    mix = variations.Mix(plain=0, reworded=2, joined=1, course=0, words=0)
    made, chance = variations.Variations(PAIRS, [], [], words, mix), random.Random(0)
    pairs = {pair for number in range(100) for pair in made.epoch(number, "zh-en", chance)}
    assert ("老师有一个香蕉。", "The teacher has a banana.") in pairs
    assert any(re.search("[A-Za-z]", zh) for zh, _ in pairs)
    for zh, en in pairs:
        assert all(copied in en for copied in re.findall(r"[A-Za-z]+|\d+", zh))
        assert zh.count("有") == en.count(" has ")


def test_spliced_opinions_keep_their_clauses_in_step(words):
    clauses = {"房间很干净": "the room is clean", "快递太慢了": "the delivery was slow"}
    clauses |= {"早餐很难吃": "the breakfast is awful", "电池很耐用": "the battery lasts long"}
    opinions = [
        Pair("房间很干净，但快递太慢了。", "The room is clean, but the delivery was slow."),
        Pair("早餐很难吃，但电池很耐用。", "The breakfast is awful, but the battery lasts long."),
    ]
    mix = variations.Mix(0, 0, 0, 0, 0, spliced_opinions=50)
    made = variations.Variations(PAIRS, opinions, [], words, mix)
    pairs = set(made.epoch(0, "zh-en", random.Random(0)))
    assert ("房间很干净，但电池很耐用。", "The room is clean, but the battery lasts long.") in pairs
    for zh, en in pairs:
        assert all((ours in zh) == (theirs in en.lower()) for ours, theirs in clauses.items())


def test_no_opinion_of_dev_or_test_is_trained_on():
    keys = {
        split: {key(text) for pair in corpora.opinions(split) for text in pair}
        for split in (*corpora.SPLITS, "confusions")
    }
    assert len(corpora.opinions("test")) == 300 and len(corpora.opinions("train")) > 8000
    assert (keys["train"] | keys["confusions"]).isdisjoint(keys["dev"] | keys["test"])


def test_the_aligner_finds_each_pieces_origin_in_any_order():
    chance = random.Random(0)
    sources = [chance.sample(range(10, 30), chance.randint(2, 6)) for _ in range(300)]
    aligner = Aligner(sources, [[100 + each for each in reversed(ids)] for ids in sources])
    origins, sure = aligner.origins([[11, 12, 13], [14]], [[113, 111, 999], [114]])
    assert sure.tolist() == [[True, True, False], [True, False, False]]  # unknown, and padding
    assert origins[sure].tolist() == [2, 0, 0]


def test_only_sure_links_teach_the_head():
    weights = torch.tensor([[[0.25, 0.75], [1.0, 0.0]]])
    loss = alignment_loss(weights, torch.tensor([[0, 1]]), torch.tensor([[True, False]]))
    assert loss == pytest.approx(math.log(4), abs=1e-4)


def test_the_taught_head_aligns_as_its_card_says():
    translator, found = model("transformer-translator"), measured()["transformer-translator"]
    (right, first), (layer, head) = peaks(translator, "test"), translator.focus["cross"]
    assert [layer, head] == found["alignment"]["taught"]
    assert 100 * right.mean(axis=0) == pytest.approx(np.array(found["alignment"]["shares"]), abs=1)
    assert right[:, layer, head].mean() >= 0.88 and right[first, layer, head].mean() >= 0.88


@pytest.mark.parametrize("text", ["The food was not good.", "The movie was not good."])
def test_not_good_is_not_translated_as_good(text):
    assert "不好" in model("transformer-translator").run(text).prediction.text


def test_the_drawn_pieces_stand_for_all_without_bias():
    torch.manual_seed(0)
    chance = torch.tensor([1.0] * 5 + [0.5] * 45 + [0.05] * 150)
    draws = [drawn_pieces(chance, 40) for _ in range(500)]
    assert all(pieces[:5].tolist() == [0, 1, 2, 3, 4] and len(pieces) == 40 for pieces, _ in draws)
    estimates = torch.stack([(-logs).exp().sum() for _, logs in draws])
    assert estimates.mean() == pytest.approx(200, rel=0.05)


def test_a_forced_label_says_nothing_about_neutral():
    logits = torch.zeros(2, 3, requires_grad=True)
    rows = [certain(Labelled("a", 1), of=2, forced=forced) for forced in (True, False)]
    three_class_loss(logits, rows).backward()
    assert logits.grad.sign().tolist() == [[1, 0, -1], [1, 1, -1]]


def test_the_clause_after_but_decides_in_both_languages():
    shares = torch.eye(3).tolist()
    taught = {
        "tatoeba-en": list(map(Shares, ["Bad.", "Plain.", "Good."], *shares)),
        "tatoeba-zh": list(map(Shares, ["坏。", "平。", "好。"], *shares)),
    }
    rows = {row.text.rstrip(".。"): row[1:4] for row in situation_rows(taught, random.Random(0))}
    assert rows["Good, but Bad"] == rows["好，但是坏"] == (1, 0, 0)
    assert rows["Bad, but Good"] == rows["坏，但是好"] == (0, 0, 1)
    assert rows["Plain, and Plain"] == (0, 1, 0)


def test_no_post_of_the_test_file_is_trained_on(monkeypatch, tmp_path):
    def posts(numbers):
        emotions = ("sad", "neutral", "happy", "surprise")
        return json.dumps([{"content": f"帖{n}", "label": emotions[n % 4]} for n in numbers])

    monkeypatch.setattr(corpora, "fetch", lambda _, n: posts(range(40 if "test" in n else 400)))
    splits = corpora.ewect(tmp_path)
    assert splits["test"][:4] == [("帖0", 0), ("帖1", 1), ("帖2", 2), ("帖4", 0)]
    assert len({*splits["train"], *splits["dev"], *splits["test"]}) == 300
    assert sum(map(len, splits.values())) == 300
    assert 0 < len(splits["dev"]) < len(splits["train"])


def test_the_unsure_threshold_parts_wrong_tokens_from_right_ones():
    tokens = [(0.1, False), (0.2, True), (0.3, False), (0.4, False), (0.6, True), (0.9, True)]
    assert best_threshold(tokens) == 0.6
    assert best_threshold([(0.2, True), (0.9, True)]) == 0.2
