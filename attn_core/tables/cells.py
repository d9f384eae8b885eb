"""A typed value as a spreadsheet shows it, so that every format gives the same text."""

import datetime
import json
import re

from .grid import with_newlines

_SURROGATE = re.compile("[\ud800-\udfff]")  # half an emoji, which JSON can spell and UTF-8 cannot


def as_cell(value: object) -> str:
    match value:
        case str():
            return _SURROGATE.sub("\ufffd", with_newlines(value))
        case bytes():  # some programs write a Parquet file's texts without their type
            return with_newlines(value.decode(errors="replace"))
        case bool():
            return str(value).upper()
        case float() if value.is_integer() and abs(value) < 1e15:
            return str(int(value))
        case datetime.datetime() if value.time() == datetime.time():
            return str(value.date())
        case [only] if not isinstance(only, list):  # labelling tools write ["positive"]
            return as_cell(only)
        case list() | dict():
            return as_cell(json.dumps(value, ensure_ascii=False, default=str))
    return "" if value is None or value != value else str(value)  # NaN is a gap
