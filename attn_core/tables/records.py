"""The cells of a .json or .jsonl file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..errors import InputError
from .grid import Grid, as_cell, check_size, collect, with_newlines

_SPACE = re.compile(r"\s*")
_SURROGATE = re.compile("[\ud800-\udfff]")  # half an emoji, which JSON can spell and UTF-8 cannot


def read_records(text: str) -> Grid:
    """Texts, lists or objects: in a list, or one after another. Or an object of columns."""
    values = list(_values(with_newlines(text)))
    records = _unwrapped(values[0]) if len(values) == 1 else values
    check_size(len(records), 0, 0)
    if all(isinstance(record, list) for record in records):
        return Grid(collect([_cell(value) for value in record] for record in records))
    objects = [_flat(each) if isinstance(each, dict) else {"text": each} for each in records]
    keys = list(dict.fromkeys(key for each in objects for key in each))
    check_size(0, len(keys), len(keys) * len(objects))
    return Grid(
        [[_cell(each.get(key)) for key in keys] for each in objects], list(map(_cell, keys))
    )


def _values(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)  # NaN is a gap
    position = count = 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            line = text.count("\n", 0, getattr(error, "pos", position)) + 1
            cause = getattr(error, "msg", "too deep or too long")
            raise InputError(
                f"Line {line:,} is not valid JSON ({cause}). Mend it, or save the data as CSV.",
                f"第 {line:,} 行不是有效的 JSON（{cause}）。请修正，或把数据另存为 CSV。",
            ) from error
        check_size(count := count + 1, 0, 0)
        yield value


def _unwrapped(value: Any) -> list[Any]:
    if not isinstance(value, dict) or not value:
        return value if isinstance(value, list) else [value]
    parts = list(value.values())
    lists = [part for part in parts if isinstance(part, list)]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [value["columns"], *value["data"]]  # pandas' orient="split"
    even = len(lists) == len(parts) and len({len(part) for part in lists}) == 1
    if even and not any(isinstance(cell, dict | list) for part in lists for cell in part):
        return [dict(zip(value, row, strict=True)) for row in zip(*lists, strict=True)]
    if all(isinstance(part, dict) for part in parts):
        rows = list(dict.fromkeys(key for part in parts for key in part))
        if all(key.isdecimal() for key in rows):  # pandas' default: {column: {row: cell}}
            check_size(len(rows), len(parts), len(rows) * len(parts))
            return [{name: part.get(row) for name, part in value.items()} for row in rows]
        return parts if len(parts) > 1 else _unwrapped(parts[0])
    if len(lists) > 1 and sum(bool(part) and isinstance(part[0], dict) for part in lists) > 1:
        keys = ", ".join(repr(key) for key, part in value.items() if isinstance(part, list))
        raise InputError(
            f"The file holds several lists of records: {keys:.200}. Save each as its own file.",
            f"文件中有多组记录：{keys:.200}。请把每组存为单独的文件。",
        )
    wrapped = [part for part in lists if part and isinstance(part[0], dict | list)]
    if wrapped:  # {"data": [...], "version": 2}
        return wrapped[0]
    return value["data"] if isinstance(value.get("data"), list) else [value]


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """One level of nesting becomes columns such as `data.text`."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": each for inner, each in value.items()}
        else:
            flat[key] = value
    return flat


def _cell(value: Any) -> str:
    if isinstance(value, list) and len(value) == 1:  # labelling tools write ["positive"]
        value = value[0]
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    return _SURROGATE.sub("\ufffd", as_cell(value))
