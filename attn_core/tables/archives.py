"""Folders and archives: one table among their files, or a text in each file."""

import io
import zipfile
from collections.abc import Iterable
from pathlib import PurePosixPath
from statistics import mode

from ..errors import quoted
from .charsets import decode, encoding_of
from .grid import MB, Grid, Unsure, check_size, limit, with_newlines

_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".json", ".jsonl", ".ndjson", ".parquet", ".gz")
_NO_DATA = ("readme", "license", "licence", "thumbs.db", "desktop.ini", "mimetype", "~$")
_OTHER_KINDS = (".xml", ".rels", ".md", ".pdf", ".png", ".jpg", ".jpeg", ".html", ".py", ".zip")
_FEW = 10  # so many text files in one folder are tables to choose from; more are texts


def is_data(name: str) -> bool:
    path = PurePosixPath(name.lower())
    hidden = any(part.startswith((".", "__macosx")) for part in path.parts)
    return not (hidden or path.name.startswith(_NO_DATA) or path.suffix in _OTHER_KINDS)


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """A folder is read as a zip of its files, so that both take one path."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, each in files:
            archive.writestr(name.encode(errors="replace").decode(), each)
            if content.tell() > limit("megabytes") * MB:
                break  # which the reader refuses
    return content.getvalue()


def opened(content: bytes) -> zipfile.ZipFile:
    check_size(files=content.count(b"PK\x01\x02"))  # each entry of its list begins so
    archive = zipfile.ZipFile(io.BytesIO(content))
    # Windows and macOS write the names in their own encodings, and do not say so.
    unmarked = (each.orig_filename for each in archive.infolist() if not each.flag_bits & 0x800)
    encoding = encoding_of("\n".join(unmarked).encode("cp437"), sure=0)  # no flag could answer
    return zipfile.ZipFile(io.BytesIO(content), metadata_encoding=encoding)


def data_files(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    files = {each.filename.replace("\\", "/"): each for each in archive.infolist()}
    names = sorted(name for name in files if not name.endswith("/") and is_data(name))
    return {str(PurePosixPath(name)): files[name] for name in names}


def read_documents(
    archive: zipfile.ZipFile, files: dict[str, zipfile.ZipInfo], encoding: str | None
) -> Grid | None:
    """A text in each file, labelled by its folder. None if the archive holds tables instead."""
    paths = [PurePosixPath(name) for name in files if not name.lower().endswith(_TABLES)]
    depth = mode([len(path.parts) for path in paths] or [0])  # notes lie above the classes
    paths = [path for path in paths if len(path.parts) == depth]
    labelled = len({path.parent.name for path in paths}) > 1
    if 2 * len(paths) <= len(files) or not (labelled or len(paths) > _FEW):
        return None
    check_size(packed=sum(files[str(path)].file_size for path in paths) / MB)
    contents = [archive.read(files[str(path)]) for path in paths]
    # A single short file tells too little. Two bytes between them keep UTF-16 in step.
    encoding = encoding_of(b"\n\n".join(contents), encoding)
    grid = Grid([], ["text", "file", "label"][: 2 + labelled], "documents", encoding)
    for path, content in zip(paths, contents, strict=True):
        try:
            text = with_newlines(decode(content, encoding)).strip()
        except Unsure as error:
            raise Unsure(f"{quoted(str(path))}: {error}", f"{path}：{error.zh}") from error
        grid.rows.append([text, str(path), path.parent.name][: 2 + labelled])
    grid.counts["other_files"] = len(files) - len(paths)
    return grid
