"""Bytes to text. chardet tells the encoding, unless the user does."""

import codecs
import re
from typing import NamedTuple

import chardet

from ..errors import InputError, quoted

# Python's name for each encoding that a user is offered, and the name that they know it by.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "gb18030": "GBK / GB18030",
    "cp950": "Big5",
    "cp1252": "Windows-1252",
}
_CANDIDATES = [*ENCODINGS, "ascii", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32"]
# What programs really write under these names. chardet's Big5 would turn ～ into ∼.
_MEANT = {
    "ascii": "utf-8",
    "gbk": "gb18030",
    "gb2312": "gb18030",
    "big5": "cp950",
    "big5hkscs": "cp950",
}
_ASCII_LINES = re.compile(rb"\A[\x01-\x7f]*\n(?!\0)")  # would fill the 16 KB that chardet rates


class Decoded(NamedTuple):
    text: str
    encoding: str
    broken: int  # characters, each now a �


def encoding_name(encoding: str) -> str:
    return ENCODINGS.get(re.sub("-(sig|le|be)$", "", encoding), encoding.upper())


def decode(content: bytes, encoding: str | None = None) -> Decoded:
    if encoding in (None, "utf-16"):  # which leaves the byte order open
        among = [each for each in _CANDIDATES if each.startswith(encoding or "")]
        found = chardet.detect(
            _ASCII_LINES.sub(b"", content), include_encodings=among, no_match_encoding=None
        )
        encoding = found["encoding"] or among[0]
    try:
        name = codecs.lookup(encoding).name
        name = _MEANT.get(name, name)
        text = content.decode(name, "replace")
    except (LookupError, ValueError) as error:
        raise InputError(
            f"There is no encoding {quoted(encoding)}. Use utf-8, utf-16, gbk, big5 or cp1252.",
            f"没有名为 {quoted(encoding)} 的编码。请使用 utf-8、utf-16、gbk、big5 或 cp1252。",
        ) from error
    if (broken := text.count("\ufffd")) > max(1, len(text) // 20):
        name = encoding_name(name)
        raise InputError(
            f"This is not a text file in {name}: {broken:,} of its characters would be broken. "
            "Choose its encoding, or save it as CSV in UTF-8.",
            f"这不是 {name} 编码的文本文件：会有 {broken:,} 个字符损坏。"
            "请指定它的编码，或另存为 UTF-8 编码的 CSV。",
        )
    # `copy` on Windows ends a file with Ctrl+Z.
    return Decoded(text.removeprefix("\ufeff").removesuffix("\x1a"), name, broken)
