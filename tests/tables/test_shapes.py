"""The shapes in which public data sets come."""

import pytest

from attn_core.tables import account
from attn_core.tables.archives import zipped
from attn_core.tables.formats import Choices, read_bytes
from attn_core.tables.table import read_dataset
from forms import packed


def read(file, name="a.txt", **choices):
    return read_dataset(file.encode() if isinstance(file, str) else file, name, Choices(**choices))


def rows(*arguments, **choices):
    dataset = read(*arguments, **choices)
    return list(zip(dataset.texts, dataset.labels, strict=True))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("__label__a Good, cheap\n__label__b Bad", [("Good, cheap", "a"), ("Bad", "b")]),
        ("__label__1 , good\n__label__2 , bad", [("good", "1"), ("bad", "2")]),
        ("好 吃\t__label__pos\n难 吃\t__label__neg", [("好 吃", "pos"), ("难 吃", "neg")]),
        ("1 good film \n0 2 dull hours", [("good film", "1"), ("2 dull hours", "0")]),
        ("1 好吃\n0 难吃\n1 很快", [("好吃", "1"), ("难吃", "0"), ("很快", "1")]),
        ("DESC:manner How so ?\nHUM:ind Who ?", [("How so ?", "DESC"), ("Who ?", "HUM")]),
    ],
)
def test_a_label_on_the_texts_line(content, expected):
    assert rows(content) == expected


@pytest.mark.parametrize(
    "lines",
    [
        ["3 people were waiting."],
        ["1 person came.", "The rest stayed home.", "0 reasons to return."],
        ["1 Good food", "2 Bad room", "3 Kind staff"],
        [
            "5 stars for this",
            "1 star at most",
            "5 stars again",
            "0 stars",
            "1 star only",
            "5 Stars",
        ],
        ["2 days late", "2 thumbs up", "3 hours lost", "3 of us went"],
        ["2019 was good", "2020 was bad", "2019 again"],
    ],
)
def test_a_sentence_that_begins_with_a_number_stays_whole(lines):
    assert rows("\n".join(lines)) == [(line, None) for line in lines]


def test_a_line_without_its_label_keeps_its_first_word():
    assert rows("1\xa0The best\n0 A bore\n" * 9 + "Not sure")[-2:] == [
        ("A bore", "0"),
        ("Not sure", None),
    ]


def test_a_leading_label_can_be_asked_for_and_declined():
    assert rows("sport We won\ncars It runs", separator=" ")[0] == ("We won", "sport")
    assert rows("1 good film\n0 dull film", separator="")[0] == ("1 good film", None)


@pytest.mark.parametrize("separator", ["::", " ||| ", "§", "#", "\x01", "<SEP>"])
def test_any_separator(separator):
    content = "text~label\nGood, cheap~1\nBad~0".replace("~", separator)
    assert rows(content, separator=separator) == [("Good, cheap", "1"), ("Bad", "0")]


@pytest.mark.parametrize(
    "names", ["sentence1,sentence2", "premise,hypothesis", "text_a,text_b", "question1,question2"]
)
def test_pairs_are_found_by_their_names(names):
    dataset = read(f"{names},label\nIt rains.,It is wet.,1\nI ran.,,0", "a.csv")
    assert (dataset.texts, dataset.pairs) == (["It rains.", "I ran."], ["It is wet.", ""])
    assert dataset.labels == ["1", "0"]


@pytest.mark.parametrize(
    "header", ["No.;Who;What they said;My verdict", "No;谁;您觉得怎么样？;结论"]
)
def test_a_header_in_ones_own_words(header):
    lines = [f"{n};{'AB'[n % 2]}o;It was visit {n}.;{('Positive', 'Bad')[n > 3]}" for n in range(9)]
    assert rows("\n".join([header, *lines]), "a.csv")[0] == ("It was visit 0.", "Positive")


def test_pairs_can_be_chosen_and_declined():
    assert read("It rains.,It is wet.\nI ran.,I moved.", "a.csv", pair="2").texts[0] == "It rains."
    assert read("premise,hypothesis\nIt rains.,It is wet.", "a.csv", pair="none").pairs is None


@pytest.mark.parametrize("column", ["0.5 1.0", "2020-01-01 2020-01-02"])
def test_fractions_and_dates_are_no_classes(column):
    lines = (f"A text of words {n},{column.split()[n % 2]}\n" for n in range(20))
    assert read("text,sentiment\n" + "".join(lines), "a.csv").label_column is None


@pytest.mark.parametrize("text", ["菜很好吃，但是上菜太慢了。", "I don’t like the “café” 😍"])
@pytest.mark.parametrize("where", [0, 10_000, 19_999])
def test_a_broken_character_in_a_large_utf8_file_is_replaced_and_counted(text, where):
    lines = [text.encode()] * 20_000
    lines[where] += "😀".encode()[:-1]
    dataset = read(b"\n".join([*lines, b"The end"]))
    assert dataset.texts[where] == text + "\ufffd"
    assert dataset.texts.count(text) == 19_999
    assert account.reading(dataset)[-1] == "Broken characters, each replaced by �: 1."


def test_gbk_is_found_after_many_english_rows():
    assert read(("plain\n" * 50_000 + "菜很好吃，但是太慢了。").encode("gbk")).texts[-1][0] == "菜"


def test_a_folder_and_its_zip_give_the_same_rows(tmp_path):
    files = {
        "好评/1.txt": "汤很鲜，下次还来\r\n真的".encode("gbk"),
        "差评/2.txt": b"Bad.\n",
        "差评/.DS_Store": b"\0\1",
        "notes.txt": b"About",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    expected = [("汤很鲜，下次还来\n真的", "好评"), ("Bad.", "差评")]
    assert rows(read_bytes(tmp_path), "set") == expected
    inside_a_folder = zipped((f"set/{name}", content) for name, content in files.items())
    assert rows(inside_a_folder, "set.zip") == expected
    assert account.reading(read(inside_a_folder))[-1] == "Other files, left out: 1."


def test_of_several_tables_the_largest_is_read_and_named():
    content = packed({"test.csv": "text\nshort", "train.csv": "text\na longer one"})
    assert read(content).texts == ["a longer one"]
    assert "read 'train.csv', one of 2" in account.reading(read(content))[0]
    assert read(content, sheet="test.csv").texts == ["short"]
