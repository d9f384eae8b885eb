"""The public data sets and their fixed splits. docs/reference/training.md gives the rules."""

import csv
import hashlib
import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from ..models.bundled.classifier import THREE_LABELS
from ..training.labelled import Labelled, key
from .downloads import SOURCES, fetch

SPLITS = ("train", "dev", "test")
OPINIONS = Path(__file__).parent / "opinions"

Row = TypeVar("Row")
Sets = dict[str, dict[str, list[Labelled]]]  # by language or data set, then by split


class Pair(NamedTuple):
    zh: str
    en: str


def bucket(text_key: str) -> int:
    return int(hashlib.sha256(text_key.encode()).hexdigest(), 16) % 100


def as_typed(treebank: str) -> str:
    """SST-2 writes `do n't` and `-lrb-`; people do not."""
    text = treebank.replace("-lrb-", "(").replace("-rrb-", ")").replace("\\/", "/")
    text = re.sub(r"``|''", '"', text.replace("\\*", "*"))
    return re.sub(r" (n't|'(?:s|re|ve|ll|d|m))\b", r"\1", text).strip()


def is_sentence(row: Labelled) -> bool:
    """Most of SST-2's training rows are phrases."""
    return row.text.endswith((".", "!")) and len(row.text.split()) > 4


def spread(rows: Sequence[Row], count: int) -> Sequence[Row]:
    """At even steps, at least `count` of the rows and fewer than twice as many."""
    return rows[:: max(1, len(rows) // count)]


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
    archive = io.BytesIO(fetch(folder, "reviews-zh/online_shopping_10_cats.zip"))
    shops = zipfile.Path(archive, "online_shopping_10_cats.csv").read_bytes()
    by_key = defaultdict(list)
    for row in [*_table(shops), *_table(fetch(folder, "reviews-zh/waimai_10k.csv"))]:
        by_key[key(row["review"])].append(Labelled(row["review"].strip(), int(row["label"])))
    agreed = [
        rows[0] for name, rows in by_key.items() if name and len({row.label for row in rows}) == 1
    ]
    return _split(agreed, lambda row: key(row.text), percent=5)


def sentiment(folder: Path) -> Sets:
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


def opinions(split: str) -> list[Pair]:
    """The project's own model-written pairs. Dev and test were written apart from the rest.

    Besides the splits there is "confusions": more for training, on what is easily mixed up.
    """

    def pairs(*paths: Path) -> list[Pair]:
        lines = (line for path in paths for line in path.read_text(encoding="utf-8").splitlines())
        return [Pair(*line.split("\t")) for line in lines]

    if split != "train":
        return pairs(OPINIONS / f"{split}.tsv")
    held_out = {key(text) for pair in opinions("dev") + opinions("test") for text in pair}
    found = dict.fromkeys(pairs(*sorted(OPINIONS.glob("train/*.tsv"))))
    return [pair for pair in found if held_out.isdisjoint(map(key, pair))]


def course(folder: Path) -> list[Pair]:
    """Sentences on machine learning, joined from the cues of bilingual subtitles."""
    pairs = []
    for name in (name for name in SOURCES if name.startswith("course/")):
        zh = en = ""
        for cue in re.split(r"\n\s*\n", fetch(folder, name).decode("utf-8-sig")):
            lines = [
                line.strip("- \r") for line in cue.strip().split("\n")[2:] if "译者" not in line
            ]
            if len(lines) != 2 or lines[1].startswith("("):  # a sound, not speech
                continue
            zh, en = zh + lines[0], f"{en} {lines[1]}".strip()
            if en.endswith((".", "?", "!")):
                if en.isascii() and not zh.isascii() and 4 <= len(en.split()) <= 28:
                    pairs.append(Pair(zh, en))
                zh = en = ""
    return pairs


def stsb(folder: Path, split: str) -> list[Pair]:
    """Captions, news and forum sentences, put into Chinese by machine. For measuring only."""
    zh, en = (
        [row[0] for row in csv.reader(_lines(folder, f"stsb/stsb-{language}-{split}.csv"))]
        for language in ("zh", "en")
    )
    pairs = dict.fromkeys(map(Pair, zh, en))
    return [pair for pair in pairs if len(pair.en.split()) <= 14][::3][:300]


def dynasent(folder: Path, round_: int) -> dict[str, list[Labelled]]:
    """Three classes. Its training files are not to be had, so its dev file gives train and dev."""

    def rows(split: str) -> list[Labelled]:
        found = map(json.loads, _lines(folder, f"dynasent/round0{round_}-{split}.jsonl"))
        return [Labelled(row["sentence"], THREE_LABELS.index(row["gold_label"])) for row in found]

    return _beside_test(rows("dev"), rows("test"))


def ewect(folder: Path) -> dict[str, list[Labelled]]:
    """Weibo posts, with their emotions as three classes. Surprise can be either, and is dropped."""
    labels = {"angry": 0, "sad": 0, "fear": 0, "neutral": 1, "happy": 2}

    def rows(split: str) -> list[Labelled]:
        found = json.loads(fetch(folder, f"ewect/usual_{split}_labeled.txt"))
        kept = (row for row in found if row["label"] in labels and key(row["content"]))
        return [Labelled(row["content"], labels[row["label"]]) for row in kept]

    return _beside_test(rows("eval"), rows("test"))


def three_classes(folder: Path) -> Sets:
    return {
        "dynasent-1": dynasent(folder, 1),
        "dynasent-2": dynasent(folder, 2),
        "ewect": ewect(folder),
    }


def goemotions(folder: Path) -> list[Labelled]:
    """Reddit comments that fall into exactly one of the three classes."""
    rows = (line.split("\t") for line in _lines(folder, "goemotions/train.tsv"))
    return [Labelled(text, int(group) - 1) for text, group, _ in rows if group in ("1", "2", "3")]


def _beside_test(rows: list[Labelled], test: list[Labelled]) -> dict[str, list[Labelled]]:
    held_out = {key(row.text) for row in test}
    splits: dict[str, list[Labelled]] = {"train": [], "dev": [], "test": test}
    for row in rows:
        if key(row.text) not in held_out:
            splits["dev" if bucket(key(row.text)) < 15 else "train"].append(row)
    return splits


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
