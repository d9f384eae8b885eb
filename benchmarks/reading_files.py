"""Reading a usual file and one ten times its size, and refusing files past the limits."""

import gzip
import io
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import pandas as pd

from .harness import report
from .sentences import sentences

SIZES = (30_000, 300_000)
MB = 2**20
CAP_SECONDS, CAP_MEGABYTES = 120, 2048

# It runs alone, under the caps, and prints its seconds, its peak kilobytes and its outcome.
_READER = f"""
import resource, sys, time
resource.setrlimit(resource.RLIMIT_DATA, ({CAP_MEGABYTES * MB},) * 2)
from pathlib import Path
from attn_core import InputError
from attn_core.tables.formats import read_bytes
from attn_core.tables.table import read_dataset
path, start = Path(sys.argv[1]), time.perf_counter()
try:
    outcome = len(read_dataset(read_bytes(path), path.name).texts)
except InputError as error:
    outcome = str(error).partition(". ")[0]
peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
print(time.perf_counter() - start, peak, outcome)
"""


def main() -> None:
    figures = ["MB", "Seconds", "Peak memory, MB"]
    report(["File", *figures, "Texts"], (_measured(*each) for each in _usual()))
    report(["File", *figures, "Refusal"], (_measured(*each) for each in _too_large()))


def _usual() -> Iterator[tuple[str, str, bytes]]:
    known = [*sentences("en"), *sentences("zh")]
    for size in SIZES:
        texts = [f"{text} {at}" for at, text in enumerate(islice(cycle(known), size))]
        frame = pd.DataFrame({"text": texts, "label": [at % 2 for at in range(size)]})
        workbook = io.BytesIO()
        frame.to_excel(workbook, index=False)
        lines = frame.to_json(orient="records", lines=True, force_ascii=False)
        yield "CSV", ".csv", frame.to_csv(index=False).encode()
        yield "JSON Lines", ".jsonl", lines.encode()
        yield "Parquet", ".parquet", frame.to_parquet()
        yield "Excel", ".xlsx", workbook.getvalue()


def _too_large() -> Iterator[tuple[str, str, bytes]]:
    yield "JSON of 30 million `{}`", ".json", b"[" + b"{}," * 30_000_000 + b"{}]"
    yield "JSON of 45 million numbers", ".json", b"[" + b"1," * 45_000_000 + b"1]"
    yield "JSON of 19 million short texts", ".json", b"[" + b'"ab",' * 19_000_000 + b'"a"]'
    yield "CSV of 90 million empty cells", ".csv", b"text,label\n" + (b"," * 900 + b"\n") * 100_000
    yield "Text of 45 million lines", ".txt", b"a\n" * 45_000_000
    yield "gzip of 1 GB", ".csv.gz", gzip.compress(b"a" * 64 * MB) * 16
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", b"a" * 1024 * MB)
    yield "zip of 1 GB", ".zip", content.getvalue()
    frame = pd.DataFrame({"text": pd.Categorical(["a" * MB]).repeat(10_000)})
    yield "Parquet of 10 GB", ".parquet", frame.to_parquet()


def _measured(title: str, suffix: str, content: bytes) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"a{suffix}")
        path.write_bytes(content)
        command: list[str | Path] = [sys.executable, "-c", _READER, path]
        said = subprocess.check_output(command, text=True, timeout=CAP_SECONDS)
    seconds, kilobytes, outcome = said.strip().split(maxsplit=2)
    figures = f"{len(content) / MB:.1f}", f"{float(seconds):.1f}", f"{int(kilobytes) / 1024:,.0f}"
    return [title, *figures, f"{int(outcome):,}" if outcome.isdecimal() else outcome]


if __name__ == "__main__":
    main()
