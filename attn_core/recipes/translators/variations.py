"""Sentence pairs varied afresh for each epoch: other words, names and numbers, and more clauses."""

import random
import re
import string
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import rjieba

from ..corpora import Pair
from .dictionary import Dictionary, Entry

OPINION_WORD = 0.35  # the share of replaced words that come from the opinions
UNPUNCTUATED, LOWER_CASE = 0.2, 0.12  # shares of the sources, typed as people do in a hurry

_LINKS = (
    ("，但是", ", but "),
    ("，但", ", but "),
    ("，不过", ", but "),
    ("，所以", ", so "),
    ("，因为", " because "),
    ("，", ", and "),
    ("，而且", ", and "),
    ("，", ", "),
    *[("。", ". ")] * 2,
)
_NUMBERS = dict(
    zip(
        "两三四五六七八九十",
        ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"],
        strict=True,
    )
)
_CLAUSE_BREAK = re.compile(r"[,;] (?:and |but )?| (?:and|but) ")
_DEPENDENT = re.compile(
    r"(Although|Though|Even|If|When|While|Since|Because|After|Before|Once|As|For|With|At|In|On|"
    r"Compared|Apart|Except|Not only|No matter|Unless|To|Thanks)\b"
)
_ENDINGS = {"noun": ("", "s"), "verb": ("", "s", "ed", "ing")}


class Mix(NamedTuple):
    """How many examples of each kind an epoch holds, in each direction."""

    plain: int
    reworded: int
    joined: int
    course: int
    words: int
    reworded_opinions: int = 0  # besides, it holds every opinion as it is
    spliced_opinions: int = 0


class Slot(NamedTuple):
    """A word that stands once on each side of a pair."""

    zh: str
    en: str
    kind: str
    ending: str = ""


