"""Install the project as a user would, into a new environment outside the checkout."""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from importlib.util import cache_from_source
from pathlib import Path

from packaging.requirements import Requirement

from .harness import ROOT


@contextmanager
def installed(source: str) -> Iterator[Path]:
    """From a `wheel` of the working tree, or `git`'s last commit. Gives the programs' folder.

    The wheel's dependencies are this environment's copies. For `git`, pip fetches them.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
        python = folder / "env" / "bin" / "python"
        pip: list[str | Path] = [sys.executable, "-m", "pip", "--python", python, "--quiet"]
        package: list[str | Path] = [f"git+{ROOT.as_uri()}"]
        if source == "wheel":
            # From a copy: a stale build/ in the checkout would end up in the wheel.
            left_out = ".*", "build", "data", "node_modules", "runs", "*.egg-info"
            copy = shutil.copytree(
                ROOT, folder / "source", ignore=shutil.ignore_patterns(*left_out)
            )
            subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, copy], check=True)
            shutil.rmtree(copy)
            _link_dependencies(next(folder.glob("env/lib/*/site-packages")))
            package = ["--no-index", *folder.glob("*.whl")]
        # Constraints pin versions but install nothing, so a missing dependency still shows.
        subprocess.run([*pip, "install", "-c", ROOT / "requirements.txt", *package], check=True)
        yield python.parent


def _link_dependencies(site_packages: Path) -> None:
    for name in _declared_dependencies():
        package = metadata.distribution(name)
        files = {str(file) for file in package.files or [] if ".." not in file.parts}  # no programs
        # Python may have compiled a module since pip listed the files.
        files |= {cache_from_source(file) for file in files if file.endswith(".py")}
        for file in files:
            if (original := Path(str(package.locate_file(file)))).exists():
                _link(original, site_packages / file)


def _link(original: Path, link: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    try:
        link.hardlink_to(original)
    except FileExistsError:  # two packages may list one file
        pass
    except OSError:  # on another disk
        shutil.copy2(original, link)


def _declared_dependencies() -> set[str]:
    """Those of pyproject.toml, and theirs in turn: what pip would install, and nothing more."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    waiting, found = [(line, "") for line in project["dependencies"]], set()
    while waiting:
        line, asked_by_extra = waiting.pop()
        needed = Requirement(line)
        if needed.marker and not needed.marker.evaluate({"extra": asked_by_extra}):
            continue
        for extra in ("", *needed.extras):
            if (needed.name, extra) not in found:
                found.add((needed.name, extra))
                waiting += [(each, extra) for each in metadata.requires(needed.name) or []]
    return {name for name, _ in found}
