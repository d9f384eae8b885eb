"""Install the project as a user would, into a new environment outside the checkout."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .harness import ROOT


@contextmanager
def installed(source: str) -> Iterator[Path]:
    """From a `wheel` of the working tree, or `git`'s last commit. Gives the programs' folder."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
        pip: list[str | Path] = [folder / "env" / "bin" / "pip", "--quiet"]
        package = f"git+{ROOT.as_uri()}"
        if source == "wheel":
            # From a copy: a stale build/ in the checkout would end up in the wheel.
            left_out = shutil.ignore_patterns(".*", "build", "data", "runs", "*.egg-info")
            copy = shutil.copytree(ROOT, folder / "source", ignore=left_out)
            subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, copy], check=True)
            shutil.rmtree(copy)
            package = str(next(folder.glob("*.whl")))
        # Constraints pin versions but install nothing, so a missing dependency still shows.
        subprocess.run([*pip, "install", "-c", ROOT / "requirements.txt", package], check=True)
        yield folder / "env" / "bin"
