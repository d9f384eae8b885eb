"""The parts of the recipes that make training rows, on a few rows of our own."""

import gzip
import json
import random
import re

import pytest
import torch

from attn_core.training import corpora
from attn_core.training.confidence import best_threshold
from attn_core.training.corpora import Labelled, Pair
from attn_core.training.recipes import dictionary, variations
from attn_core.training.recipes.shares import Shares, certain, three_class_loss
from attn_core.training.recipes.situations import situation_rows
from attn_core.training.recipes.transformer_translator import drawn_pieces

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
    counts = {"PLAIN": 0, "REWORDED": 2, "JOINED": 1, "COURSE": 0, "WORDS": 0}
    for name, value in (counts | {"UNPUNCTUATED": 0, "LOWER_CASE": 0}).items():
        monkeypatch.setattr(variations, name, value)
    made, chance = variations.Variations(PAIRS, [], words), random.Random(0)
    pairs = {pair for number in range(100) for pair in made.epoch(number, "zh-en", chance)}
    assert ("老师有一个香蕉。", "The teacher has a banana.") in pairs
    assert any(re.search("[A-Za-z]", zh) for zh, _ in pairs)
    for zh, en in pairs:
        assert all(copied in en for copied in re.findall(r"[A-Za-z]+|\d+", zh))
        assert zh.count("有") == en.count(" has ")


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
