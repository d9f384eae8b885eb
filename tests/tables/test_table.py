import gzip
import io
import tracemalloc
import zipfile

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as some

from attn_core import InputError
from attn_core.tables import account, grid
from attn_core.tables.archives import zipped
from attn_core.tables.formats import Choices
from attn_core.tables.labels import match_labels
from attn_core.tables.table import read_dataset
from forms import FORMS, LABELS, TEXTS, delimited, packed
from forms import workbook as saved_workbook

SENTIMENT = ("negative", "positive")


def read(file, name="a.csv", **choices):
    return read_dataset(file.encode() if isinstance(file, str) else file, name, Choices(**choices))


def limit_to(monkeypatch, **limits):
    for name, most in limits.items():
        monkeypatch.setitem(grid.LIMITS, name, (most, *grid.LIMITS[name][1:]))


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_texts_and_labels(name):
    dataset = read(FORMS[name], name)
    matched = match_labels(dataset.labels, SENTIMENT)
    assert dataset.texts == TEXTS
    assert [matched[label] for label in dataset.labels] == LABELS


@pytest.mark.parametrize("name", FORMS)
def test_every_row_is_a_text_or_is_counted(name):
    dataset = read(FORMS[name], name)
    table = dataset.table
    assert len(dataset.texts) + dataset.counts.total() + bool(table.header) == len(table.grid.rows)


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        (
            "a.txt",
            'Good, very good\n"Fine" he said\n\ntext',
            ["Good, very good", '"Fine" he said', "text"],
        ),
        ("a.txt", "\tIndented\n\tToo\nNot", ["\tIndented", "\tToo", "Not"]),
        ("a.txt", "one\ntab\there\nthree\nfour", ["one", "tab\there", "three", "four"]),
        ("a.txt", "a\x85b\u2028c", ["a\x85b\u2028c"]),
        ("a.txt", 'text\r\n"a, b"\r\nc', ["a, b", "c"]),
        ("a.txt", "text", ["text"]),
        ("a.txt", "a long enough line with a\0 in it", ["a long enough line with a\0 in it"]),
        ("a.csv", "007", ["007"]),
        ("a.csv", "Good film\nBad film", ["Good film", "Bad film"]),
        ("a.csv", "My title\n\n文本\n好\n不好", ["好", "不好"]),
        ("a.csv", "review\nGood, cheap\nBad, slow", ["Good, cheap", "Bad, slow"]),
        (
            "a.csv",
            "Good food, nice staff\nBad room, no view",
            ["Good food, nice staff", "Bad room, no view"],
        ),
        ("a.csv", "Good film,1", ["Good film"]),
        ("a.csv", 'id, text, label\n1, "a, b", 1\n2, c, 0', ["a, b", "c"]),
        ("a.csv", "text,label\n a ,1\n b,0", [" a ", " b"]),
        ("a.csv", "review_id,review_text\nr1,Good film\nr2,Bad film", ["Good film", "Bad film"]),
        (
            "a.csv",
            "A fine film,review\nA new phone,advert\nDull plot,review",
            ["A fine film", "A new phone", "Dull plot"],
        ),
        ("a.json", '["a", null, 7, "\\ud83d"]', ["a", "7", "\ufffd"]),
        ("a.jsonl", '{"text": "a"}', ["a"]),
        ("a.jsonl", '{"id": 1, "data": {"text": "a good one"}}', ["a good one"]),
    ],
)
def test_texts(name, content, texts):
    assert read(content, name).texts == texts


def test_windows_1252_is_found_however_late_it_shows():
    content = ("text;label\n" + "plain;1\n" * 5000 + "café – naïve;0\n").encode("cp1252")
    dataset = read(content)
    assert (dataset.texts[-1], dataset.table.grid.encoding) == ("café – naïve", "cp1252")


def test_labels_are_found_in_a_file_that_is_sorted_by_them():
    rows = [(f"text number {i}", "sport" if i < 5000 else "news") for i in range(6000)]
    assert read(delimited(rows)).labels == [label for _, label in rows]


def test_stray_quotes_and_separators_swallow_no_row_and_are_told():
    dataset = read('text,label\n"Open,1\nGood, cheap,1\n"Fine" film,0\n,1\n\nlast,')
    assert dataset.texts == ['"Open', "Good, cheap", '"Fine" film', "last"]
    assert dataset.labels == ["1", "1", "0", None]
    assert dataset.counts == {"stray_quotes": 2, "surplus": 1, "no_text": 1, "empty": 1}
    for language in ("en", "zh"):
        assert len(account.reading(dataset, language)) == 5