class Variations:
    def __init__(
        self,
        pairs: Sequence[Pair],
        opinions: Sequence[Pair],
        course: Sequence[Pair],
        dictionary: Dictionary,
        mix: Mix,
    ) -> None:
        self.opinions, self.course, self.dictionary, self.mix = opinions, course, dictionary, mix
        self.slots = {pair: list(self._slots(pair)) for pair in [*pairs, *opinions]}
        self.open = [pair for pair in pairs if self.slots[pair]]
        self.open_opinions = [pair for pair in opinions if self.slots[pair]]
        self.clauses = [found for pair in opinions if (found := _two_clauses(pair))]
        # By class and ending. Each is listed once, so that the rare ones get into many settings.
        self.opinion_words: dict[tuple[str, str], list[Pair]] = {}
        for slot in dict.fromkeys(slot for pair in opinions for slot in self.slots[pair]):
            if slot.kind in ("noun", "verb", "adjective"):
                self.opinion_words.setdefault(slot[2:], []).append(Pair(slot.zh, slot.en))
        self.statements = [
            p for p in pairs if re.fullmatch(r"[\w' ]{8,45}\.", p.en) and p.zh[-1] == "。"
        ]
        self.english = [word for word in dictionary.english if word.isalpha() and len(word) > 2]
        self.rare = [word for word in self.english if dictionary.english[word] <= 2]
        self.given = [
            zh
            for zh in dictionary.syllables
            if dictionary.chinese[zh] <= 3 and rjieba.suggest_freq(zh) > 1000
        ]
        self.surnames = [
            zh
            for zh in dictionary.surnames
            if rjieba.tag(zh)[0][1] == "nr" or zh in "王李张刘陈杨黄赵周吴"
        ]
        self.lexicon: dict[tuple[str, str], tuple[list[Entry], list[float]]] = {}
        for direction, weights in dictionary.weights.items():
            for kind in ("any", "noun", "verb", "adjective", "person", "place"):
                entries = [entry for entry in weights if kind in ("any", entry.kind)]
                self.lexicon[direction, kind] = (
                    entries,
                    list(accumulate(map(weights.__getitem__, entries))),
                )
        self.order = {
            direction: random.Random(direction).sample(pairs, len(pairs))
            for direction in dictionary.weights
        }

    def epoch(
        self, number: int, direction: str, chance: random.Random
    ) -> Iterator[tuple[str, str]]:
        """Sources and targets."""
        mix, order = self.mix, self.order[direction]
        # In turn, so that each pair is seen equally often.
        pairs = [order[(number * mix.plain + i) % len(order)] for i in range(mix.plain)]
        pairs += self.opinions
        to_reword = chance.sample(self.open, mix.reworded)
        to_reword += chance.sample(self.open_opinions, mix.reworded_opinions)
        pairs += [self._reworded(pair, direction, chance) for pair in to_reword]
        pairs += [self._spliced(chance) for _ in range(mix.spliced_opinions)]
        pairs += [self._joined(chance) for _ in range(mix.joined)]
        pairs += chance.sample(self.course, mix.course)
        pairs += [Pair(*self._word("any", direction, chance)[:2]) for _ in range(mix.words)]
        for pair in pairs:
            source, target = pair if direction == "zh-en" else pair[::-1]
            if chance.random() < UNPUNCTUATED:
                source = source.rstrip(".。?？") or source
            if chance.random() < LOWER_CASE and not re.search("[A-Z]", pair.zh):
                source = source.lower()
            yield source, target

    def _slots(self, pair: Pair) -> Iterator[Slot]:
        for word in dict.fromkeys(rjieba.cut(pair.zh)):
            if pair.zh.count(word) != 1:
                continue
            options = [
                Slot(word, _inflected(entry.en, ending), entry.kind, ending)
                for entry in self.dictionary.glosses.get(word, ())
                # Such verbs as "be" and "have" carry the grammar, and no other can stand in.
                if entry.kind != "other"
                and (entry.kind != "verb" or self.dictionary.english[entry.en] < 1500)
                for ending in _ENDINGS.get(entry.kind, ("",))
            ]
            if word.isascii() and word.isalnum():
                options = [
                    Slot(
                        word,
                        word,
                        "number" if word.isdigit() else "person" if word.istitle() else "noun",
                    )
                ]
            elif (
                word[0] in _NUMBERS
                and len(word) <= 2
                and pair.zh.count(word[0]) == 1
                and not re.search("[一二十百千万第]", pair.zh)
            ):
                options = [Slot(word[0], _NUMBERS[word[0]], "number")]
            for slot in options:
                if slot.en.lower() in pair.en.lower() and len(_spans(slot.en, pair.en)) == 1:
                    yield slot
                    break

    def _reworded(self, pair: Pair, direction: str, chance: random.Random) -> Pair:
        (zh, en), slots = pair, self.slots[pair]
        chosen = chance.sample(slots, min(len(slots), chance.choice((1, 2, 3))))
        for slot in dict.fromkeys([*chosen, *(slot for slot in slots if slot.kind == "number")]):
            new, spans = self._replacement(slot, direction, chance), _spans(slot.en, en)
            if new is None or len(spans) != 1 or zh.count(slot.zh) != 1:
                continue
            start, end = spans[0]
            word = new.en if start or new.zh == new.en else new.en[0].upper() + new.en[1:]
            article = "n " if word[0].lower() in "aeio" or word.startswith("un") else " "
            en = re.sub(r"\b([Aa])n? $", rf"\1{article}", en[:start]) + word + en[end:]
            zh = zh.replace(slot.zh, new.zh)
        return Pair(zh, en)

    def _replacement(self, slot: Slot, direction: str, chance: random.Random) -> Pair | None:
        draw = chance.random()
        if slot.kind == "number":
            number = str(chance.randint(2, 10 ** chance.choice((1, 2, 2, 2, 3, 4))))
            if len(slot.zh) == 4:
                number = str(chance.randint(1800, 2050))
            elif draw < 0.12:
                number += f".{chance.randint(1, 99)}"
            elif draw < 0.2:
                number += "0" * chance.randint(1, 3)
            return Pair(number, number)
        if slot.kind == "person" and draw > 0.75:
            surname, given = (
                chance.choice(self.surnames),
                chance.sample(self.given, chance.randint(1, 2)),
            )
            spelled = "".join(self.dictionary.syllables[each] for each in given).title()
            if direction == "zh-en":  # the other way, many characters fit one spelling
                return Pair(
                    surname + "".join(given), f"{self.dictionary.surnames[surname]} {spelled}"
                )
        if (
            draw < {"person": 0.35, "place": 0.1, "noun": 0.07}.get(slot.kind, 0)
            and not slot.ending
        ):
            word = self._latin(slot.kind == "noun", direction, chance)
            return Pair(word, word)
        if slot[2:] in self.opinion_words and chance.random() < OPINION_WORD:
            return chance.choice(self.opinion_words[slot[2:]])
        for _ in range(5):
            entry = self._word(slot.kind, direction, chance)
            first, *rest = entry.en.split()
            if slot.kind == "verb":
                changed = _inflected(first, slot.ending)
                en = " ".join([changed, *rest])
            else:
                en = _inflected(entry.en, slot.ending)
                changed = en.split()[-1]
            if not slot.ending or self.dictionary.english[changed]:  # so never "goed" or "mans"
                return Pair(entry.zh, en)
        return None

    def _latin(self, thing: bool, direction: str, chance: random.Random) -> str:
        """A word that both languages write alike: a name, an acronym or a product."""
        words = self.english if direction == "zh-en" else self.rare
        word, draw = chance.choice(words), chance.random()
        letters = "".join(chance.choices(string.ascii_uppercase, k=chance.randint(2, 4)))
        if not thing or draw < 0.3:
            return word.title()
        if draw < 0.6:
            return letters
        if draw < 0.8 and direction == "zh-en":
            return word
        short = chance.choice(self.english)[:5]
        return chance.choice(
            (short.title() + letters, short[0] + word.title(), short.title() + word.title())
        )

    def _word(self, kind: str, direction: str, chance: random.Random) -> Entry:
        entries, weights = self.lexicon[direction, kind]
        return chance.choices(entries, cum_weights=weights)[0]

    def _joined(self, chance: random.Random) -> Pair:
        zh, en = chance.choice(self.statements)
        for _ in range(chance.choice((1, 1, 1, 1, 2))):
            (zh_link, en_link), following = chance.choice(_LINKS), chance.choice(self.statements)
            first = following.en.split()[0]
            keeps_capital = en_link == ". " or re.match(r"I\b|Tom|Mary|John", first)
            clause = following.en if keeps_capital else following.en[0].lower() + following.en[1:]
            zh, en = zh[:-1] + zh_link + following.zh, en[:-1] + en_link + clause
        return Pair(zh, en)

    def _spliced(self, chance: random.Random) -> Pair:
        """One opinion's first clause: alone, or before the second clause of another."""
        (first, _), (_, second) = chance.choices(self.clauses, k=2)
        if chance.random() < 0.25:
            return Pair(f"{first.zh}。", f"{first.en}.")
        return Pair(f"{first.zh}，{second.zh}", f"{first.en}{second.en}")


