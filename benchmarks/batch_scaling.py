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


def _rows() -> Iterator[list[str]]:
    known, chance = [*sentences("en"), *sentences("zh")], random.Random(0)
    with tempfile.TemporaryDirectory() as name:
        source, result = Path(name, "in.tsv"), Path(name, "out.csv")
        for size in SIZES:
            texts = (
                t[: int(len(t) * chance.uniform(0.2, 0.7))] for t in chance.choices(known, k=size)
            )
            rows = (f"{text}\t{number % 2}\n" for number, text in enumerate(texts))
            source.write_text("text\tlabel\n" + "".join(rows), encoding="utf-8")
            start = time.perf_counter()
            command: list[str | Path] = [COMMAND, "batch", source, "--out", result]
            with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
                kilobytes = os.wait4(process.pid, 0)[2].ru_maxrss
            taken = time.perf_counter() - start
            assert result.read_bytes().count(b"\n") == size + 1
            yield [
                f"{size:,}",
                f"{taken:.0f}",
                f"{1000 * taken / size:.2f}",
                f"{kilobytes / 1e3:.0f}",
            ]


if __name__ == "__main__":
    main()
