"""From a path or an upload to its cells. A file's first bytes tell its format, not its name."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from ..errors import InputError
from . import archives
from .charsets import decode, encoding_of
from .delimited import read_delimited
from .grid import MB, Grid, check_size, chosen_sheet, limit, unless_damaged
from .records import read_json, read_parquet

_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ": lzma}
_ZIP, _XLS = (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0"
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_FENCED = re.compile(r"```\w*\r?\n(.*\n)```\s*", re.DOTALL)  # as copied from a chat
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|table)", re.IGNORECASE)


class Choices(NamedTuple):
    """What the user says of a file. Whatever is None is detected."""

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None  # of a workbook, or one file of an archive
    header: int | None = None  # its row, from 1; 0 says that there is none
    text: str | None = None  # a column's name or number
    label: str | None = None  # the same, or "none"
    pair: str | None = None  # as the label


def read_bytes(path: Path) -> bytes:
    """At most a byte past the limit, so that a huge file is refused without being read."""
    try:
        if path.is_dir():
            return archives.zipped(_files_in(path))
        with path.open("rb") as file:
            return file.read(limit("megabytes") * MB + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the path.",
            f"无法读取 {path}：{error.strerror}。请检查路径。",
        ) from error


def _files_in(folder: Path) -> Iterator[tuple[str, bytes]]:
    paths = list(islice(folder.rglob("*"), limit("files") + 1))
    check_size(files=len(paths))
    names = {path: path.relative_to(folder).as_posix() for path in paths if path.is_file()}
    return ((name, read_bytes(path)) for path, name in names.items() if archives.is_data(name))


def read_grid(content: bytes, name: str, choices: Choices) -> Grid:
    check_size(megabytes=len(content) / MB)
    if not content.startswith(_ZIP):
        return _read_file(content, name, choices)
    with unless_damaged("zip or Excel", "zip 或 Excel"), archives.opened(content) as archive:
        if "xl/workbook.xml" in archive.namelist():
            return _read_file(content, name, choices)
        if not (files := archives.data_files(archive)):
            raise InputError(
                "Found no table and no text files in it. Save your data as CSV or .xlsx.",
                "里面没有表格，也没有文本文件。请把数据另存为 CSV 或 .xlsx。",
            )
        if choices.sheet is None and (
            grid := archives.read_documents(archive, files, choices.encoding)
        ):
            return grid
        wanted = choices.sheet if len(files) > 1 else None  # else it is a sheet of that one file
        name = chosen_sheet(list(files), wanted, lambda each: files[each].file_size)
        check_size(packed=files[name].file_size / MB)
        content = archive.read(files[name])
    if len(files) == 1:
        return _read_file(content, name, choices)
    grid = _read_file(content, name, choices._replace(sheet=None))
    grid.sheet, grid.sheets = name, list(files)
    return grid


def _read_file(content: bytes, name: str, choices: Choices) -> Grid:
    if library := next((_COMPRESSED[s] for s in _COMPRESSED if content.startswith(s)), None):
        with unless_damaged(library.__name__), library.open(io.BytesIO(content)) as file:
            content, name = file.read(limit("packed") * MB + 1), PurePath(name).stem
        check_size(packed=len(content) / MB)
    if content.startswith((*_ZIP, _XLS)):
        from .workbook import read_workbook  # openpyxl is slow to import

        return read_workbook(content, choices.sheet)
    if content.startswith(b"PAR1") and b"\0" in content:
        return read_parquet(content)
    if content.startswith((b"Rar!\x1a", b"7z\xbc\xaf")) or content[257:262] == b"ustar":
        raise InputError(
            "This is a tar, RAR or 7z archive. Unpack it, and open the file or folder inside.",
            "这是 tar、RAR 或 7z 压缩包。请先解压，再打开里面的文件或文件夹。",
        )
    return _read_text(content, PurePath(name).suffix.lower(), choices)


def _read_text(content: bytes, suffix: str, choices: Choices) -> Grid:
    text = decode(content, encoding := encoding_of(content, choices.encoding))
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    if _MARKUP.match(text):
        raise InputError(
            "This file holds a web page or XML, whatever its name. Save the data as CSV or .xlsx.",
            "这个文件的内容是网页或 XML。请把数据另存为 CSV 或 .xlsx。",
        )
    if suffix in (".json", ".jsonl", ".ndjson") or (
        _JSON.match(text) and choices.separator is None
    ):
        grid = read_json(text)
    else:
        grid = read_delimited(text, suffix in (".csv", ".tsv"), choices.separator)
    grid.encoding = encoding
    return grid
