"""What make installs, with the real pip, on a project of empty packages and an index of our own."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("make"), reason="It needs Linux and make."
)


def wheel(folder, name, version, needs=""):
    folder.mkdir(parents=True, exist_ok=True)
    about = f"{name}-{version}.dist-info"
    fields = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        archive.writestr(f"{about}/METADATA", fields + (needs and f"Requires-Dist: {needs}\n"))
        archive.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{about}/RECORD", "")


def program(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{lines}\n")
    path.chmod(0o755)


class Project:
    def __init__(self, folder):
        self.folder, self.tools, programs = folder, folder / "tools", folder / ".venv" / "bin"
        shutil.copy(ROOT / "Makefile", folder)
        (folder / "pyproject.toml").touch()
        (folder / "requirements.txt").write_text("torch==1.0\n")
        (folder / "requirements-dev.txt").write_text("-r requirements.txt\nchecker==1.0\n")
        wheel(folder / "usual" / "torch", "torch", "1.0", needs="cuda")
        for name in ("cuda", "helper", "checker"):
            wheel(folder / "usual" / name, name, "1.0")
        for file in list(folder.glob("usual/*/*.whl")):
            file.with_name("index.html").write_text(f'<a href="{file.name}">{file.name}</a>')

        subprocess.run([sys.executable, "-m", "venv", "--without-pip", programs.parent], check=True)
        # Our pip, acting on that environment. The project itself is nothing to install.
        pip = f'"{sys.executable}" -m pip --python "{programs}/python"'
        program(programs / "pip", f'exec {pip} $(echo "$@" | sed "s/ -e .$//")')
        for name in ("attn-lab", "pytest", "ruff", "mypy"):
            program(programs / name, f'echo "ran {name}"')
        (folder / "package.json").touch()
        program(self.tools / "npm", "")
        for name in ("eslint", "tsc"):
            program(folder / "node_modules" / ".bin" / name, f'echo "ran {name}"')
        program(self.tools / "nvidia-smi", "exit 9")

    def make(self, target, index, *flags):
        # A new environment, so that no index, proxy or make flag of the caller's counts.
        settings = {
            "PATH": f"{self.tools}{os.pathsep}{os.environ['PATH']}",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": (self.folder / "usual").as_uri(),
            "PIP_NO_CACHE_DIR": "1",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "TORCH_INDEX": index,
        }
        command = ["make", *flags, target]
        return subprocess.run(
            command, cwd=self.folder, env=settings, capture_output=True, text=True
        )

    def installed_by(self, target, index):
        done = self.make(target, index)
        assert done.returncode == 0, done.stdout + done.stderr
        return {each.stem for each in self.folder.glob(".venv/lib/*/site-packages/*.dist-info")}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def index(tmp_path):
    """Stands for PyTorch's. It lacks what its torch needs."""

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            server.asked.append(self.path)

    wheel(tmp_path / "cpu" / "torch", "torch", "1.0+cpu", needs="helper")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}/cpu"
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.shutdown()


USUAL = {"torch-1.0", "cuda-1.0"}


def test_run_installs_the_cpu_build_and_the_app_alone_and_test_adds_the_rest(project, index):
    app = {"torch-1.0+cpu", "helper-1.0"}
    assert project.installed_by("run", index.url) == app
    assert project.make("run", index.url).stdout.splitlines()[1:] == ["ran attn-lab"]
    assert project.installed_by("test", index.url) == app | {"checker-1.0"}


def test_a_machine_with_a_gpu_gets_the_usual_build(project, index):
    program(project.tools / "nvidia-smi", "echo GPU 0")
    assert project.installed_by("run", index.url) == USUAL
    assert index.asked == []


def test_an_index_without_our_version_is_passed_over(project, index):
    next(project.folder.glob("cpu/torch/*.whl")).unlink()
    assert project.installed_by("run", index.url) == USUAL
    assert index.asked


def test_an_index_that_never_answers_is_passed_over(project):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert project.installed_by("run", f"http://127.0.0.1:{silent.getsockname()[1]}") == USUAL


def test_an_intel_mac_is_told_why_not(project, index):
    program(project.tools / "uname", "echo Darwin x86_64")
    done = project.make("run", index.url)
    assert done.returncode and "Intel Macs" in done.stdout


@pytest.mark.parametrize("target", ["test", "test-real", "test-installed", "lint", "bench"])
def test_no_check_asks_pytorchs_index(project, target):
    def planned(goal):
        return project.make(goal, "its-address", "--dry-run").stdout

    assert "its-address" in planned("run")
    assert "its-address" not in planned(target) and "requirements-dev.txt" in planned(target)
