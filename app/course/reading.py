"""A lesson from its YAML file. It is read as nodes, which know their lines and stay text."""

import codecs
import math
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import yaml

from attn_core import InputError
from attn_core.errors import quoted

from ..strings import STRINGS
from . import doubts
from .facts import FACTS, LABELS
from .lesson import QUOTED, SIGNS, Check, Lesson, Question, Step, Text
from .settings import SETTINGS, SWITCH

MAX_BYTES, MOST_ITEMS = 200_000, 50  # of a file, and of a list in it

_FIRST_FIELDS = "settings terms question where rewrite"
_OPTIONAL = {"1": _FIRST_FIELDS, "2": f"{_FIRST_FIELDS} uses"}  # a step's fields, by version
_IN_QUOTES = re.compile(r"""["'“‘](.+)["'”’]""")
_CHECK = re.compile(r"(\w+)\s*([!<>]?=|[<>])\s*([^=<>\s].*)")
_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")  # as YAML counts lines
_NO_CHARACTER = "a code after \\u or \\U stands for no character. Type the character itself."
_NOT_UTF_8 = "this is not UTF-8 text. Save it so."
_FLAGS = {"yes": True, "true": True, "no": False, "false": False}


class _Mistake(Exception):
    def __init__(self, at: yaml.Node | int, problem: str) -> None:
        line = at if isinstance(at, int) else at.start_mark.line + 1
        super().__init__(f"line {line}: {problem}")


