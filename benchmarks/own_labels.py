"""`attn-lab train` with its defaults on one file, then its accuracy on another."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

from attn_core.tables.table import read_dataset
from attn_core.training.baselines import BagOfWords
from attn_core.training.custom import split
from attn_core.training.labelled import Labelled

from .harness import COMMAND, report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "test"):
        parser.add_argument(name, type=Path)
    files = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run([COMMAND, "train", files.train, "--out", folder], check=True)
        seconds = time.perf_counter() - start
        scoring: list[str | Path] = [COMMAND, "evaluate", files.test, "--model", folder, "--json"]
        accuracy = json.loads(subprocess.check_output(scoring))["accuracy"]

    train, test = (read_dataset(path.read_bytes(), path.name) for path in (files.train, files.test))
    splits = split(train.texts, list(map(str, train.labels)))
    rows = [
        Labelled(text, splits.labels.index(str(label)))
        for text, label in zip(test.texts, test.labels, strict=True)
    ]
    baseline = BagOfWords(splits.train).accuracy(rows)
    row = [files.train.name, f"{seconds:.0f}", f"{100 * accuracy:.1f}", f"{baseline:.1f}"]
    report(["File", "Seconds", "Test accuracy, %", "Baseline, %"], [row])


if __name__ == "__main__":
    main()
