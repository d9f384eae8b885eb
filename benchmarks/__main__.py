"""Run the benchmarks that need no data set, each in a process of its own."""

import argparse
import subprocess
import sys

NAMES = (
    "keystroke",
    "reruns",
    "recording",
    "pictures",
    "own_code",
    "grading",
    "toy_training",
    "all_heads",
    "sweeps",
    "long_prompts",
    "startup",
    "classroom",
    "reading_files",
    "batch_scaling",
    "comparing",
    "explanation_time",
)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", help=f"of {', '.join(NAMES)} (default: all)")
runs = [
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False)
    for name in parser.parse_args().names or NAMES
]
sys.exit(any(run.returncode for run in runs))
