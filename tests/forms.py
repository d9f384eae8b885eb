"""One small table, saved in every form that the reader takes."""

import csv
import gzip
import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd

CASES = Path(__file__).with_name("samples") / "cases"

ROWS = [
    ("菜很好吃，但是上菜太慢了。", 0),
    ('Good, "really" good; thanks', 1),
    ("None", 0),
    ("N/A", 0),
    ("007", 1),
    ("第一行\nsecond line", 1),
    ("=1+1", 1),
    ("很不好，不再去了", 0),
]
TEXTS = [text for text, _ in ROWS]
LABELS = [("negative", "positive")[label] for _, label in ROWS]


def delimited(rows, separator=",", ending="\r\n", encoding="utf-8", **style):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\r\n", **style).writerows(rows)
    return file.getvalue().replace("\r\n", ending).encode(encoding)


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{number}")
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def packed(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()


def as_json(value):
    return json.dumps(value, ensure_ascii=False).encode()


def named(negative, positive):
    return [(text, (negative, positive)[label]) for text, label in ROWS]


HEADED = [("text", "label"), *ROWS]
RECORDS = [{"text": text, "label": label} for text, label in ROWS]
FORMS = {
    **{
        f"{encoding}.csv": delimited(HEADED, encoding=encoding)
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gbk", "gb18030", "big5")
    },
    "semicolons.csv": delimited(HEADED, ";"),
    "tabs.csv": delimited(HEADED, "\t"),
    "tabs.tsv": delimited(HEADED, "\t", "\n"),
    "old-mac.CSV": delimited(HEADED, ending="\r"),
    "all-quoted.csv": delimited(HEADED, quoting=csv.QUOTE_ALL),
    "hint.csv": b"sep=;\r\n" + delimited(HEADED, ";"),
    "excel-unicode.txt": delimited(HEADED, "\t", encoding="utf-16"),
    "no-header.txt": delimited(ROWS, "\t"),
    "no-header.csv": delimited(ROWS),
    "label-first.csv": delimited([row[::-1] for row in named("neg", "pos")]),
    "empty-rows.csv": delimited([(), HEADED[0], ("", ""), *ROWS[:3], (), *ROWS[3:], ()]),
    "title.csv": delimited([("Reviews, March",), ("评论", ""), (), *HEADED]),
    "capitals.csv": delimited([(" Text", "LABEL"), *named("Negative", "POSITIVE")]),
    "chinese.csv": delimited([("评论", "标签"), *named("负面", "正面")], encoding="gbk"),
    "headlines.csv": delimited([("标题", "类别"), *named("差评", "好评")]),
    "unknown-names.csv": delimited([("Export",), ("said", "stars"), *named(-1, 1)]),
    "pandas.csv": delimited([("", "0", "1"), *((i, *row) for i, row in enumerate(ROWS))]),
    "more-columns.csv": delimited(
        [
            ("id", "title", "review", "label"),
            *((i, "A title", t, n / 1) for i, (t, n) in enumerate(ROWS)),
        ]
    ),
    "joined.csv": delimited([*HEADED[:4], HEADED[0], *HEADED[4:]]),
    "plain.xlsx": workbook(HEADED),
    "cover.xlsx": workbook([("About",), ("Made in March",)], [("Reviews",), (), *HEADED]),
    "fenced.csv": b"```csv\n" + delimited(HEADED) + b"```\n",
    "bars.csv": delimited(HEADED, "|"),
    "plain.parquet": pd.DataFrame(RECORDS).to_parquet(),
    "plain.csv.gz": gzip.compress(delimited(HEADED, encoding="gbk")),
    "one.zip": packed({"a/b.csv": delimited(HEADED), "__MACOSX/a/._b.csv": "", "README.txt": "Hi"}),
    "workbook.zip": packed({"评论.xlsx": workbook(HEADED)}),
    "records.json": as_json(RECORDS),
    "escaped.json": json.dumps({"version": 2, "data": RECORDS}, indent=2).encode(),
    "lists.json": as_json(HEADED),
    "columns.json": as_json({"文本": TEXTS, "标签": [bool(label) for _, label in ROWS]}),
    "pandas.json": as_json({"text": dict(enumerate(TEXTS)), "label": dict(enumerate(LABELS))}),
    "records.jsonl": b"\r\n\r\n".join(map(as_json, RECORDS)),
}
