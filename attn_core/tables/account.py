"""Say how a file was read, so that no guess and no dropped row goes unseen."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from ..errors import listed, quoted
from ..text.language import Language
from ..text.phrases import Phrases
from .charsets import encoding_name
from .delimited import SEPARATORS
from .labels import names_a_feeling, polarity
from .table import Dataset

_MOST_LABELS = 12

say = Phrases(Path(__file__).with_name("strings.toml")).say


def reading(dataset: Dataset, language: Language = "en") -> list[str]:
    """A line on the file's form, then one for each kind of row that needs a word."""
    table, grid = dataset.table, dataset.table.grid
    form = [say("texts", language, count=len(dataset.texts))]
    if grid.encoding:
        form.append(encoding_name(grid.encoding))
    if len(grid.sheets) > 1:
        form.append(say("sheet", language, sheet=quoted(grid.sheet), count=len(grid.sheets)))
    if grid.separator:
        name = next((name for name, mark in SEPARATORS.items() if mark == grid.separator), None)
        form.append(say(name or "separator", language, mark=quoted(grid.separator)))
    if grid.form != "table":
        form.append(say(grid.form, language))
        if grid.form == "documents" and dataset.label_column == "label":
            form.append(say("folders", language))
    else:
        if not grid.names:
            form.append(say("header" if table.header else "no_header", language, row=table.header))
        form.append(say("text", language, column=quoted(dataset.text_column)))
        if dataset.label_column:
            form.append(say("label", language, column=quoted(dataset.label_column)))
    lines = [" · ".join(form)]
    lines += [say(reason, language, count=count) for reason, count in dataset.counts.items()]
    if len(table.label_candidates) > 1:
        lines.append(say("several_label_columns", language, columns=listed(table.label_candidates)))
    return lines


def pairing(dataset: Dataset, used: bool, language: Language = "en") -> list[str]:
    column, key = dataset.table.pair_column, "pairs" if used else "pairs_unused"
    return [say(key, language, column=quoted(column))] if column else []


def unknown(count: int, checked: int, texts: int, language: Language = "en") -> list[str]:
    said = say("unknown", language, count=count, checked=checked)
    return [said + say("sampled", language) * (checked < texts)] if count else []


def matching(
    dataset: Dataset, matched: Mapping[str, str | None], language: Language = "en"
) -> list[str]:
    """Which of the file's labels is which of the model's, and the rows that have none."""
    counts, column = Counter(dataset.labels), repr(dataset.label_column)
    pairs = [f"{quoted(ours)} → {theirs}" for ours, theirs in sorted(matched.items()) if theirs]
    shown = ", ".join(pairs[:_MOST_LABELS]) + (", …" if len(pairs) > _MOST_LABELS else "")
    lines = [say("matched", language, matches=shown)] if pairs else []
    if unmatched := sorted(ours for ours, theirs in matched.items() if theirs is None):
        rows, labels = sum(counts[label] for label in unmatched), listed(unmatched)
        lines.append(say("unmatched", language, count=rows, labels=labels, column=column))
        yes_or_no = all(polarity(each) and not names_a_feeling(each) for each in unmatched)
        if dataset.labels_in_doubt and yes_or_no:
            lines.append(say("in_doubt", language, column=column))
    if dataset.label_column and counts[None]:
        lines.append(say("unlabelled", language, count=counts[None]))
    return lines