def test_what_was_detected_is_shown():
    assert account.reading(read(FORMS["chinese.csv"])) == [
        "Texts: 8 · GBK / GB18030 · separated by commas · header in row 1 · "
        "text in column '评论' · labels in column '标签'"
    ]


def test_every_guess_can_be_overruled():
    assert read("好吃".encode("big5"), "a.txt", encoding="big5").texts == ["好吃"]
    assert read("谢谢".encode("gbk"), "a.txt", encoding="gbk").texts == ["谢谢"]  # valid UTF-8 too
    for order in ("utf-16-be", "utf-16-le"):
        assert read("Good film".encode(order), "a.txt", encoding="utf-16").texts == ["Good film"]
    assert read("text,label\na,1", header=0, text="1").texts == ["text", "a"]
    assert read("text,label\na,1", separator="").texts == ["text,label", "a,1"]
    assert read("text,label\na,1", label="none").labels == [None]
    assert read("x\nText,Review\na,b", header=2, text="review").texts == ["b"]
    assert read(FORMS["cover.xlsx"], "a.xlsx", sheet="S0").texts == ["About", "Made in March"]


def test_between_two_label_columns_none_is_taken():
    dataset = read("text,shop,mood\n" + "".join(f"t{i},s{i % 2},m{i % 3}\n" for i in range(9)))
    assert set(dataset.labels) == {None}
    assert "'shop', 'mood'" in account.reading(dataset)[-1]


