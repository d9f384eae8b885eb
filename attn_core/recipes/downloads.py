"""The public data files: taken from a folder, or downloaded into it, and always checked."""

import hashlib
import json
import urllib.request
from pathlib import Path

from ..errors import InputError
from ..saving import write_whole

SOURCES: dict[str, dict[str, str]] = json.loads(
    Path(__file__).with_name("sources.json").read_text(encoding="utf-8")
)


def fetch(folder: Path, name: str) -> bytes:
    path, source = folder / name, SOURCES[name]
    present = path.exists()
    try:
        if present:
            content = path.read_bytes()
        else:
            with urllib.request.urlopen(source["url"], timeout=60) as response:
                content = response.read()
        if hashlib.sha256(content).hexdigest() != source["sha256"]:
            raise InputError(
                f"{path if present else source['url']} is not the expected file: its sha256 is not "
                f"{source['sha256']}. Put the original at {path}."
            )
        if not present:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, content)
    except OSError as error:
        raise InputError(
            f"Could not get {name} ({error}). Download {source['url']} and save it as {path}."
        ) from error
    return bytes(content)
