"""A header wins over a guess, doubt is a question, and a guess that fails most rows is refused."""

import io

import pandas as pd
import pytest
import xlsxwriter

from attn_core.tables import account
from attn_core.tables.archives import zipped
from attn_core.tables.formats import Choices, read_bytes
from attn_core.tables.grid import Unsure
from attn_core.tables.labels import match_labels
from attn_core.tables.spreadsheets import write_xlsx
from attn_core.tables.table import read_dataset
from forms import CASES

SOUP = "The soup was hot, the bread was fresh, and the waiter remembered our names."
CHINESE = ["汤是凉的。", "我很喜欢这部手机。", "房间又脏又吵。"]


def read(file, name="a.csv", **choices):
    return read_dataset(file.encode() if isinstance(file, str) else file, name, Choices(**choices))


def case(name, **choices):
    return read(read_bytes(CASES / name), name, **choices)


def asked(*arguments, reader=read):
    with pytest.raises(Unsure) as question:
        reader(*arguments)
    assert question.value.zh != str(question.value)
    return question.value.choice


@pytest.mark.parametrize(
    ("name", "count", "at", "text", "label"),
    [
        ("gbk-header-english-rows.csv", 62, -1, "我很喜欢这部手机。", "positive"),
        ("starts-with-equals.xlsx", 3, 0, "=) love it", "positive"),
        ("binary-text.parquet", 6, 0, "汤是凉的。", "negative"),
        ("rating-first.csv", 60, 1, "1 I waited fifty minutes for a cold burger.", "negative"),
        ("r-row-names.tsv", 60, 0, SOUP, "positive"),
        ("r-label-first.tsv", 60, 0, SOUP, "positive"),
        ("full-width-commas.csv", 24, 1, "太慢了", "1"),
    ],
)
def test_files_that_need_no_question(name, count, at, text, label):
    dataset = case(name)
    assert (len(dataset.texts), dataset.texts[at], dataset.labels[at]) == (count, text, label)
    assert not dataset.counts


@pytest.mark.parametrize(
    ("name", "choice", "answer", "count", "last", "broken"),
    [
        ("gbk-euro.csv", "encoding", "gbk", 7, "只要20\ufffd，很划算。", 1),
        ("gbk-folder", "encoding", "gbk", 6, "前台很热情，床很舒服，值得推荐。", 1),
        ("content-is-a-category.csv", "text", "Description", 60, None, 0),
    ],
)
def test_files_that_need_an_answer(name, choice, answer, count, last, broken):
    assert asked(name, reader=case) == choice
    dataset = case(name, **{choice: answer})
    assert (len(dataset.texts), dataset.counts["broken"]) == (count, broken)
    assert dataset.texts[-1] == last if last else dataset.texts[0] == SOUP


