import resource
import sys
from contextlib import contextmanager

import pytest

from attn_core.cli import main
from attn_core.models import catalogue
from support import CLASSIFIERS, TRANSLATORS, model


@pytest.fixture
def command(capsysbinary, tmp_path, monkeypatch):
    """Runs attn-lab in an empty folder. Returns what it printed, and what it remarked."""
    monkeypatch.chdir(tmp_path)
    load = catalogue.load

    def load_once(name, **options):
        return model(name) if name in CLASSIFIERS + TRANSLATORS else load(name, **options)

    monkeypatch.setattr(catalogue, "load", load_once)

    def run(*arguments, code=0):
        returned = main(list(map(str, arguments)))
        out, err = (each.decode() for each in capsysbinary.readouterr())
        assert returned == code, err
        return out, err

    return run


@pytest.fixture
def size_limit(monkeypatch):
    """As `ulimit -f`, in bytes, within a block."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python would keep a cut .pyc

    @contextmanager
    def limited(size):
        former = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, former[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, former)

    return limited
