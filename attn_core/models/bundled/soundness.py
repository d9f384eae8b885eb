"""The checks that a model's folder passes. Most of these faults would only predict wrongly."""

import hashlib
import json
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

import tokenizers
from torch import Tensor

from ...errors import InputError, quoted
from ...intervention import Intervention, stored_edits
from ...intervention.edits import Where
from ...intervention.map_names import main_map
from ...text.tokenizer import RESERVED
from ..networks.interfaces import MapSize
from ..networks.luong_translator import SCORES
from .classifier import THREE_LABELS

Config = Mapping[str, Any]

_CALIBRATIONS = (0.01, 100)  # training chooses between 0.2 and 10


class Fault(InputError):
    """A clause, to which the reader adds the folder and the cure."""


@contextmanager
def reading(file: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # tokenizers raises a bare Exception
        why = f"{type(error).__name__}: {error!s:.160}"
        raise Fault(f"{file} cannot be read ({why})", f"无法读取 {file}（{why}）") from error


def count(config: Config, key: str, least: int = 1) -> int:
    if type(value := config.get(key)) is not int or value < least:
        raise _wrong(config, key, f"a whole number from {least}", f"不小于 {least} 的整数")
    return value


def choice(config: Config, key: str, choices: Sequence[Any]) -> Any:
    if config.get(key) not in choices:
        names = [json.dumps(each) for each in choices]
        raise _wrong(config, key, " or ".join(names), " 或 ".join(names))
    return config[key]


def calibration(config: Config, key: str) -> float:
    return _number(config, key, *_CALIBRATIONS)


def trained_under(config: Config, maps: Mapping[str, MapSize]) -> Intervention:
    """From version 5."""
    try:
        stored = config["trained_under"] if config["version"] >= 5 else []
        rule = stored_edits.restored(stored, dict[str, bytes]().__getitem__)
        if rule.needs_locating or any(where != Where(main_map(maps)) for where, _ in rule.edits):
            raise ValueError("an edit is not for the whole main map")
    except Exception as error:
        raise _wrong(config, "trained_under", "a list of edits", "修改的列表") from error
    return rule


def unsure_below(config: Config) -> float | None:
    return None if config.get("unsure_below") is None else _number(config, "unsure_below", 0, 1)


def sizes(config: Config, kind: Any) -> Any:
    defaults = {each.name: each.default for each in fields(kind)}
    if not isinstance(given := config.get("sizes"), dict) or given.keys() - defaults.keys():
        raise _wrong(config, "sizes", f"a table of {', '.join(defaults)}", "这种网络的各项尺寸")
    found = {name: value for name, value in defaults.items() if value is not MISSING} | given
    for name in defaults:
        if name == "dropout":
            _number(found, name, 0, 1)
        elif name == "score":
            choice(found, name, list(SCORES))
        else:  # max_tokens must hold the two special tokens, and one of the text
            count(found, name, 3 if name == "max_tokens" else 1)
    if "heads" in found and (width := found["width"]) % found["heads"]:
        raise _wrong(found, "heads", f"a divisor of the width, {width}", f"宽度 {width} 的约数")
    return kind(**found)


def labels(config: Config, classes: int) -> tuple[str, ...]:
    """`classes` is how many the weights score."""
    given = config.get("labels")
    if not isinstance(given, list) or not all(isinstance(each, str) and each for each in given):
        raise _wrong(config, "labels", "a list of names", "名称的列表")
    if twice := [label for label, times in Counter(given).items() if times > 1]:
        raise Fault(
            f"config.json has the label {quoted(twice[0])} more than once",
            f"config.json 中的标签 {quoted(twice[0])} 重复了",
        )
    if has_neutral := "neutral_calibration" in config:
        choice(config, "labels", [list(THREE_LABELS[::2])])
    if (named := len(given) + has_neutral) != classes:
        raise Fault(
            f"config.json names {named} classes, and the weights have {classes}",
            f"config.json 列出了 {named} 个类别，而权重中有 {classes} 个",
        )
    return tuple(given)


def focus(config: Config, maps: Mapping[str, MapSize]) -> dict[str, tuple[int, int | None]]:
    def exists(name: str, place: Any) -> bool:
        match place:
            case [int(layer), int() | None as head] if name in maps:
                return -maps[name].layers <= layer < maps[name].layers and (
                    head is None or 0 <= head < maps[name].heads
                )
        return False

    given = config.get("focus")
    if not isinstance(given, dict) or not all(exists(*each) for each in given.items()):
        raise _wrong(config, "focus", "layers and heads that the model has", "模型中存在的层和头")
    return {name: (layer, head) for name, (layer, head) in given.items()}


def checksum(file: Path) -> int:
    """Against accidents, not forgery, so the quick CRC will do."""
    return zlib.crc32(file.read_bytes())


def check_checksum(config: Config, key: str, file: Path) -> None:
    if count(config, key, 0) != checksum(file):
        raise Fault(
            f"{file.name} has changed since it was saved (its checksum is not that in config.json)",
            f"{file.name} 在保存之后有了变化（它的校验和与 config.json 中的不符）",
        )


def fingerprint(pieces: tokenizers.Tokenizer) -> str:
    """Of which piece has which id, so that a file which was only laid out anew keeps its own."""
    in_order = [pieces.id_to_token(id_) for id_ in range(pieces.get_vocab_size())]
    return hashlib.sha256(json.dumps(in_order).encode()).hexdigest()


def check_tokenizer(pieces: tokenizers.Tokenizer, embeddings: int, expected: str | None) -> None:
    """Older weights hold no `expected` fingerprint. Only the size and the first ids then tell."""
    if expected and expected == fingerprint(pieces):
        return
    if (size := pieces.get_vocab_size()) != embeddings:
        why = f"it has {size:,} pieces, and the weights are for {embeddings:,}"
        zh = f"它有 {size:,} 个词元，而权重对应 {embeddings:,} 个"
    elif expected or tuple(map(pieces.id_to_token, range(len(RESERVED)))) != RESERVED:
        why, zh = "the weights were trained with other pieces", "训练权重时用的是另一套词元"
    else:
        return
    raise Fault(
        f"tokenizer.json is another model's ({why})", f"tokenizer.json 属于别的模型（{zh}）"
    )


def check_weights(stored: Mapping[str, Tensor], needed: Mapping[str, Tensor]) -> None:
    for name in sorted(stored.keys() | needed.keys()):
        has, needs = (list(each[name].shape) if name in each else None for each in (stored, needed))
        if has != needs:
            raise Fault(
                f"weights.safetensors does not fit the sizes in config.json ({quoted(name)} is "
                f"{has or 'missing'}, and should be {needs or 'absent'})",
                f"weights.safetensors 与 config.json 中的尺寸不符（{quoted(name)} 的形状是 "
                f"{has or '空'}，应是 {needs or '空'}）",
            )
        if not stored[name].sum().isfinite():  # far quicker than asking of each number
            raise Fault(
                f"the weights {quoted(name)} hold NaN or infinity",
                f"权重 {quoted(name)} 中有 NaN 或无穷大",
            )


def _number(config: Config, key: str, least: float, most: float) -> float:
    if type(config.get(key)) not in (int, float) or not least <= config[key] <= most:
        raise _wrong(config, key, f"a number from {least} to {most}", f"{least} 到 {most} 的数")
    return float(config[key])


def _wrong(config: Config, key: str, wanted: str, zh: str) -> Fault:
    if key not in config:
        return Fault(f"config.json has no {key}", f"config.json 中没有 {key}")
    return Fault(
        f"{key} in config.json must be {wanted}, not {quoted(config[key])}",
        f"config.json 中的 {key} 应是{' ' * zh[0].isascii()}{zh}，不能是 {quoted(config[key])}",
    )
