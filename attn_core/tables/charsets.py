"""Bytes to text, however the file was saved."""

import codecs
from typing import NamedTuple

import regex
import rjieba
from charset_normalizer import from_bytes

from ..errors import InputError, quoted
from ..text.folding import simplified

# Python's name for each encoding that a user is offered, and the name that they know it by.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "gb18030": "GBK / GB18030",
    "cp950": "Big5",
    "cp1252": "Windows-1252",
}

_MARKS = {  # UTF-32's mark begins with UTF-16's, so it comes first
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_UNMARKED = ("gb18030", "cp950", "cp1252", "utf-16-le", "utf-16-be")  # by likelihood; cp950: Big5
_SAMPLE, _WORD_SAMPLE = 20_000, 200  # characters
_SHORT = 24  # bytes
_UTF8_BY_CHANCE = regex.compile(r"[\s\u0100-\u07ff]+")  # 谢谢 in GBK is also two Cyrillic letters
_BEYOND_ASCII = regex.compile(r"[^\x00-\x7f]")
_CONTROL = regex.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_RARE = regex.compile(r"[^\t-\r -~\p{Han}\u3000-\u3011\uff01-\uff5e‘’“”–—…·€£°À-ÿ]")
# What a wrong reading looks like: Chinese as runs of accents, or an accent as Chinese in a word.
_MISREAD = regex.compile(r"[¡-ÿ]{3,}|(?<=[A-Za-z])\p{Han}(?![\p{Han}\u3000-\u3011\uff01-\uff5e])")


class Decoded(NamedTuple):
    text: str
    encoding: str


def encoding_name(encoding: str) -> str:
    names = (name for code, name in ENCODINGS.items() if encoding.startswith(code))
    return next(names, encoding.upper())


def decode(content: bytes, encoding: str | None = None) -> Decoded:
    """Without an `encoding`, it is detected."""
    text, encoding = _detect(content) if encoding is None else _as_told(content, encoding)
    # `copy` on Windows ends a file with Ctrl+Z.
    return Decoded(text.removeprefix("\ufeff").removesuffix("\x1a"), encoding)


def _as_told(content: bytes, encoding: str) -> Decoded:
    try:
        name = codecs.lookup(encoding).name
        # Files said to be in these are written with their supersets.
        name = {"gbk": "gb18030", "gb2312": "gb18030", "big5": "cp950"}.get(name, name)
        if name == "utf-16" and content[:2] not in _MARKS:
            name += "-be" if content[::2].count(0) > content[1::2].count(0) else "-le"
        return Decoded(content.decode(name), name)
    except UnicodeDecodeError as error:
        line, name = content.count(b"\n", 0, error.start) + 1, encoding_name(name)
        raise InputError(
            f"Line {line:,} is not in {name}. Choose another encoding, or let it be detected.",
            f"第 {line:,} 行不是 {name} 编码。请换一种编码，或改为自动识别。",
        ) from error
    except (LookupError, ValueError) as error:
        raise InputError(
            f"There is no encoding {quoted(encoding)}. Use utf-8, utf-16, gbk, big5 or cp1252.",
            f"没有名为 {quoted(encoding)} 的编码。请使用 utf-8、utf-16、gbk、big5 或 cp1252。",
        ) from error


def _detect(content: bytes) -> Decoded:
    marked = [encoding for mark, encoding in _MARKS.items() if content.startswith(mark)]
    found = _readings(content, marked[:1] or ["utf-8"])
    short = len(content) < _SHORT
    if not marked and not found:
        _refuse_damaged_utf8(content)
    if not marked and (not found or (short and _UTF8_BY_CHANCE.fullmatch(found[0].text))):
        found += _readings(content, list(_UNMARKED))
    if not found:
        raise InputError(
            "This is not a text file, or it is damaged. Save it as plain text in UTF-8.",
            "这不是文本文件，或者文件已损坏。请另存为 UTF-8 编码的纯文本。",
        )
    if len(found) == 1:
        return found[0]
    # The detector needs more than a line to be sure, so it only decides between plausible readings.
    candidates = [reading.encoding for reading in found]
    sample = found[0].text[:_SAMPLE].encode(found[0].encoding)
    matches = [] if short else list(from_bytes(sample, cp_isolation=candidates))
    ranks = {codecs.lookup(match.encoding).name: rank for rank, match in enumerate(matches)}

    def doubt(reading: Decoded) -> tuple[float, int, int]:
        # Misread Chinese can consist of common characters, but they do not join into words.
        words = len(rjieba.cut(simplified(_telling(reading.text)[:_WORD_SAMPLE]), hmm=False))
        return round(_oddness(reading), 2), words, ranks.get(reading.encoding, len(ranks))

    return min(found, key=doubt)


def _refuse_damaged_utf8(content: bytes) -> None:
    """One broken character must not turn all the sound ones into another encoding's."""
    text = content.decode("utf-8", "replace")
    broken = text.count("\ufffd")
    if broken and len(text) - len(text.encode("ascii", "ignore")) > 20 * broken:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise InputError(
            f"The file is in UTF-8, but line {line:,} holds a broken character. Mend that line.",
            f"文件是 UTF-8 编码，但第 {line:,} 行有损坏的字符。请修正这一行。",
        )


def _telling(text: str) -> str:
    """A sample from where the encodings begin to differ."""
    first = _BEYOND_ASCII.search(text)
    start = max(0, first.start() - 20) if first else 0
    return text[start : start + _SAMPLE]


def _readings(content: bytes, encodings: list[str]) -> list[Decoded]:
    readings = []
    for encoding in encodings:
        try:
            reading = Decoded(content.decode(encoding), encoding)
        except UnicodeDecodeError:
            continue
        # Nearly any bytes decode as UTF-16, so without a mark it must look like real text.
        garbled = encoding in ("utf-16-le", "utf-16-be") and _oddness(reading) > 0.1
        # Scraped text holds a stray control character now and then; a binary file is full of them.
        start = reading.text[:_SAMPLE]
        binary = len(_CONTROL.findall(start)) > max(len(start) // 100, min(2, len(start) // 20))
        if not garbled and not binary:
            readings.append(reading)
    return readings


def _oddness(reading: Decoded) -> float:
    """The share of characters that ordinary Chinese or English would not hold."""
    sample = _telling(reading.text)
    odd = len(_RARE.findall(sample)) + sum(map(len, _MISREAD.findall(sample)))
    odd += sum(
        not _common(character, reading.encoding) for character in regex.findall(r"\p{Han}", sample)
    )
    return odd / max(1, len(sample))


def _common(character: str, encoding: str) -> bool:
    """GB 2312 and Big5 each keep their most used characters in one block."""
    simplified = b"\xb0\xa1" <= character.encode("gb2312", "ignore") <= b"\xd7\xf9"
    traditional = b"\xa4\x40" <= character.encode("big5", "ignore") <= b"\xc6\x7e"
    return traditional if encoding == "cp950" else simplified or traditional
