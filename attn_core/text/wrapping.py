"""Which line breaks only wrap a line, as in text copied from a PDF or an email."""

import regex

_NARROWEST, _WIDEST = 24, 200  # columns of a line that may have been wrapped
_FULL = 0.8  # of the paragraph's longest line. A PDF's letters differ in width

_LINE = regex.compile(r"([^\r\n]*)(\r\n|[\r\n]|\Z)")
_ITEM = regex.compile(
    r"\s*(?:[-*+–—>#]+\s|[•·▪◦●|]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]\s|\d{1,3}、|（\w{1,3}）"
    r"|[一二三四五六七八九十]{1,3}、|\p{Lu}[\w ]{0,20}:\s|\p{Han}{1,6}：)"  # or a speaker's turn
)
_STOP = regex.compile(r"""[.!?]["'”’)]*(?:\s|$)|[。！？]""")
_UNFINISHED = regex.compile(
    r"(?:[,，、-]|\b(?:an?|the|of|in|on|at|to|by|for|from|with|and|or|is|are|was|were))$"
)
_WIDE = regex.compile(r"[\p{Han}\u3000-\u303f\uff00-\uffef]")


def unwrapped(text: str) -> str:
    """With spaces in place of those breaks, so that every character keeps its place."""
    if "\n" not in text and "\r" not in text:
        return text
    parts: list[str] = []
    paragraph: list[tuple[str, str]] = []
    for line, ending in _LINE.findall(text):  # the last one is empty
        if line.strip():
            paragraph.append((line, ending))
            continue
        wraps = _wraps([each.rstrip() for each, _ in paragraph])
        for at, (written, end) in enumerate(paragraph):
            parts += [written, " " * len(end) if at in wraps else end]
        parts += [line, ending]
        paragraph = []
    return "".join(parts)


def _wraps(lines: list[str]) -> set[int]:
    """Which of a paragraph's lines go on in the next."""
    longest = max(map(_width, lines), default=0)
    # A list's items have no full stop, where a wrapped sentence comes to one in the end.
    last_stop = max((at for at, line in enumerate(lines) if _STOP.search(line)), default=0)

    def goes_on(at: int) -> bool:
        line, following = lines[at], lines[at + 1]
        if _ITEM.match(following) or line.endswith((":", "：")) or "\t" in line.strip():
            return False
        word = following.split()[0]
        if not _NARROWEST <= _width(line) + _width(word[:10]) <= _WIDEST:
            return False
        if at >= last_stop:
            return bool(_ITEM.match(line)) and following[0].isspace()  # an item's second line
        if word[0].islower() or _UNFINISHED.search(line):
            return True
        # Two lines alone do not show the page's width: the first may be a heading.
        is_wide = bool(_WIDE.match(word))
        is_full = _width(line) + (2 if is_wide else len(word)) >= _FULL * longest
        return is_full and (len(lines) > 2 or is_wide)

    return set(filter(goes_on, range(len(lines) - 1)))


def _width(text: str) -> int:
    return len(text) + len(_WIDE.findall(text))
