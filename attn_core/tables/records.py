"""The cells of a JSON, JSON Lines or Parquet file."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import InputError
from .cells import as_cell
from .grid import MB, Grid, check_size, collect, unless_damaged, with_newlines

_VALUE = re.compile(r"\S")
_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)


def read_parquet(content: bytes) -> Grid:
    from pyarrow import parquet  # slow to import

    with unless_damaged("Parquet"):
        about = parquet.read_metadata(io.BytesIO(content))
        check_size(rows=about.num_rows, columns=about.num_columns)
        groups = list(map(about.row_group, range(about.num_row_groups)))
        check_size(
            unpacked=sum(group.total_byte_size for group in groups) / MB,
            cells=sum(g.column(at).num_values for g in groups for at in range(g.num_columns)),
        )
        # As dictionaries, repeated texts take no memory until `collect` has counted them.
        paths = [column.path for column in about.schema]
        table = parquet.ParquetFile(io.BytesIO(content), read_dictionary=paths).read().flatten()
        rows = ([as_cell(cell.as_py()) for cell in row] for row in zip(*table, strict=True))
        return Grid(collect(rows), table.column_names)


def read_json(text: str) -> Grid:
    """Texts, lists or objects: in a list, or one after another. Or an object of columns."""
    _check_before_parsing(text)
    values = list(_values(with_newlines(text)))
    records = _unwrapped(values[0]) if len(values) == 1 else values
    check_size(rows=len(records))
    if all(isinstance(record, list) for record in records):
        return Grid(collect(list(map(as_cell, record)) for record in records))
    objects = [dict(_flat(each)) if isinstance(each, dict) else {"text": each} for each in records]
    keys = list(dict.fromkeys(key for each in objects for key in each))
    check_size(columns=len(keys), cells=len(keys) * len(objects))
    rows = [[as_cell(each.get(key)) for key in keys] for each in objects]
    return Grid(rows, list(map(as_cell, keys)))


def _check_before_parsing(text: str) -> None:
    """Parsed, each `{}` takes twenty times its size."""
    check_size(cells=text.count('"') // 4)  # a name and a text each
    bare = _STRING.sub("", text)
    objects, commas = bare.count("{") + bare.count("["), bare.count(",")
    check_size(objects=objects, cells=commas, rows=commas / max(1, objects))


def _values(text: str) -> Iterator[Any]:
    decoder, position, count = json.JSONDecoder(strict=False), 0, 0
    while start := _VALUE.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            line = text.count("\n", 0, getattr(error, "pos", start.start())) + 1
            cause = getattr(error, "msg", "too deep or too long")
            zh = getattr(error, "msg", "嵌套太深或太长")
            raise InputError(
                f"Line {line:,} is not valid JSON ({cause}). Mend it, or save the data as CSV.",
                f"第 {line:,} 行不是有效的 JSON（{zh}）。请修正，或把数据另存为 CSV。",
            ) from error
        check_size(rows=(count := count + 1))
        yield value


def _unwrapped(value: Any) -> list[Any]:
    if not isinstance(value, dict) or not value:
        return value if isinstance(value, list) else [value]
    parts = list(value.values())
    lists = {key: part for key, part in value.items() if isinstance(part, list)}
    if {"columns", "data"} <= set(lists):
        return [value["columns"], *value["data"]]  # pandas' orient="split"
    nested = [key for key, part in lists.items() if part and isinstance(part[0], dict | list)]
    if len(lists) == len(parts) and len(set(map(len, parts))) == 1 and not nested:
        check_size(rows=len(parts[0]))
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if all(isinstance(part, dict) for part in parts):
        rows = list(dict.fromkeys(key for part in parts for key in part))
        if all(key.isdecimal() for key in rows):  # pandas' default: {column: {row: cell}}
            check_size(rows=len(rows), cells=len(rows) * len(parts))
            return [{name: part.get(row) for name, part in value.items()} for row in rows]
        return parts if len(parts) > 1 else _unwrapped(parts[0])
    if sum(isinstance(lists[key][0], dict) for key in nested) > 1:
        keys = ", ".join(map(repr, nested))
        raise InputError(
            f"The file holds several lists of records: {keys:.200}. Save each as its own file.",
            f"文件中有多组记录：{keys:.200}。请把每组存为单独的文件。",
        )
    return lists.get(nested[0] if nested else "data", [value])  # {"data": [...], "version": 2}


def _flat(record: dict[str, Any]) -> Iterable[tuple[str, Any]]:
    """One level of nesting becomes columns such as `data.text`."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", each) for inner, each in value.items())
        else:
            yield key, value
