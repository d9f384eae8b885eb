"""Bytes to text. chardet tells the encoding, unless the user does."""

import codecs
import re
from itertools import islice

import chardet

from ..errors import InputError, quoted
from .grid import Unsure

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
# English lines fit every encoding, and would outvote the few that tell it.
# An English rest is skipped at once: looking back for its last line break is slow in a long line.
_TELLING_LINE = re.compile(rb"(?:[\x01-\x7f]*+\Z|[\x01-\x7f]*[\r\n](?!\0))?([^\r\n]*[\r\n]*)")
_SURE = 0.004  # chardet rates garbled Chinese below this, and the right reading of a line above


def encoding_name(encoding: str) -> str:
    return ENCODINGS.get(re.sub("-(sig|le|be)$", "", encoding), encoding.upper())


def encoding_of(content: bytes, told: str | None = None, sure: float = _SURE) -> str:
    if told in (None, "utf-16"):  # which leaves the byte order open
        among = [each for each in _CANDIDATES if each.startswith(told or "")]
        lines = b"".join(line[1] for line in islice(_TELLING_LINE.finditer(content), 2000))
        found = chardet.detect(lines, include_encodings=among, no_match_encoding=None)
        if not told and found["encoding"] and found["confidence"] < sure:
            raise Unsure(
                "The encoding is unclear, as when one character is damaged. Choose the encoding.",
                "无法确定编码，可能是有字符损坏。请指定编码。",
            )
        told = (found["encoding"] or among[0]).lower()  # none fits UTF-8 with a broken character
        if not found["encoding"]:  # in the whole file, English lines would hide how many are broken
            decode(lines, told)
    try:
        name = codecs.lookup(told).name
        b"\xff".decode(name, "replace")  # some codecs are not for text
    except (LookupError, ValueError) as error:
        raise InputError(
            f"There is no encoding {quoted(told)}. Use utf-8, utf-16, gbk, big5 or cp1252.",
            f"没有名为 {quoted(told)} 的编码。请使用 utf-8、utf-16、gbk、big5 或 cp1252。",
        ) from error
    return _MEANT.get(name, name)


def decode(content: bytes, encoding: str) -> str:
    # `copy` on Windows ends a file with Ctrl+Z.
    text = content.decode(encoding, "replace").removeprefix("\ufeff").removesuffix("\x1a")
    check_unbroken(text, encoding)
    return text


def check_unbroken(text: str, encoding: str) -> None:
    if text.count("\ufffd") > max(1, len(text) // 20):
        name = encoding_name(encoding)
        raise Unsure(
            f"This is not a text file in {name}: much of it would be broken. "
            "Save all of your text in UTF-8, or choose its encoding.",
            f"这不是 {name} 编码的文本文件：会有许多字符损坏。"
            "请把全部文本另存为 UTF-8，或指定它的编码。",
        )
