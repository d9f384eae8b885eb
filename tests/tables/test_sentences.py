import pytest

from attn_core import InputError
from attn_core.tables.sentences import sentences_of
from attn_core.tables.table import read_dataset

SIMPLIFIED = ["菜很好吃，但是上菜太慢了。", "好吃", "谢谢你", "不喜欢", "我的iPhone坏了"]
TRADITIONAL = ["這家餐廳的服務很好。", "很難吃", "我不喜歡這本書"]
WESTERN = ["The café wasn’t bad.", "didn’t", "A naïve “idea” – £5", "crème brûlée"]


def read_sentences(content, name="a.txt"):
    return sentences_of(read_dataset(content, name))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, code) for text in SIMPLIFIED for code in ("utf-8", "utf-8-sig", "utf-16", "gbk")),
        *((text, code) for text in TRADITIONAL for code in ("big5", "gb18030")),
        *((text, code) for text in WESTERN for code in ("cp1252", "utf-16-le", "utf-16-be")),
        ("菜很好吃, 5/5, very good", "utf-16-le"),
        ("😀 好", "utf-32"),
        ("😀", "utf-8"),
    ],
)
def test_one_short_line_in_any_encoding(text, encoding):
    assert read_sentences(text.encode(encoding)) == [text]


def test_a_character_or_two_may_tell_too_little():
    with pytest.raises(InputError, match="encoding is unclear"):
        read_sentences("滚".encode("gbk"))


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("a\r\n\r\n b \rc\n", ["a", "b", "c"]),
        ("好吃！真的吗？！他说：“不贵。”再来", ["好吃！", "真的吗？！", "他说：“不贵。”", "再来"]),
        (
            'Mr. Li paid 3.50. "Why?" She left... so sad',
            ["Mr. Li paid 3.50.", '"Why?"', "She left... so sad"],
        ),
        ("1. Good food.\nNone\n007", ["1. Good food.", "None", "007"]),
        ("Good.\u00a0Bad.", ["Good.", "Bad."]),
        ("Good.\x1a", ["Good."]),
    ],
)
def test_splitting(text, sentences):
    assert read_sentences(text.encode()) == sentences


def test_a_tables_texts_stay_whole():
    assert read_sentences(b'text,label\n"Good. Bad.\nSo so.",1', "a.csv") == ["Good. Bad. So so."]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"", "no text"),
        (b"\xef\xbb\xbf \r\n", "no text"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a text file"),
        ("好。".encode() * 1_000_001, "more than 1,000,000 sentences"),
    ],
    ids=range(4),
)
def test_refusals(content, says):
    with pytest.raises(InputError, match=says):
        read_sentences(content)
