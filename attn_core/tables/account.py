"""Say how a file was read, so that no guess and no dropped row goes unseen."""

from collections import Counter
from collections.abc import Mapping
from functools import partial

from ..errors import listed, quoted
from ..text.language import Language
from .charsets import encoding_name
from .delimited import SEPARATORS
from .labels import names_a_feeling, polarity
from .table import Dataset

_WORDS = {
    "texts": ("Texts: {:,}", "文本：{:,} 条"),
    "comma": ("separated by commas", "逗号分隔"),
    "semicolon": ("separated by semicolons", "分号分隔"),
    "tab": ("separated by tabs", "制表符分隔"),
    "separator": ("separated by {}", "以 {} 分隔"),
    "labelled_lines": ("a label and a text on each line", "每行一个标签和一条文本"),
    "documents": ("one text a file", "每个文件一条"),
    "folders": ("labelled by its folder", "以所在文件夹为标签"),
    "lines": ("one text a line", "每行一条"),
    "sheet": ("read {}, one of {}", "读取的是 {}（共 {} 个）"),
    "header": ("header in row {}", "表头在第 {} 行"),
    "no_header": ("no header", "没有表头"),
    "text": ("text in column {}", "文本在 {} 列"),
    "label": ("labels in column {}", "标签在 {} 列"),
    "labels?": (
        "The labels could be in {}, so none are used until you choose.",
        "标签可能在 {} 中的任何一列，选定之前不使用标签。",
    ),
    "title": ("Rows above the header, left out: {:,}.", "表头上方的 {:,} 行已略去。"),
    "empty": ("Empty rows, left out: {:,}.", "{:,} 个空行已略去。"),
    "no_text": ("Rows without a text, left out: {:,}.", "{:,} 行没有文本，已略去。"),
    "repeated_header": ("Repeats of the header, left out: {:,}.", "{:,} 行重复的表头已略去。"),
    "surplus": (
        "Rows with too many cells, whose surplus was read as part of the text: {:,}.",
        "{:,} 行的单元格过多，多出的部分已并入文本。",
    ),
    "stray_quotes": (
        "Rows whose quotes do not pair up, read as they stand: {:,}.",
        "{:,} 行的引号不成对，已按原样读取。",
    ),
    "broken": ("Broken characters, each replaced by �: {:,}.", "{:,} 个损坏的字符已替换为 �。"),
    "other_files": ("Other files, left out: {:,}.", "另有 {:,} 个文件已略去。"),
    "pairs": (
        "Each text is read together with its second sentence, in column {}.",
        "每条文本都与 {} 列中的第二句一起读入。",
    ),
    "pairs_unused": (
        "Column {} is not used: it holds second sentences, and only one is read here.",
        "{} 列未使用：它是每行的第二句，而这里只读一句。",
    ),
    "unknown": (
        "In {:,} of {:,} texts, most tokens are unknown to the model. Its results for them mean "
        "little: is it a model for this language?",
        "{1:,} 条文本中有 {0:,} 条的大部分词元模型都不认识，对它们的结果意义不大。"
        "请确认模型适用于这种语言。",
    ),
    "sampled": (" Only a sample was checked.", "这里只抽查了一部分。"),
    "matched": ("Labels: {}.", "标签：{}。"),
    "unmatched": (
        "Rows not scored, since the model has no label for {1} in column {2}: {0:,}.",
        "模型没有与 {2} 列的 {1} 对应的标签，这 {0:,} 行不计分。",
    ),
    "in_doubt": (
        "The name {} does not say that the column is about sentiment. If it is, choose it as the "
        "label column.",
        "从列名 {} 看不出这一列是情感标签。如果是，请把它选为标签列。",
    ),
    "unlabelled": ("Rows not scored, since they have no label: {:,}.", "{:,} 行没有标签，不计分。"),
}
_MOST_LABELS = 12


def _say(language: Language, key: str, *values: object) -> str:
    return _WORDS[key][language == "zh"].format(*values)


def reading(dataset: Dataset, language: Language = "en") -> list[str]:
    """A line on the file's form, then one for each kind of row that needs a word."""
    say = partial(_say, language)
    table, grid = dataset.table, dataset.table.grid
    form = [say("texts", len(dataset.texts))]
    form += [encoding_name(grid.encoding)] if grid.encoding else []
    form += [say("sheet", quoted(grid.sheet), len(grid.sheets))] if len(grid.sheets) > 1 else []
    if grid.separator:
        name = next((name for name, mark in SEPARATORS.items() if mark == grid.separator), None)
        form.append(say(name or "separator", quoted(grid.separator)))
    if grid.form != "table":
        form.append(say(grid.form))
        form += [say("folders")] * (grid.form == "documents" and dataset.label_column == "label")
    else:
        if not grid.names:
            form.append(say("header", table.header) if table.header else say("no_header"))
        form.append(say("text", quoted(dataset.text_column)))
        form += [say("label", quoted(dataset.label_column))] if dataset.label_column else []
    lines = [" · ".join(form), *(say(reason, count) for reason, count in dataset.counts.items())]
    if len(table.label_candidates) > 1:
        lines.append(say("labels?", listed(table.label_candidates)))
    return lines


def pairing(dataset: Dataset, used: bool, language: Language = "en") -> list[str]:
    column, key = dataset.table.pair_column, "pairs" if used else "pairs_unused"
    return [_say(language, key, quoted(column))] if column else []


def unknown(count: int, checked: int, texts: int, language: Language = "en") -> list[str]:
    said = _say(language, "unknown", count, checked) + _say(language, "sampled") * (checked < texts)
    return [said] if count else []


def matching(
    dataset: Dataset, matched: Mapping[str, str | None], language: Language = "en"
) -> list[str]:
    """Which of the file's labels is which of the model's, and the rows that have none."""
    counts = Counter(dataset.labels)
    pairs = [f"{quoted(ours)} → {theirs}" for ours, theirs in sorted(matched.items()) if theirs]
    shown = ", ".join(pairs[:_MOST_LABELS]) + (", …" if len(pairs) > _MOST_LABELS else "")
    lines = [_say(language, "matched", shown)] if pairs else []
    if unmatched := sorted(ours for ours, theirs in matched.items() if theirs is None):
        rows = sum(counts[label] for label in unmatched)
        lines.append(
            _say(language, "unmatched", rows, listed(unmatched), repr(dataset.label_column))
        )
        if dataset.labels_in_doubt and all(
            polarity(u) and not names_a_feeling(u) for u in unmatched
        ):
            lines.append(_say(language, "in_doubt", repr(dataset.label_column)))
    if dataset.label_column and counts[None]:
        lines.append(_say(language, "unlabelled", counts[None]))
    return lines
