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
_CANDIDATES = [*ENCODINGS, "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32"]
_AS_WINDOWS_WRITES = {"gbk": "gb18030", "gb2312": "gb18030", "big5": "cp950", "big5hkscs": "cp950"}
_PLAIN_START = re.compile(rb"\A[\x01-\x7f]*\n(?!\0)")  # tells nothing, and may fill chardet's view


class Decoded(NamedTuple):
    text: str
    encoding: str
    broken: int  # characters, each now a �


def encoding_name(encoding: str) -> str:
    names = (name for code, name in ENCODINGS.items() if encoding.startswith(code))
    return next(names, encoding.upper())


def decode(content: bytes, encoding: str | None = None) -> Decoded:
    encoding = encoding or _detect(content)
    try:
        name = codecs.lookup(encoding).name
        name = _AS_WINDOWS_WRITES.get(name, name)
        text = content.decode(name + "-be" * (name == "utf-16" and content[:1] == b"\0"), "replace")
    except (LookupError, ValueError) as error:
        raise InputError(
            f"There is no encoding {quoted(encoding)}. Use utf-8, utf-16, gbk, big5 or cp1252.",
            f"没有名为 {quoted(encoding)} 的编码。请使用 utf-8、utf-16、gbk、big5 或 cp1252。",
        ) from error
    if (broken := text.count("\ufffd")) > max(1, len(text) // 20):
        name = encoding_name(name)
        raise InputError(
            f"Read as {name}, {broken:,} of the characters are broken. Choose another encoding.",
            f"按 {name} 读取时，有 {broken:,} 个字符损坏。请换一种编码。",
        )
    # `copy` on Windows ends a file with Ctrl+Z.
    return Decoded(text.removeprefix("\ufeff").removesuffix("\x1a"), name, broken)


def _detect(content: bytes) -> str:
    # One broken byte makes chardet rule UTF-8 out, which would garble every sound character.
    sound = content.decode("utf-8", "ignore").encode()
    beyond_ascii = len(sound) - len(sound.decode("ascii", "ignore"))
    if beyond_ascii >= 3 * (len(content) - len(sound)) and b"\0" not in content:
        return "utf-8"
    found = chardet.detect(_PLAIN_START.sub(b"", content), include_encodings=_CANDIDATES)
    if found["encoding"] is None:
        raise InputError(
            "This is not a text file. Save it as CSV in UTF-8, or choose its encoding.",
            "这不是文本文件。请另存为 UTF-8 编码的 CSV，或指定它的编码。",
        )
    return found["encoding"]
