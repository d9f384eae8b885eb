"""What people call their text and label columns."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

# Each tier yields to those before it: beside `review`, a `title` is not the text.
TEXT = (
    "text texts sentence sentences review reviews comment comments content "
    "文本 评论 評論 句子 内容 內容 正文 文字",
    "question tweet message body headline title input document feedback "
    "标题 標題 问题 問題 评价 評價 留言",
)
LABEL = (
    "label labels gold_label 标签 標籤",
    "sentiment polarity class category target 类别 類別 分类 分類 情感",
    "cat topic intent gold 类型 類型 主题 主題",
)
NO_LABEL = ("id count confidence conf prob date time year month day length 编号 日期 时间",)
FEELING = ("sentiment polarity positive liked rating star stars y 情感 情绪 极性 好评 评分",)
_OF_ANY_LABEL = ("true", "actual", "correct", "human", "binary", "id")  # as in `true_label`
_PAIRS = {
    "premise": ("hypothesis",),
    "text": ("text_pair",),
    "question": ("context", "passage"),
    "query": ("passage", "document"),
}

_TIERS: dict[tuple[str, ...], dict[str, int]] = {
    role: {name: tier for tier, names in enumerate(role) for name in names.split()}
    for role in (TEXT, LABEL, NO_LABEL, FEELING)
}
_LONGEST = 60  # characters


def plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().strip('"*:').strip().casefold()


def tier(name: str, role: tuple[str, ...]) -> int | None:
    """0 for the surest names."""
    return _TIERS[role].get(plain(name)) if len(name) <= _LONGEST else None


def hints_at(name: str, role: tuple[str, ...]) -> bool:
    """`review_text`, `ReviewText` and 评论内容 hold a known name."""
    words = _words(name)
    return any(known in (words if known.isascii() else name) for known in _TIERS[role])


def names_a_question(name: str) -> bool:
    """`offensive` and `spam_label` ask something else than sentiment. `true_label` does not."""
    own = [word for word in _words(name) if word not in (*_TIERS[LABEL], *_OF_ANY_LABEL)]
    return bool(own) and not hints_at(name, FEELING)


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+|[^\W\d_a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_text_name(name: str) -> bool:
    return tier(name, TEXT) is not None


def second_of_pair(first: str) -> tuple[str, ...]:
    """The names that go with this one: `sentence2` with `sentence1`, `text_b` with `text_a`."""
    stem = re.fullmatch(r"(.+?)[_ ]?([1a])", first := plain(first[:_LONGEST]))
    if stem and (is_text_name(stem[1]) or stem[1] in ("sent", "query", "s", "q")):
        return (first[:-1] + {"1": "2", "a": "b"}[stem[2]],)
    return _PAIRS.get(first, ())


def known(row: Sequence[str]) -> int:
    pairs = sum(plain(cell) in second_of_pair(first) for first, cell in pairwise(row[:50]))
    return pairs + sum(is_text_name(cell) or tier(cell, LABEL) is not None for cell in row)
