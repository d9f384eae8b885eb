"""Words and their translations from CC-CEDICT, for teaching a translator a vocabulary."""

import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import rjieba

from ..corpora import Pair
from ..downloads import fetch

CHINESE_WORDS, ENGLISH_WORDS = 30_000, 18_000  # the commonest; training is too short for more
FLATTENING = 0.45  # a word is drawn by its frequency to this power

_ENTRY = re.compile(r"\S+ ([一-鿿]+) \[(.+?)\] /(.+)/")
_GLOSS = re.compile(r"[A-Za-z][A-Za-z'-]*( [A-Za-z'-]+){0,3}")
_NO_TRANSLATION = re.compile(
    r"\b(sb|sth|one's|oneself|variant|surname|classifier|abbr|see"
    r"|used in|particle|prefix|suffix|etc)\b"
)
_OUT_OF_USE = re.compile(r"\((old|archaic|literary|dialect|Tw|Cantonese|slang|bound form)\)")
ENGLISH_WORD = re.compile(r"[A-Za-z]+(?:['-][A-Za-z]+)*")


class Entry(NamedTuple):
    zh: str
    en: str
    kind: str  # noun, verb, adjective, person, place or other
    rank: int  # among the word's glosses


class Dictionary:
    """Each direction gives a word one translation: a choice between several is not learnable."""

    def __init__(self, data: Path, pairs: Sequence[Pair], english: Iterable[str]) -> None:
        lines = gzip.decompress(fetch(data, "cedict/cedict_1_0_ts_utf-8_mdbg.txt.gz")).decode()
        found = [match.groups() for line in lines.split("\n") if (match := _ENTRY.match(line))]
        self.syllables = {
            zh: re.sub(r"[\d:]", "", pinyin).lower() for zh, pinyin, _ in found if len(zh) == 1
        }
        self.surnames = {
            zh: re.sub(r"[\d:]", "", pinyin)
            for zh, pinyin, glosses in found
            if len(zh) == 1 and glosses.startswith("surname")
        }
        self.english = Counter(
            word.lower() for text in english for word in ENGLISH_WORD.findall(text)
        )
        self.glosses: dict[str, list[Entry]] = defaultdict(list)
        for zh, pinyin, glosses in found:
            self.glosses[zh] += _entries(zh, pinyin, glosses)

        self.chinese, together = Counter[str](), Counter[Entry]()
        for zh, en in pairs:
            spaced = f" {' '.join(ENGLISH_WORD.findall(en.lower()))} "
            for word in rjieba.cut(zh):
                self.chinese[word] += 1
                together.update(
                    e for e in self.glosses.get(word, ()) if f" {e.en.lower()} " in spaced
                )
        # jieba's counts come from older books and news. The pairs add what people say today.
        frequency = {zh: rjieba.suggest_freq(zh) + 100 * self.chinese[zh] for zh in self.glosses}

        by_gloss = defaultdict(list)
        into_english = {}
        for zh, entries in self.glosses.items():
            for entry in entries:
                by_gloss[entry.en].append(entry)
            if entries and (len(zh) > 1 or any(together[e] > 1 for e in entries)):
                best = max(
                    entries, key=lambda e: (together[e] + 1) * self._plainness(e.en) / (1 + e.rank)
                )
                into_english[best] = frequency[zh] * (3 if best.kind == "person" else 1)
        into_chinese = {}
        for en, entries in by_gloss.items():
            best = max(
                entries,
                key=lambda e: (
                    (together[e] + 0.3) ** 2
                    * frequency[e.zh] ** 0.5
                    * (0.1 if len(e.zh) == 1 else 1)
                    / (1 + e.rank)
                ),
            )
            words = en.lower().split()
            count = min(self.english[word] for word in words) + 0.5
            if len(words) > 1:  # a phrase is as common as the word that it translates, at most
                count = min(count, frequency[best.zh] / 300) / (1 + best.rank) ** 2 / len(words)
            into_chinese[best] = min(count, 100) * min(1, frequency[best.zh] / 100) ** 0.5
        self.weights = {
            "zh-en": _commonest({e: min(f, 5000) for e, f in into_english.items()}, CHINESE_WORDS),
            "en-zh": _commonest(into_chinese, ENGLISH_WORDS),
        }

    def _plainness(self, gloss: str) -> float:
        """Higher for a short gloss of common words."""
        words = gloss.lower().split()
        return float(
            (min(30, *(self.english[word] for word in words)) + 1) ** 0.3 / len(words) ** 0.7
        )


def _entries(zh: str, pinyin: str, glosses: str) -> Iterator[Entry]:
    tags = rjieba.tag(zh)
    tag = tags[0][1] if len(tags) == 1 else "n"
    rank = 0
    for sense in re.split("[/;]", glosses):
        en = " ".join(re.sub(r"\(.*?\)", "", sense).split(",")[0].split())
        if _OUT_OF_USE.search(sense) or _NO_TRANSLATION.search(en) or not _GLOSS.fullmatch(en):
            continue
        if en.startswith("to "):
            en, kind = en[3:], "verb"
        elif pinyin[0].isupper():
            kind = (
                "person"
                if "name)" in sense or (tag in ("nr", "nrt") and "," not in sense)
                else "place"
                if tag == "ns"
                else "other"
            )
        elif tag in ("a", "ad", "an", "z", "b") or re.search("(ous|ful|less|ive|able|ical)$", en):
            kind = "adjective"
        elif "CL:" in glosses or tag[0] == "n" or re.search("(tion|ment|ity|ness|nce)$", en):
            en, kind = re.sub("^(an?|the) ", "", en), "noun"
        else:
            kind = "other"
        # A single character's proper-noun sense (a dynasty, a county) is rarely the one meant.
        yield Entry(zh, en, kind, rank + 5 * (len(zh) == 1 and pinyin[0].isupper()))
        rank += 1


def _commonest(frequencies: dict[Entry, float], count: int) -> dict[Entry, float]:
    kept = sorted(frequencies, key=frequencies.__getitem__, reverse=True)[:count]
    return {entry: frequencies[entry] ** FLATTENING for entry in kept}
