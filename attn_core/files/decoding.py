"""Bytes to text, however the file was saved."""

import codecs
from typing import NamedTuple

import regex
import rjieba
from charset_normalizer import from_bytes

from ..errors import InputError
from ..text.folding import simplified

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
_CONTROL = regex.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_RARE = regex.compile(r"[^\t-\r -~\p{Han}\u3000-\u3011\uff01-\uff5e‘’“”–—…·€£°À-ÿ]")
# What a wrong reading looks like: Chinese as runs of accents, or an accent as Chinese in a word.
_MISREAD = regex.compile(r"[¡-ÿ]{3,}|(?<=[A-Za-z])\p{Han}(?![\p{Han}\u3000-\u3011\uff01-\uff5e])")


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(content: bytes) -> Decoded:
    marked = [encoding for mark, encoding in _MARKS.items() if content.startswith(mark)]
    found = _readings(content, marked[:1] or ["utf-8"])
    short = len(content) < _SHORT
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
    matches = [] if short else list(from_bytes(content, cp_isolation=candidates))
    ranks = {codecs.lookup(match.encoding).name: rank for rank, match in enumerate(matches)}

    def doubt(reading: Decoded) -> tuple[float, int, int]:
        # Misread Chinese can consist of common characters, but they do not join into words.
        words = len(rjieba.cut(simplified(reading.text[:_WORD_SAMPLE]), hmm=False))
        return round(_oddness(reading), 2), words, ranks.get(reading.encoding, len(ranks))

    return min(found, key=doubt)


def _readings(content: bytes, encodings: list[str]) -> list[Decoded]:
    readings = []
    for encoding in encodings:
        try:
            reading = Decoded(content.decode(encoding), encoding)
        except UnicodeDecodeError:
            continue
        # Nearly any bytes decode as UTF-16, so without a mark it must look like real text.
        garbled = encoding in ("utf-16-le", "utf-16-be") and _oddness(reading) > 0.1
        if not garbled and not _CONTROL.search(reading.text):
            readings.append(reading)
    return readings


def _oddness(reading: Decoded) -> float:
    """The share of characters that ordinary Chinese or English would not hold."""
    sample = reading.text[:_SAMPLE]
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
