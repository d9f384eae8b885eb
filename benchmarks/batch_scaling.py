"""`attn-lab batch` from 10,000 to 100,000 rows: its time, and its peak memory."""

import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from .harness import COMMAND, report
from .sentences import sentences

SIZES = (10_000, 30_000, 100_000)


def main() -> None:
    report(["`batch`, rows", "Seconds", "ms a row", "Peak memory, MB"], _rows())


def short_texts(count: int) -> list[str]:
    """The beginnings of made-up sentences, in both languages."""
    known, chance = [*sentences("en"), *sentences("zh")], random.Random(0)
    return [t[: int(len(t) * chance.uniform(0.2, 0.7))] for t in chance.choices(known, k=count)]


def on_a_file(size: int, name: str, *flags: str) -> tuple[float, float, bytes]:
    """A command's seconds and peak MB on so many labelled texts, and the table that it saved."""
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "in.tsv"), Path(folder, "out.csv")
        rows = (f"{text}\t{number % 2}\n" for number, text in enumerate(short_texts(size)))
        source.write_text("text\tlabel\n" + "".join(rows), encoding="utf-8")
        start = time.perf_counter()
        command: list[str | Path] = [COMMAND, name, source, *flags, "--out", result]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as it:
            kilobytes = os.wait4(it.pid, 0)[2].ru_maxrss
        return time.perf_counter() - start, kilobytes / 1e3, result.read_bytes()


def _rows() -> Iterator[list[str]]:
    for size in SIZES:
        taken, megabytes, saved = on_a_file(size, "batch")
        assert saved.count(b"\n") == size + 1
        yield [f"{size:,}", f"{taken:.0f}", f"{1000 * taken / size:.2f}", f"{megabytes:.0f}"]


if __name__ == "__main__":
    main()
