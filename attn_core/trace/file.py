"""A trace as one file: safetensors, holding its arrays and a JSON description. No pickle."""

import json
import math
import os
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_args

import numpy as np
import safetensors.numpy

from .. import masks
from ..errors import InputError
from ..intervention import MODES, Intervention
from ..text.tokens import Axis, Kind, Token
from .maps import MAP_NAMES, AttentionMap
from .prediction import Candidate, Prediction, Step

FORMAT, VERSION, SUFFIX = "attn-lab-trace", 1, ".trace"
MAX_MEGABYTES = 2048

_LONGEST_HEADER = 2**24  # bytes

T = TypeVar("T")
Arrays = Mapping[str, np.ndarray]


class Contents(NamedTuple):
    """A trace's fields, in their order."""

    model: str
    source: Axis
    intervention: Intervention
    maps: Mapping[str, AttentionMap]
    prediction: Prediction
    detail: Mapping[tuple[str, int, str], np.ndarray]


def read(path: str | os.PathLike[str]) -> bytes:
    path = Path(path).expanduser()
    try:
        _check_size(path.stat().st_size)
        with path.open("rb") as file:
            _metadata(file.read(_LONGEST_HEADER))  # refuse another kind of file before reading it
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def packed(trace: Contents) -> bytes:
    arrays = {f"detail/{index}": values for index, values in enumerate(trace.detail.values())}
    for name, each in trace.maps.items():
        parts = {"weights": each.weights, "allowed": each.allowed, "centres": each.centres}
        arrays |= {f"{name}/{part}": values for part, values in parts.items() if values is not None}
    if trace.prediction.distribution is not None:
        arrays["distribution"] = trace.prediction.distribution
    arrays["description"] = np.frombuffer(json.dumps(_description(trace)).encode(), np.uint8)
    arrays = {name: np.asarray(values, order="C") for name, values in arrays.items()}
    _check_size(sum(values.nbytes for values in arrays.values()) + 2**20)
    metadata = {"format": FORMAT, "version": str(VERSION), "crc32": _checksum(arrays)}
    return safetensors.numpy.save(arrays, metadata)


def unpacked(content: bytes) -> Contents:
    metadata = _metadata(content)
    try:
        arrays = safetensors.numpy.load(content)
        _require(_checksum(arrays) == metadata["crc32"])
        return _contents(json.loads(arrays["description"].tobytes()), arrays)
    except Exception as error:  # whatever a description can get wrong
        raise _damaged() from error


def _description(trace: Contents) -> dict[str, Any]:
    change, prediction = trace.intervention, trace.prediction
    if change.without_short_form:
        raise InputError(
            "A trace file cannot hold these edits. Run with mask, hard, temperature or mute.",
            "记录文件无法保存这些 edits。请改用 mask、hard、temperature 或 mute 运行。",
        )
    return {
        "model": trace.model,
        "source": asdict(trace.source),
        "intervention": {
            "masks": {name: str(mask) for name, mask in change.masks.items()},
            "hard": sorted(change.hard),
            "seed": change.seed,
            "temperatures": {name: str(value) for name, value in change.temperatures.items()},
            "layers": None if change.layers is None else sorted(change.layers),
            "mute": sorted(change.mute),
            "padding": sorted(change.padding),
            "mode": change.mode,
        },
        "prediction": {
            name: getattr(prediction, name)
            for name in ("label", "probabilities", "text", "direction", "score", "steps")
        },
        "maps": {
            name: {"queries": asdict(each.query_axis), "keys": asdict(each.key_axis)}
            for name, each in trace.maps.items()
        },
        "detail": list(trace.detail),
    }


def _contents(described: dict[str, Any], arrays: Arrays) -> Contents:
    maps = {name: _map(name, axes, arrays) for name, axes in described["maps"].items()}
    _require(bool(maps))
    return Contents(
        _is(str, described["model"]),
        _axis(described["source"]),
        _intervention(described["intervention"]),
        maps,
        _prediction(described["prediction"], arrays.get("distribution")),
        {tuple(place): arrays[f"detail/{i}"] for i, place in enumerate(described["detail"])},
    )