def read_lesson(path: Path) -> Lesson:
    """Its name is the file's, without a number in front."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: a lesson's file may have up to {MAX_BYTES:,} bytes.")
        content = path.read_bytes()
        wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16" if wide else "utf-8-sig")
        if (root := _composed(text)) is None:
            raise InputError(f"{path}, line 1: the file is empty.")
        return _lesson(re.sub(r"^\d+[-_ ]+(?=.)", "", path.stem), root, _BREAK.split(text))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except _Mistake as mistake:
        raise InputError(f"{path}, {mistake}") from None
    except UnicodeDecodeError as error:
        line = len(_BREAK.split(error.object[: error.start].decode(error.encoding)))
        raise InputError(f"{path}, line {line}: {_NOT_UTF_8}") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cure = "Indent with spaces, and put quotes around a text that has any of : , ? { } # in it."
        raise InputError(f"{path}, line {line}: {error.problem}. {cure}") from error
    except RecursionError:
        raise InputError(f"{path}: its lists are nested too deeply for a lesson.") from None


def _composed(text: str) -> yaml.Node | None:
    try:
        loader = yaml.SafeLoader(text)
    except yaml.reader.ReaderError as error:
        code, line = ord(text[error.position]), len(_BREAK.split(text[: error.position]))
        problem = (
            f"it holds the invisible character U+{code:04X}. Delete it, or type the line anew."
        )
        raise _Mistake(line, problem if code else _NOT_UTF_8) from error  # UTF-16 is full of zeros
    try:
        return loader.get_single_node()
    except (ValueError, OverflowError) as error:  # PyYAML hands an escape's number to chr()
        raise _Mistake(loader.line + 1, _NO_CHARACTER) from error


def _lesson(name: str, root: yaml.Node, lines: Sequence[str]) -> Lesson:
    given = _mapping(root)
    if "version" in given and _plain(given["version"]) not in _OPTIONAL:
        problem = f"this Attention Lab reads lessons of version {' or '.join(_OPTIONAL)}."
        raise _Mistake(given["version"], f"{problem} Upgrade it for others.")
    given = _fields(root, "version title steps")
    optional, title = _OPTIONAL[_plain(given["version"])], _text(given["title"])
    first, *others = (_step(each, optional, lines) for each in _list(given["steps"]))
    first = replace(first, doubts=(*doubts.of_comments(given["title"], lines), *first.doubts))
    return Lesson(name, title, (first, *others))


def _step(node: yaml.Node, optional: str, lines: Sequence[str]) -> Step:
    given = _fields(node, "page text task checks answer", optional)
    page = _one_of(given["page"], FACTS, "page")
    named = _mapping(given["settings"]) if "settings" in given else {}
    settings = {name: _setting(page, name, value) for name, value in named.items()}
    terms = [key.removeprefix("term.") for key in STRINGS if re.fullmatch(r"term\.\w+", key)]
    listed = _list(given["terms"]) if "terms" in given else []
    checks = [(each, _check(each, page, "own" in settings)) for each in _list(given["checks"])]
    step = Step(
        page=page,
        settings=settings,
        text=_text(given["text"]),
        terms=tuple(_one_of(each, terms, "term") for each in listed),
        question=_question(given["question"]) if "question" in given else None,
        task=_text(given["task"]),
        where=_plain(given["where"]) if "where" in given else "",
        rewrite="rewrite" in given and _FLAGS[_one_of(given["rewrite"], _FLAGS, "value")],
        uses=tuple(_plain(given["uses"]).split()) if "uses" in given else ("*",),
        checks=tuple(check for _, check in checks),
        answer=_quoting(given["answer"], page),
        doubts=(),
    )
    found = [*doubts.of_comments(node, lines)]
    for name, _ in given["settings"].value if settings else []:
        found += doubts.of_setting(page, name, settings[_plain(name)])
    found += doubts.of_uses(page, given["uses"]) if "uses" in given else []
    found += doubts.of_checks(page, settings, [(_mapping(at)["that"], it) for at, it in checks])
    return replace(step, doubts=tuple(found))


def _setting(page: str, name: str, node: yaml.Node) -> Text:
    """A switch may be given in words, as the flags are."""
    if SETTINGS[page].get(name) != SWITCH:
        return _text(node)
    words = _FLAGS | {"on": True, "off": False}
    return Text(*(f"{words[it.lower()]:d}" if it.lower() in words else it for it in _text(node)))


def _question(node: yaml.Node) -> Question:
    given = _fields(node, "ask choices right")
    choices = tuple(map(_text, _list(given["choices"])))
    right = _one_of(given["right"], [str(at + 1) for at in range(len(choices))], "choice")
    return Question(_text(given["ask"]), choices, int(right))


def _check(node: yaml.Node, page: str, own_model: bool) -> Check:
    given = _fields(node, "that hint")
    that, hint = given["that"], _quoting(given["hint"], page)
    if not (match := _CHECK.fullmatch(_plain(that))):
        raise _Mistake(that, f"write a fact, one of {' '.join(SIGNS)}, and a value.")
    fact, sign, value = match.groups()
    _among(that, fact, FACTS[page], f"fact of the page {page}")
    kind = FACTS[page][fact]
    if kind in ("share", "points", "number"):
        return Check(fact, sign, _number(that, value), hint)
    _among(that, sign, ("=", "!="), f"sign for {fact}")
    if kind == "flag":
        return Check(fact, sign, _FLAGS[_among(that, value.lower(), _FLAGS, "value")], hint)
    value = match[1] if (match := _IN_QUOTES.fullmatch(value)) else value
    if kind == "label" and not own_model:  # as the page writes it, in either language
        value = next((each for each in LABELS if value in STRINGS[f"label.{each}"]), value)
    return Check(fact, sign, value, hint)


def _number(node: yaml.Node, value: str) -> float:
    try:
        if math.isfinite(number := float(value.removesuffix("%"))):
            return number
    except ValueError:
        pass
    raise _Mistake(node, f"{quoted(value)} is not a number.")


def _quoting(node: yaml.Node, page: str) -> Text:
    for fact in QUOTED.findall(" ".join(text := _text(node))):
        _among(node, fact, FACTS[page], f"fact of the page {page}")
    return text


def _text(node: yaml.Node) -> Text:
    """One text serves both languages."""
    if isinstance(node, yaml.ScalarNode):
        return Text(*[_plain(node)] * 2)
    if not (given := _fields(node, "", "en zh")):
        raise _Mistake(node, "give a text, or one after en: and one after zh:.")
    return Text(*(_plain(given.get(code) or next(iter(given.values()))) for code in ("en", "zh")))


def _fields(node: yaml.Node, needed: str, optional: str = "") -> dict[str, yaml.Node]:
    given = _mapping(node)
    for key, _ in node.value:
        _one_of(key, f"{needed} {optional}".split(), "field here")
    if missing := [name for name in needed.split() if name not in given]:
        raise _Mistake(node, f"what begins here lacks {', '.join(missing)}.")
    return given


def _mapping(node: yaml.Node) -> dict[str, yaml.Node]:
    if not isinstance(node, yaml.MappingNode):
        raise _Mistake(node, "lines of the form name: value belong here.")
    given = {}
    for key, value in node.value:
        if _plain(key) in given:
            raise _Mistake(key, f"{quoted(key.value)} is given twice.")
        given[_plain(key)] = value
    return given


def _list(node: yaml.Node) -> list[yaml.Node]:
    if not isinstance(node, yaml.SequenceNode) or not 0 < len(node.value) <= MOST_ITEMS:
        raise _Mistake(node, f"a list of 1 to {MOST_ITEMS} items belongs here, each after a dash.")
    return node.value


def _plain(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode) or not node.value.strip():
        raise _Mistake(node, "a text belongs here. If it begins with { or [, put quotes around it.")
    try:  # JSON writes an emoji as two halves. One alone could not be sent to a page
        return node.value.strip().encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError as error:
        raise _Mistake(node, _NO_CHARACTER) from error


def _one_of(node: yaml.Node, known: Collection[str], what: str) -> str:
    return _among(node, _plain(node), known, what)


def _among(node: yaml.Node, value: str, known: Collection[str], what: str) -> str:
    if value not in known:
        raise _Mistake(node, f"{quoted(value)} is no {what}. Use: {', '.join(known)}.")
    return value