@pytest.mark.parametrize(
    ("name", "content", "choices", "says"),
    [
        ("a.csv", "text,review\na b,c d", {}, "could be in 'text', 'review'"),
        ("a.csv", "text,text\na b,c d", {}, r"could be in 'text', 'text \(2\)'"),
        ("a.csv", "It is good.,It is bad.\nI like it.,I hate it.", {}, "could be in '1', '2'"),
        ("a.csv", "text,label\n", {}, "no text"),
        ("a.csv", "id,text,label\n1,,1\n2,,0", {}, "no text"),
        ("a.csv", "id,label\n1,pos\n2,neg", {}, "no text in the columns 'id', 'label'"),
        ("a.csv", "text\na", {"text": "body"}, "no column 'body'. Its columns are 'text'"),
        ("a.csv", "text\na", {"header": 9}, "cannot be row 9"),
        ("a.csv", 'a","b\n' * 5000, {}, "quotes in the file never close"),
        ("a.txt", "a\n好".encode("gbk"), {"encoding": "utf-8"}, "not a text file in UTF-8"),
        ("a.txt", "a", {"encoding": "rot13"}, "no encoding 'rot13'"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "not a text file"),
        ("a.xls", "<html><table>", {}, "web page or XML"),
        ("a.tar", bytes(257) + b"ustar", {}, "Unpack it"),
        ("a.zip", zipped([("a.png", b"")]), {}, "no table and no text files"),
        ("a.csv.gz", FORMS["plain.csv.gz"][:-20], {}, "gzip file is damaged"),
        ("a.parquet", FORMS["plain.parquet"][:-20], {}, "Parquet file is damaged"),
        ("a.json", "[" + "{}," * 3_000_000, {}, "more than 3,000,000 JSON objects"),
        ("a.jsonl", '{"text": "a"}\n{"text": }', {}, "Line 2 is not valid JSON"),
        ("a.json", "[" * 100_000, {}, "not valid JSON"),
        ("a.json", '{"train": [{"text": "a"}], "test": [{"text": "b"}]}', {}, "'train', 'test'"),
        ("a.xlsx", FORMS["plain.xlsx"][:-50], {}, "damaged"),
        ("a.xlsx", FORMS["plain.xlsx"], {"sheet": "x"}, "no sheet 'x'. It has 'S0'"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(99), {}, "Excel file is damaged, or has a password"),
        ("a.csv", "a," * 1001, {}, "more than 1,000 columns"),
        ("a.txt", "a\n" * 1_000_002, {}, "more than 1,000,000 rows"),
        ("a.csv", '"' + "\n" * 5_000_001, {}, "more than 5,000,000 lines"),
        ("a.txt", bytes(100 * 2**20 + 1), {}, "more than 100 MB"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(name, content, choices, says):
    with pytest.raises(InputError, match=says):
        read(content, name, **choices)


def test_a_workbook_is_measured_before_it_is_unpacked(monkeypatch):
    limit_to(monkeypatch, unpacked=1)
    file = io.BytesIO(FORMS["plain.xlsx"])
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/more.xml", bytes(2**20))
    with pytest.raises(InputError, match="1 MB when unpacked"):
        read(file.getvalue(), "a.xlsx")


@pytest.mark.parametrize(
    "name", ["utf-8.csv", "plain.xlsx", "records.json", "records.jsonl", "plain.parquet", "one.zip"]
)
def test_the_row_limit_holds_in_every_format(name, monkeypatch):
    limit_to(monkeypatch, rows=len(TEXTS))
    assert read(FORMS[name], name).texts == TEXTS
    limit_to(monkeypatch, rows=len(TEXTS) - 1)
    with pytest.raises(InputError, match="more than 7 rows"):
        read(FORMS[name], name)


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        lambda big: packed({"a.csv": big}),
        lambda big: packed({"x/a": big, "y/b": b"b"}),
    ],
)
def test_an_archive_is_not_unpacked_past_the_limit(pack, monkeypatch):
    limit_to(monkeypatch, packed=1)
    content = pack(b"a" * 2**25)
    tracemalloc.start()
    with pytest.raises(InputError, match="1 MB when unpacked"):
        read(content, "a")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2**23


def test_a_workbooks_numbers_read_as_they_are_shown():
    dataset = read(saved_workbook([("text", "label"), (2019, 1.0), (0.5, True)]), "a.xlsx")
    assert (dataset.texts, dataset.labels) == (["2019", "0.5"], ["1", "TRUE"])


def test_a_calculated_formula_gives_its_value():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_formula("A1", '="go"&"od"', value="good")
        sheet.write_formula("A2", '=""', value="")
    assert read(file.getvalue(), "a.xlsx").texts == ["good"]


TEXT = some.text(some.sampled_from('ab好 ,;\t"\n=0'), min_size=1).filter(str.strip)


@given(some.lists(TEXT, min_size=1, max_size=6), some.sampled_from(",;\t"))
def test_whatever_a_csv_writer_wrote_comes_back(texts, separator):
    rows = [("text", "label"), *((text, 1) for text in texts)]
    assert read(delimited(rows, separator)).texts == texts


@given(
    some.text(some.sampled_from('a1 ,;\t"\n[]{}:')),
    some.sampled_from([".txt", ".csv", ".json", ".xlsx", ""]),
)
def test_any_content_gives_texts_or_a_message(content, suffix):
    try:
        dataset = read(content, f"a{suffix}")
    except InputError as error:
        assert error.zh != str(error)
    else:
        assert all(text.strip() for text in dataset.texts)


@pytest.mark.parametrize(
    ("found", "known", "expected"),
    [
        ("1 0", SENTIMENT, "positive negative"),
        ("1 0", ("POSITIVE", "NEGATIVE"), "POSITIVE NEGATIVE"),
        ("1.0 -1 0", SENTIMENT, "positive negative ?"),
        ("1.000e+00 Neg 中性", SENTIMENT, "positive negative ?"),
        ("1 2 3 4 5", SENTIMENT, "? ? ? ? ?"),
        ("1 2", SENTIMENT, "? ?"),
        ("正面 负面 0 1", ("LABEL_0", "LABEL_1"), "LABEL_1 LABEL_0 LABEL_0 LABEL_1"),
        ("pos neg", ("0", "1"), "1 0"),
        ("0 2 中性", ("negative", "neutral", "positive"), "negative positive neutral"),
        ("-1 0 1", ("negative", "neutral", "positive"), "negative neutral positive"),
        ("0 1", ("negative", "neutral", "positive"), "negative positive"),
        ("0 1 2", ("negative", "neutral", "positive"), "negative neutral positive"),
        ("1 0", ("1", "2"), "1 ?"),
        ("loc HUM x", ("HUM", "LOC"), "LOC HUM ?"),
        ("0 1", ("HUM", "LOC"), "HUM LOC"),
    ],
)
def test_labels_are_matched_only_where_their_meaning_is_clear(found, known, expected):
    matched = match_labels(found.split(), known)
    assert " ".join(label or "?" for label in matched.values()) == expected


def test_labels_can_be_matched_by_hand():
    assert match_labels(["5", "3"], SENTIMENT, {"5": "Positive"}) == {"5": "positive", "3": None}
    with pytest.raises(InputError, match="no label 'good'"):
        match_labels(["5"], SENTIMENT, {"5": "good"})
