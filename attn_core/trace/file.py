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

from ..errors import InputError
from ..intervention import Intervention, stored_edits
from ..intervention.map_names import MAP_NAMES
from ..picture import MAX_MEGAPIXELS, Preview
from ..text.tokens import Axis, Box, Kind, Token
from .long_maps import KeptLayer, KeptMap
from .maps import AttentionMap, long_map
from .prediction import Candidate, Prediction, Span, Step

FORMAT, VERSION, SUFFIX = "attn-lab-trace", 3, ".trace"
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
    picture: Preview | None


def read(path: str | os.PathLike[str]) -> bytes:
    path = Path(path).expanduser()
    try:
        _check_size(path.stat().st_size)
        with path.open("rb") as file:
            _metadata(file.read(_LONGEST_HEADER))  # refuse another kind of file before reading it
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the path.",
            f"无法读取 {path}：{error.strerror}。请检查路径。",
        ) from error


def packed(trace: Contents) -> bytes:
    arrays = {f"detail/{index}": values for index, values in enumerate(trace.detail.values())}
    for name, each in trace.maps.items():
        parts = {"weights": each.weights, "allowed": each.allowed, "centres": each.centres}
        if each.kept:
            parts = {str(at): part for at, part in enumerate(each.kept.arrays.values())}
        arrays |= {f"{name}/{part}": values for part, values in parts.items() if values is not None}
    if trace.prediction.distribution is not None:
        arrays["distribution"] = trace.prediction.distribution
    if trace.picture:
        arrays["picture"] = np.frombuffer(trace.picture.jpeg, np.uint8)
    description = json.dumps(_description(trace, arrays))
    arrays["description"] = np.frombuffer(description.encode(), np.uint8)
    arrays = {name: np.asarray(values, order="C") for name, values in arrays.items()}
    _check_size(sum(values.nbytes for values in arrays.values()) + 2**20)
    metadata = {"format": FORMAT, "version": str(VERSION), "crc32": _checksum(arrays)}
    return safetensors.numpy.save(arrays, metadata)


def unpacked(content: bytes) -> Contents:
    metadata = _metadata(content)
    try:
        arrays = safetensors.numpy.load(content)
        _require(_checksum(arrays) == metadata["crc32"])
        description = json.loads(arrays["description"].tobytes())
        return _contents(description, arrays, int(metadata["version"]))
    except stored_edits.UnknownKind:
        raise
    except Exception as error:  # whatever a description can get wrong
        raise _damaged() from error


