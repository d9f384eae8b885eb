"""Read a student's .py file or notebook. Nothing is run here."""

import ast
import json
import re
import warnings
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

SUFFIXES = (".py", ".ipynb")
_MOST_BYTES = 50_000_000  # a notebook holds its pictures
_MAGIC = r"(?m)^([ \t]*)(?:(?:\w+ *= *)?(?:{})[%\w./](?:.*\\\n)*.*|[\w.]+\?\??|\?.*)$"
# A line of Python may begin with % too, so each try removes more than the last.
_MAGICS = [re.compile(_MAGIC.format(sign)) for sign in ("%|! *", "[%!] *")]


class Cell(NamedTuple):
    """A .py file is one cell."""

    place: str  # such as "work.ipynb [3]"
    text: str
    statements: tuple[ast.stmt, ...] = ()
    fault: str = ""  # the key of a sentence, if it cannot be parsed
    detail: str = ""

    def definitions(self, function: str) -> list[ast.stmt]:
        return [each for each in self.statements if function in _defined(each)]

    def has(self, function: str) -> bool:
        if self.fault:
            return bool(re.search(rf"\bdef\s+{function}\b", self.text))
        return bool(self.definitions(function))


class Source(NamedTuple):
    path: Path
    cells: tuple[Cell, ...]

    def holding(self, function: str) -> list[Cell]:
        return [cell for cell in self.cells if cell.has(function)]


def read(path: Path) -> Source:
    def faulty(fault: str, detail: object = "") -> Source:
        # Function names are ASCII, so they can still be found, in UTF-16 too.
        text = content.replace(b"\0", b"").decode("ascii", "replace")
        return Source(path, (Cell(path.name, text, (), fault, str(detail)),))

    content = b""
    try:
        if path.stat().st_size > _MOST_BYTES:
            return faulty("fault.size")
        content = path.read_bytes()
    except OSError as error:
        return faulty("fault.unreadable", error.strerror)
    if path.suffix.lower() == ".ipynb":
        try:
            texts = _code_cells(content)
        except (ValueError, LookupError, TypeError, RecursionError):
            return faulty("fault.notebook")
        return Source(path, tuple(_parsed(f"{path.name} [{n}]", it) for n, it in texts.items()))
    try:
        text = decode_source(content)  # as Python itself would
    except (SyntaxError, ValueError, LookupError):
        return faulty("fault.encoding")
    return faulty("fault.encoding") if "\0" in text else Source(path, (_parsed(path.name, text),))


def _code_cells(content: bytes) -> dict[int, str]:
    cells = enumerate(json.loads(content)["cells"], 1)
    return {n: "".join(cell["source"]) for n, cell in cells if cell["cell_type"] == "code"}


def _parsed(place: str, text: str) -> Cell:
    text = text.replace("\r\n", "\n")
    for attempt in (text, *(each.sub(_passed, text) for each in _MAGICS)):
        try:
            with warnings.catch_warnings(action="ignore"):
                return Cell(place, attempt, tuple(ast.parse(attempt).body))
        except SyntaxError as error:
            detail = f"{place}:{error.lineno}: {error.msg}"
        except (ValueError, RecursionError, MemoryError) as error:
            detail = f"{place}: {type(error).__name__}"
    return Cell(place, text, (), "fault.syntax", detail)


def _passed(magic: re.Match[str]) -> str:
    return f"{magic[1]}pass" + "\n" * magic[0].count("\n")  # later lines keep their numbers


def _defined(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name):
            return [name]
        case ast.Assign(targets=targets):
            return [each.id for each in targets if isinstance(each, ast.Name)]
    return []


def is_untouched(definition: ast.stmt) -> bool:
    if not isinstance(definition, ast.FunctionDef):
        return False
    body = definition.body[ast.get_docstring(definition) is not None :]
    return [ast.unparse(each) for each in body] == ["raise NotImplementedError"]
