"""The name of a saved file, from what it shows."""

import unicodedata
import zlib

import regex

from ..trace import Trace
from .wording import question_of

_PART = 44  # bytes. Four parts and the rest stay well under any file system's 255
_TITLE = 72


def file_name(title: str, trace: Trace | None, content: bytes) -> str:
    """Model, title, text and changes. Then a checksum of `content`, for what those leave out.

    Only letters, digits, - and _, so it is safe on every file system.
    """
    parts = [_slug(title, _TITLE)]
    if trace:
        changes = " ".join(trace.intervention.changes())
        parts = [_slug(trace.model.rstrip("/\\").replace("\\", "/").rpartition("/")[2]), *parts]
        text = question_of(trace) if trace.picture else trace.text
        parts += [_slug(text[: 4 * _PART], 28), _slug(changes)]
        content += (trace.model + trace.text + changes).encode(errors="replace")
        content += trace.picture.jpeg if trace.picture else b""
    checksum = f"{zlib.crc32(content):08x}"[:6]
    return "_".join([*filter(None, parts), checksum])


def _slug(text: str, most: int = _PART) -> str:
    words = regex.findall(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*", unicodedata.normalize("NFKC", text))
    whole = "-".join(words).lower()
    kept = whole.encode()[:most].decode(errors="ignore")
    ends_a_word = f"{whole}-".startswith(f"{kept}-")
    return kept if ends_a_word else kept.rpartition("-")[0] or kept