@pytest.mark.parametrize(
    "content",
    [
        "label text\n5 Good food\n1 Slow\n",
        '"label" "text"\n"1" 5 "Good food"\n"2" 1 "Slow"\n',
        '"text","label"\n"1","Good food",5\n"2","Slow",1\n',
        "文本；标签\nGood food；5\nSlow；1\n",
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_the_header_tells_the_separator(content, name):
    dataset = read(content, name)
    assert (dataset.texts, dataset.labels) == (["Good food", "Slow"], ["5", "1"])


def test_under_one_name_a_leading_number_is_no_label():
    lines = ["0 Stars from me", "1 More try"] * 30
    assert read("\n".join(["text", *lines]), "a.txt").texts == lines


def test_full_width_commas_alone_make_no_table():
    lines = ["很好吃，下次还来", "太慢了，不想再来"] * 9
    assert read("\n".join(lines)).texts == lines


@pytest.mark.parametrize(
    ("rows", "texts"),
    [("Good,1,a\nBad,0,b", ["Good,1", "Bad,0"]), ("好，1\n差，0", ["好，1", "差，0"])],
)
def test_a_separator_that_fails_most_rows_holds_only_if_it_is_chosen(rows, texts):
    assert asked(f"text,label\n{rows}") == "separator"
    assert read(f"text,label\n{rows}", separator=",").texts == texts


@pytest.mark.parametrize("cell", ["{kind}", "{number}", "http://127.0.0.1/{number}"])
def test_a_known_name_over_cells_without_sentences_is_asked_about(cell):
    cells = [cell.format(kind=("video", "photo")[n % 2], number=n) for n in range(9)]
    assert asked("comments,said\n" + "".join(f"{c},It was fine {c}\n" for c in cells)) == "text"
    assert read("comments,who\n" + "".join(f"{c},Li\n" for c in cells)).texts == cells


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_english_rows_do_not_outvote_chinese_ones(ending):
    lines = ["评论", *["The soup was cold."] * 9000, CHINESE[1]]
    assert read(ending.join(lines).encode("gbk")).texts[-1] == CHINESE[1]


@pytest.mark.parametrize("encoding", ["gbk", "big5"])
@pytest.mark.parametrize("english", [0, 9000])
def test_a_cut_character_never_garbles_the_rest(encoding, english):
    lines = ["太慢了，不好吃。".encode(encoding)] * 200
    lines[3] = lines[3][:-1]
    assert asked(b"\n".join([b"Plain"] * english + lines), "a.txt") == "encoding"


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16"])
def test_a_folder_has_one_encoding(encoding):
    texts = [*CHINESE, "滚"]  # alone, the last one tells too little
    files = [(f"{n // 2}/{n}.txt", text.encode(encoding)) for n, text in enumerate(texts)]
    assert read(zipped(files), "a.zip").texts == texts


def test_a_file_in_another_encoding_than_its_folder_is_named():
    files = [
        ("a/1.txt", CHINESE[0].encode("utf-8-sig") * 50),
        ("b/2.txt", CHINESE[1].encode("gbk")),
    ]
    with pytest.raises(Unsure, match=r"'b/2\.txt': This is not a text file in UTF-8"):
        read(zipped(files), "a.zip")


def test_parquet_bytes_that_are_not_utf8_are_refused_only_as_texts():
    other = [text.encode("gbk") for text in CHINESE]
    assert asked(pd.DataFrame({"text": other}).to_parquet(), "a.parquet") == "encoding"
    frame = pd.DataFrame({"text": CHINESE, "picture": other})
    assert read(frame.to_parquet(), "a.parquet").texts == CHINESE


@pytest.mark.parametrize("streamed", [False, True])
def test_a_workbooks_escapes_are_undone_once(streamed, tmp_path):
    texts, file = ["_x0041_", "a_x000D_b", "x005F_", "_x005F_", "a\x01b"], io.BytesIO()
    write_xlsx(file, ["text"], [[text] for text in texts], via=tmp_path if streamed else None)
    assert read(file.getvalue(), "a.xlsx").texts == texts


def test_a_cell_in_several_styles_is_one_text():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet().write_rich_string("A1", "Not ", book.add_format({"bold": 1}), "bad")
    assert read(file.getvalue(), "a.xlsx").texts == ["Not bad"]


@pytest.mark.parametrize(
    ("column", "cells", "choices", "scored"),
    [
        ("offensive", "1 0", {}, False),
        ("spam_label", "yes no", {}, False),
        ("offensive", "1 0", {"label": "offensive"}, True),
        ("mood", "pos neg", {}, True),
        ("Liked", "1 0", {}, True),
        ("class", "1 0", {}, True),
        ("true_label", "1 0", {}, True),
        ("Label (0/1)", "1 0", {}, True),
        ("情绪", "1 0", {}, True),
        ("是否违规", "1 0", {}, False),
    ],
)
def test_labels_of_another_question_are_not_taken_for_sentiment(column, cells, choices, scored):
    first, second = cells.split()
    dataset = read(f"text,{column}\n" + f"A b c,{first}\nD e f,{second}\n" * 4, **choices)
    matched = match_labels(dataset.labels, ("negative", "positive"), None, dataset.labels_in_doubt)
    assert list(matched.values()) == (["positive", "negative"] if scored else [None, None])
    assert (f"The name '{column}' does not say" in account.matching(dataset, matched)[-1]) != scored


def test_such_labels_still_match_a_model_of_that_question():
    assert match_labels("01", ("clean", "toxic"), doubt=True) == {"0": "clean", "1": "toxic"}


@pytest.mark.parametrize("mark", [",", "\t"])
def test_a_trailing_separator_is_not_taken_for_rs_row_numbers(mark):
    rows = [["no", "text", "label"], *([str(n), f"Good food {n}", "1", ""] for n in range(1, 9))]
    assert read("\n".join(map(mark.join, rows))).texts == [row[1] for row in rows[1:]]


@pytest.mark.parametrize(
    "content",
    [
        "序号,评论\n1,好吃,还来\n2,太慢,不来\n",
        "label,text\n1,Good, really\n0,Bad, and slow\n",
        "id\ttext\n1\tGood food\tpos\n2\tSlow bus\tneg\n",
    ],
)
def test_nor_is_a_surplus_cell(content):
    assert asked(content) == "separator"


def test_rs_table_without_quotes():
    dataset = read("text\tlabel\n1\tGood food\tpos\n2\tSlow bus\tneg\n", "a.txt")
    assert (dataset.texts, dataset.labels) == (["Good food", "Slow bus"], ["pos", "neg"])


@pytest.mark.parametrize("heading", ["Class feedback", "Target text", "Review Sentiment"])
def test_a_heading_of_two_known_words_makes_no_labels_of_first_words(heading):
    lines = [heading, *["The pace was good.", "I liked it a lot."] * 5]
    assert asked("\n".join(lines), "a.txt") == "separator"
    assert read("\n".join(lines), "a.txt", separator="").texts == lines


def test_under_two_known_words_classes_may_have_any_names():
    dataset = read("label text\n" + "sport We won\ntech A new chip\n" * 3, "a.txt")
    assert dataset.labels == ["sport", "tech"] * 3


def test_a_sentence_that_lists_known_names_is_no_header():
    lines = [*CHINESE, "主题，内容，文字都很好", *CHINESE]
    assert read("\n".join(lines), "a.txt").texts == lines


def test_utf8_may_hold_the_sign_for_a_broken_character():
    lines = [*["The soup was cold."] * 99, "Caf\ufffd, na\ufffdve", "\ufffd\ufffd ok"]
    assert read("\n".join(lines), "a.txt").texts == lines