def _description(trace: Contents, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """Adds those of its edits to the `arrays`."""

    def keep_array(content: bytes) -> str:
        arrays[name := f"edits/{len(arrays)}"] = np.frombuffer(content, np.uint8)
        return name

    prediction = trace.prediction
    return {
        "model": trace.model,
        "source": _axis_description(trace.source),
        "edits": stored_edits.described(trace.intervention, keep_array),
        "prediction": {
            name: getattr(prediction, name)
            for name in ("label", "probabilities", "text", "direction", "score", "steps", "spans")
        },
        "maps": {name: _map_description(each) for name, each in trace.maps.items()},
        "detail": list(trace.detail),
        "picture_size": trace.picture and trace.picture.size,
    }


def _axis_description(axis: Axis) -> dict[str, Any]:
    """Only a patch has a box."""
    return asdict(axis, dict_factory=lambda fields: {n: it for n, it in fields if it is not None})


def _map_description(attention: AttentionMap) -> dict[str, Any]:
    described: dict[str, Any] = {
        "queries": _axis_description(attention.query_axis),
        "keys": _axis_description(attention.key_axis),
        "without_attention": sorted(attention.without_attention),
    }
    if kept := attention.kept:  # an array stands as its name
        names = {key: f"{kept.name}/{at}" for at, key in enumerate(kept.arrays)}
        layers = [each and [names.get(id(part), part) for part in each] for each in kept.layers]
        described["kept"] = {"layers": layers, "prompt_length": kept.prompt_length}
    return described


def _contents(described: dict[str, Any], arrays: Arrays, version: int) -> Contents:
    if version == 1:
        change = stored_edits.from_version_1(described["intervention"])
    else:
        change = stored_edits.restored(described["edits"], lambda name: arrays[name].tobytes())
    maps = {
        name: _long_map(name, each, arrays, change) if "kept" in each else _map(name, each, arrays)
        for name, each in described["maps"].items()
    }
    _require(bool(maps))
    return Contents(
        _is(str, described["model"]),
        _axis(described["source"]),
        change,
        maps,
        _prediction(described["prediction"], arrays.get("distribution")),
        {tuple(place): arrays[f"detail/{i}"] for i, place in enumerate(described["detail"])},
        _preview(arrays["picture"], *described["picture_size"]) if "picture" in arrays else None,
    )


def _preview(jpeg: np.ndarray, width: object, height: object) -> Preview:
    preview = Preview(jpeg.tobytes(), (_is(int, width), _is(int, height)))
    _require(min(preview.size) > 0 and math.prod(preview.size) <= MAX_MEGAPIXELS * 10**6)
    _require(math.prod(preview.image.size) <= math.prod(preview.size))
    preview.image.load()
    return preview


def _map(name: str, axes: dict[str, Any], arrays: Arrays) -> AttentionMap:
    queries, keys = _axis(axes["queries"]), _axis(axes["keys"])
    weights, allowed = arrays[f"{name}/weights"], arrays[f"{name}/allowed"]
    centres, cells = arrays.get(f"{name}/centres"), (len(queries), len(keys))
    _require(name in MAP_NAMES and weights.dtype == np.float32 and allowed.dtype == bool)
    _require(weights.size > 0 and weights.shape[2:] == cells)
    _require(allowed.shape in (weights.shape, (len(weights), 1, *cells)))
    _require(centres is None or centres.shape == cells[:1])
    absent = frozenset(_is(int, layer) for layer in axes.get("without_attention", ()))
    _require(absent < set(range(len(weights))))
    return AttentionMap(name, weights, allowed, queries, keys, centres, absent)


def _long_map(
    name: str, described: dict[str, Any], arrays: Arrays, change: Intervention
) -> AttentionMap:
    def restored(parts: list[Any]) -> KeptLayer:
        layer = KeptLayer._make(arrays[part] if isinstance(part, str) else part for part in parts)
        tables = (each.shape[1:] for each in (layer.own, layer.bias) if each is not None)
        _require({(layer.q.shape[1], layer.k.shape[1]), *tables} == {tuple(map(len, axes))})
        _require(layer.q.shape[2] == layer.k.shape[2] and len(layer.q) % len(layer.k) == 0)
        return layer

    axes, kept = (_axis(described["queries"]), _axis(described["keys"])), described["kept"]
    layers = tuple(each and restored(each) for each in kept["layers"])
    _require(name in MAP_NAMES and any(layers))
    return long_map(KeptMap(name, layers, axes, change, kept["prompt_length"]))


def _axis(stored: dict[str, Any]) -> Axis:
    def token(each: dict[str, Any]) -> Token:
        box = Box(*map(float, each["box"])) if each["kind"] == "patch" else None
        _require(all(map(math.isfinite, box or ())))
        start, end = _is(int, each["start"]), _is(int, each["end"])
        return Token(_is(str, each["label"]), each["kind"], start, end, box)

    tokens = tuple(map(token, stored["tokens"]))
    _require(all(token.kind in get_args(Kind) for token in tokens))
    return Axis(_is(str, stored["text"]), tokens, _is(bool, stored["cut"]))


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
    spans = tuple(
        Span(_is(str, words), _is(int, start), _is(int, end), _is(str, tag), float(p))
        for words, start, end, tag, p in stored.get("spans", ())
    )
    return Prediction(label, probabilities, text, direction, distribution, score, steps, spans)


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