def _map(name: str, axes: dict[str, Any], arrays: Arrays) -> AttentionMap:
    queries, keys = _axis(axes["queries"]), _axis(axes["keys"])
    weights, allowed = arrays[f"{name}/weights"], arrays[f"{name}/allowed"]
    centres, cells = arrays.get(f"{name}/centres"), (len(queries), len(keys))
    _require(name in MAP_NAMES and weights.dtype == np.float32 and allowed.dtype == bool)
    _require(weights.size > 0 and weights.shape[2:] == cells)
    _require(allowed.shape == (len(weights), 1, *cells))
    _require(centres is None or centres.shape == cells[:1])
    return AttentionMap(name, weights, allowed, queries, keys, centres)


def _axis(stored: dict[str, Any]) -> Axis:
    tokens = tuple(
        Token(_is(str, each["label"]), each["kind"], _is(int, each["start"]), _is(int, each["end"]))
        for each in stored["tokens"]
    )
    _require(all(token.kind in get_args(Kind) for token in tokens))
    return Axis(_is(str, stored["text"]), tokens, _is(bool, stored["cut"]))


def _intervention(stored: dict[str, Any]) -> Intervention:
    _require(stored["mode"] in MODES)
    layers = stored["layers"]
    return Intervention(
        masks={name: masks.parse(mask) for name, mask in stored["masks"].items()},
        hard=frozenset(_is(str, name) for name in stored["hard"]),
        seed=None if stored["seed"] is None else _is(int, stored["seed"]),
        temperatures={name: float(value) for name, value in stored["temperatures"].items()},
        layers=None if layers is None else frozenset(_is(int, layer) for layer in layers),
        mute=frozenset((_is(str, m), _is(int, a), _is(int, b)) for m, a, b in stored["mute"]),
        padding=frozenset(_is(str, name) for name in stored["padding"]),
        mode=stored["mode"],
    )


def _prediction(stored: dict[str, Any], distribution: np.ndarray | None) -> Prediction:
    label, text, direction = (
        None if stored[name] is None else _is(str, stored[name])
        for name in ("label", "text", "direction")
    )
    probabilities = {name: float(value) for name, value in stored["probabilities"].items()}
    _require(label is None or not math.isinf(probabilities[label]))
    steps = tuple(
        Step(_is(str, token), float(p), tuple(Candidate(_is(str, t), float(q)) for t, q in best))
        for token, p, best in stored["steps"]
    )
    score = None if stored["score"] is None else float(stored["score"])
    return Prediction(label, probabilities, text, direction, distribution, score, steps)


def _metadata(start: bytes) -> dict[str, str]:
    """A safetensors file begins with its header's length, then the header as JSON."""
    length = min(_LONGEST_HEADER, int.from_bytes(start[:8], "little"))
    try:
        metadata = json.loads(start[8 : 8 + length])["__metadata__"]
        _require(metadata["format"] == FORMAT)
        version = int(metadata["version"])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise _damaged() from error
    if version > VERSION:
        raise InputError(
            f"The trace has format version {version}, and this Attention Lab reads up to "
            f"{VERSION}. Upgrade Attention Lab.",
            f"这份记录的格式版本是 {version}，只能读到 {VERSION}。请升级 Attention Lab。",
        )
    return metadata


def _checksum(arrays: Arrays) -> str:
    checksum = 0
    for name, values in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name} {values.dtype} {values.shape}".encode(), checksum)
        checksum = zlib.crc32(values.reshape(-1).data, checksum)
    return str(checksum)


def _check_size(size: int) -> None:
    if size > MAX_MEGABYTES * 2**20:
        raise InputError(
            f"A trace file holds at most {MAX_MEGABYTES:,} MB, and this one is larger. "
            "Run a shorter text, or leave out detail.",
            f"记录文件最大 {MAX_MEGABYTES:,} MB，这份更大。请缩短文本，或不记录 detail。",
        )


def _is(kind: type[T], value: object) -> T:
    if not isinstance(value, kind):
        raise ValueError(f"{value!r:.40} is no {kind.__name__}")
    return value


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("its parts do not fit together")


def _damaged() -> InputError:
    return InputError(
        "This is not an Attention Lab trace, or it is damaged. Copy or save it again.",
        "这不是 Attention Lab 的记录文件，或者文件已损坏。请重新复制或保存。",
    )
