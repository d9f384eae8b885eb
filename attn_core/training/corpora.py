"""The public data sets and their fixed splits. docs/training.md gives the rules."""

import csv
import hashlib
import io
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

from .downloads import fetch

LABELS = ("negative", "positive")
SPLITS = ("train", "dev", "test")

Row = TypeVar("Row")


class Labelled(NamedTuple):
    text: str
    label: int


class Pair(NamedTuple):
    zh: str
    en: str


def key(text: str) -> str:
    """Texts with the same key count as the same text."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).lower()))


def bucket(text_key: str) -> int:
    return int(hashlib.sha256(text_key.encode()).hexdigest(), 16) % 100


def as_typed(treebank: str) -> str:
    """SST-2 writes `do n't` and `-lrb-`; people do not."""
    text = treebank.replace("-lrb-", "(").replace("-rrb-", ")").replace("\\/", "/")
    text = re.sub(r"``|''", '"', text.replace("\\*", "*"))
    return re.sub(r" (n't|'(?:s|re|ve|ll|d|m))\b", r"\1", text).strip()


def english_sentiment(folder: Path) -> dict[str, list[Labelled]]:
    splits = {}
    for split in ("dev", "test"):
        lines = (line.split(" ", 1) for line in _lines(folder, f"sst2/stsa.binary.{split}"))
        splits[split] = [Labelled(as_typed(text), int(label)) for label, text in lines]
    held_out = {key(row.text) for rows in splits.values() for row in rows}
    lines = (line.rsplit("\t", 1) for line in _lines(folder, "sst2/train.tsv")[1:])
    train = [Labelled(as_typed(text), int(label)) for text, label in lines]
    for site in ("amazon_cells", "imdb", "yelp"):
        lines = (line.rsplit("\t", 1) for line in _lines(folder, f"uci/{site}_labelled.txt"))
        train += [Labelled(text.strip(), int(label)) for text, label in lines]
    return {"train": [row for row in train if key(row.text) not in held_out], **splits}


def chinese_sentiment(folder: Path) -> dict[str, list[Labelled]]:
    with zipfile.ZipFile(
        io.BytesIO(fetch(folder, "reviews-zh/online_shopping_10_cats.zip"))
    ) as zip_:
        shops = zip_.read("online_shopping_10_cats.csv")
    by_key = defaultdict(list)
    for row in [*_table(shops), *_table(fetch(folder, "reviews-zh/waimai_10k.csv"))]:
        by_key[key(row["review"])].append(Labelled(row["review"].strip(), int(row["label"])))
    agreed = [
        rows[0] for name, rows in by_key.items() if name and len({row.label for row in rows}) == 1
    ]
    return _split(agreed, lambda row: key(row.text), percent=5)


def sentiment(folder: Path) -> dict[str, dict[str, list[Labelled]]]:
    """By language, then by split."""
    return {"en": english_sentiment(folder), "zh": chinese_sentiment(folder)}


def translation(folder: Path) -> dict[str, list[Pair]]:
    lines = (line.split("\t") for line in _lines(folder, "tatoeba/cmn.txt"))
    found = [(zh, en) for en, zh, _ in lines]
    table = _table(fetch(folder, "tatoeba/sentences_tatoeba.csv"))
    found += [(row["sentence"], row["translation"]) for row in table]
    pairs: dict[tuple[str, str], Pair] = {}
    for zh, en in found:
        pair = Pair(zh.replace("甚么", "什么").strip(), en.strip())  # a slip of their converter
        pairs.setdefault((key(zh), key(en)), pair)

    # Pairs that share a sentence stay in one split, or test would hold sentences from training.
    parents: dict[str, str] = {}

    def smallest(name: str) -> str:
        while parents.get(name, name) != name:
            name = parents[name]
        return name

    for keys in pairs:
        first, second = sorted(map(smallest, keys))
        parents[second] = first
    splits = _split(pairs, lambda keys: smallest(keys[0]), percent=2)
    return {split: [pairs[keys] for keys in rows] for split, rows in splits.items()}


def _split(rows: Iterable[Row], key_of: Callable[[Row], str], percent: int) -> dict[str, list[Row]]:
    splits: dict[str, list[Row]] = {split: [] for split in SPLITS}
    for row in rows:
        share = bucket(key_of(row)) // percent
        splits["test" if share == 0 else "dev" if share == 1 else "train"].append(row)
    return splits


def _lines(folder: Path, name: str) -> list[str]:
    # Not splitlines(): two UCI rows hold U+0085.
    return [line for line in fetch(folder, name).decode("utf-8-sig").split("\n") if line.strip()]


def _table(content: bytes) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
