"""A .txt file as a list of sentences."""

from collections.abc import Iterator
from itertools import chain, islice

import regex

from ..errors import InputError
from .decoding import decode

MAX_MEGABYTES = 5
MAX_SENTENCES = 100_000

_CLOSERS = r"""["'”’」』）)]*"""
_ABBREVIATION = r"(?<!\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|No|e\.g|i\.e|[A-Z])|^\s*\d{1,3})"
_END = regex.compile(
    rf"[\r\n\u2028\u2029]+|[。！？][。！？]*+{_CLOSERS}"
    rf"|(?<![.!?])(?:{_ABBREVIATION}\.|[!?])[.!?]*+{_CLOSERS}"
    rf"(?=[\t\p{{Zs}}]++[\"“‘(]?[\p{{Lu}}\p{{Han}}])",
    regex.MULTILINE,
)


def read_sentences(content: bytes) -> list[str]:
    """A line break always ends a sentence; within a line, sentence-final punctuation does."""
    if len(content) > MAX_MEGABYTES * 2**20:
        raise InputError(
            f"The file is larger than {MAX_MEGABYTES} MB. Upload a part of it.",
            f"文件超过了 {MAX_MEGABYTES} MB，请上传其中一部分。",
        )
    text = decode(content).text.removesuffix("\x1a")  # the end mark that `copy` adds on Windows
    sentences = list(islice(_split(text), MAX_SENTENCES + 1))
    if len(sentences) > MAX_SENTENCES:
        raise InputError(
            f"The file has more than {MAX_SENTENCES:,} sentences. Upload a part of it.",
            f"文件中的句子超过了 {MAX_SENTENCES:,} 个，请上传其中一部分。",
        )
    if not sentences:
        raise InputError("The file holds no text. Choose another.", "文件里没有文字，请换一个。")
    return sentences


def _split(text: str) -> Iterator[str]:
    start = 0
    for end in chain((match.end() for match in _END.finditer(text)), [len(text)]):
        if sentence := text[start:end].strip():
            yield sentence
        start = end
