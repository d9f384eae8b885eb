"""Training rows on daily life, where sentiment is implied, or absent. All are model-labelled."""

import random
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ...models.bundled.classifier import THREE_LABELS
from ...training.labelled import Labelled
from .shares import Shares, certain

ROWS_OF_EACH_KIND = 1500

_GROUPS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_BUT = ((", but ", "，但是"), (" but ", "，但"), (", but ", "，不过"), (". However, ", "，可是"))
_AND = ((", and ", "，"), (", ", "，"), (". ", "。"))
_SURE = 0.85  # the teacher's share, above which a sentence can serve as a clause

Clause = tuple[str, str]  # in English and in Chinese


def situation_rows(
    taught: Mapping[str, Sequence[Shares]], chance: random.Random
) -> Iterator[Shares]:
    """Single clauses, and two joined by "but" or "and". Each comes in both languages."""
    everyday: list[list[Clause]] = [[], [], []]
    for en, zh in zip(taught["tatoeba-en"], taught["tatoeba-zh"], strict=True):
        for label, share in enumerate(en[1:4]):
            if (
                share > _SURE
                and en.text.endswith(".")
                and len(en.text) < 50
                and "but" not in en.text
            ):
                everyday[label].append((en.text[:-1], zh.text.rstrip("。.")))

    def clauses(*labels: int) -> list[Clause]:
        if chance.random() < 0.4:
            return [chance.choice(everyday[label]) for label in labels]
        group = chance.choice(list(_GROUPS))
        word = chance.choice(_GROUPS[group]["words"])
        found: list[Clause] = []
        for label in labels:
            en, zh = chance.choice(_GROUPS[group][THREE_LABELS[label]])
            if found and chance.random() < 0.5 and group != "person":  # named once is enough
                en, zh = en.replace("the {0}", "it"), zh.removeprefix("{0}")
            en = en.replace("the {0}", chance.choice(("the {0}", "the {0}", "this {0}", "my {0}")))
            found.append((en.format(word[0]), zh.format(word[1])))
        return found

    for _ in range(ROWS_OF_EACH_KIND):
        label = chance.randrange(3)
        yield from _rows(clauses(label)[0], label, chance)
        polar = chance.choice((0, 2))
        contrast = chance.random() < 0.6  # the clause after "but" decides
        labels = (2 - polar, polar) if contrast else chance.choice(((1, 1), (1, polar), (polar, 1)))
        (first, second), link = clauses(*labels), chance.choice(_BUT if contrast else _AND)
        if not first[0].endswith("?"):
            joined = (first[0] + link[0] + second[0], first[1] + link[1] + second[1])
            yield from _rows(joined, 1 if labels == (1, 1) else polar, chance)


def _rows(clause: Clause, label: int, chance: random.Random) -> Iterator[Shares]:
    for text, stop in zip(clause, ".。", strict=True):
        ending = "" if text.endswith(("?", "？")) or chance.random() < 0.25 else stop
        yield certain(Labelled(text + ending, label))