def _two_clauses(pair: Pair) -> tuple[Pair, Pair] | None:
    """If both sides part in one place, after a clause that could stand alone."""
    zh, breaks = pair.zh.split("，"), list(_CLAUSE_BREAK.finditer(pair.en))
    if len(zh) != 2 or len(breaks) != 1 or _DEPENDENT.match(pair.en):
        return None
    at = breaks[0].start()
    is_even = abs(len(zh[0]) / len(pair.zh) - at / len(pair.en)) < 0.15
    if not is_even or len(pair.en[:at].split()) < 3:
        return None
    return Pair(zh[0], pair.en[:at]), Pair(zh[1], pair.en[at:])


def _spans(word: str, text: str) -> list[tuple[int, int]]:
    word, text, spans, start = word.lower(), f" {text.lower()} ", [], 0
    while (start := text.find(word, start + 1)) > 0:
        if not (text[start - 1].isalnum() or text[start + len(word)].isalnum()):
            spans.append((start - 1, start - 1 + len(word)))
    return spans


def _inflected(word: str, ending: str) -> str:
    """By the regular rules of English."""
    if ending in ("s", "ed") and re.search("[^aeiou]y$", word):
        return word[:-1] + ("ies" if ending == "s" else "ied")
    if ending == "s":
        return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")
    return (word.removesuffix("e") if ending else word) + ending
