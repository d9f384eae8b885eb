"""Match a file's labels to a model's."""

import re
from collections.abc import Iterable, Mapping, Sequence

from ..errors import InputError, quoted
from .names import plain

_WORDS = {
    1: "positive pos good + true yes 正面 正向 正 积极 積極 好评 好評 好",
    -1: "negative neg bad - false no 负面 負面 负向 負向 负 負 消极 消極 差评 差評 差",
    0: "neutral neu 中性 中立 中评 中評",
}
_POLARITY = {word: sign for sign, words in _WORDS.items() for word in words.split()}
_WHOLE = re.compile(r"([-+]?\d{1,9})(?:[.,]0+)?(?:e[-+]?0+)?")


def label_key(label: str) -> str:
    """Spellings with one key are one label: `Pos` and `pos`, `1.0` and `1`."""
    key = plain(label).replace("−", "-") or label.strip()
    return whole[1].removeprefix("+") if (whole := _WHOLE.fullmatch(key)) else key


def polarity(label: str) -> int | None:
    key = label_key(label)
    return {"1": 1, "0": -1, "-1": -1}.get(key, _POLARITY.get(key))


def names_a_feeling(label: str) -> bool:
    """`yes` or `1` could answer any question."""
    key = label_key(label)
    return key in _POLARITY and key not in ("yes", "no", "true", "false", "+", "-")


def are_two_sided(labels: Iterable[str]) -> bool:
    """One or two labels, of which neither means neutral."""
    keys = set(map(label_key, set(labels)))
    return 0 < len(keys) <= 2 and 0 not in map(polarity, keys)


def match_labels(
    found: Iterable[str],
    known: Sequence[str],
    chosen: Mapping[str, str] | None = None,
    doubt: bool = False,
) -> dict[str, str | None]:
    """For each of the file's labels, the model's, or None. `chosen` comes before any guess.

    In `doubt`, the labels may answer any question, so a 1 or a yes is not taken for praise.
    """
    by_key = {label_key(label): label for label in known}
    by_sign = {_POLARITY[key]: label for key, label in by_key.items() if key in _POLARITY}
    told = {label_key(ours): _known(theirs, by_key) for ours, theirs in (chosen or {}).items()}
    keys = {label: label_key(label) for label in found}

    # Numbers are read as a set: 1 is positive beside 0, but not among one to five stars.
    numbers = {key for key in keys.values() if _WHOLE.fullmatch(key)}
    by_number: dict[str, str | None] = {}
    if {1, -1} <= set(by_sign) and "-1" in numbers and numbers <= {"-1", "0", "1"}:
        by_number = {key: by_sign.get(int(key)) for key in numbers}
    elif {1, -1} <= set(by_sign) and len(by_sign) == len(known):  # with neutral or without
        by_number = {"0": by_sign[-1], "1": by_sign[1]} if numbers <= {"0", "1"} else {}
    elif set(by_key) == {"0", "1"} or set(by_key) == {"label_0", "label_1"}:
        by_sign = dict(zip((-1, 1), (by_key[key] for key in sorted(by_key)), strict=True))
    if not by_number and not any(map(_WHOLE.fullmatch, by_key)):
        by_index = {str(index): label for index, label in enumerate(known)}
        by_number = dict(by_index) if numbers <= set(by_index) else {}

    def match(label: str, key: str) -> str | None:
        exact = label if label in known else by_key.get(key)
        guess = by_number.get(key) or by_sign.get(_POLARITY.get(key, 2))
        vague = doubt and guess and names_a_feeling(guess) and not names_a_feeling(label)
        return told.get(key) or exact or (None if vague else guess)

    return {label: match(label, key) for label, key in keys.items()}


def _known(label: str, by_key: Mapping[str, str]) -> str:
    if label_key(label) not in by_key:
        labels = ", ".join(by_key.values())
        raise InputError(
            f"The model has no label {quoted(label)}. Its labels are: {labels:.300}.",
            f"模型没有 {quoted(label)} 这个标签。它的标签有：{labels:.300}。",
        )
    return by_key[label_key(label)]
