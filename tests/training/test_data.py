import hashlib

import pytest
import torch

from attn_core import InputError
from attn_core.recipes import corpora, downloads
from attn_core.recipes.metrics import calibration_error
from attn_core.training import metrics
from attn_core.training.labelled import key


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A published file, at a file: address."""
    path = tmp_path / "published.txt"
    path.write_bytes(b"rows")
    entry = {"url": path.as_uri(), "sha256": hashlib.sha256(b"rows").hexdigest()}
    monkeypatch.setitem(downloads.SOURCES, "set/a.txt", entry)
    return path


def test_a_missing_file_is_downloaded_once(source, tmp_path):
    assert downloads.fetch(tmp_path, "set/a.txt") == b"rows"
    source.unlink()
    assert downloads.fetch(tmp_path, "set/a.txt") == b"rows"


def test_a_changed_or_unreachable_file_is_refused_and_not_kept(source, tmp_path):
    source.write_bytes(b"other rows")
    with pytest.raises(InputError, match="sha256"):
        downloads.fetch(tmp_path, "set/a.txt")
    source.unlink()
    with pytest.raises(InputError, match="save it as"):
        downloads.fetch(tmp_path, "set/a.txt")
    assert not (tmp_path / "set").exists()


def test_treebank_spelling_becomes_typed_spelling():
    assert corpora.as_typed("it 's -lrb- ca n't -rrb- `` ok '' ") == "it's ( can't ) \" ok \""


def test_pairs_that_share_a_sentence_share_a_split(monkeypatch, tmp_path):
    files = {
        "tatoeba/cmn.txt": "".join(f"One {n}.\t甲{n}。\tcredit\n" for n in range(400)),
        "tatoeba/sentences_tatoeba.csv": "sentence,translation\n"
        + "".join(f"甲{n}！,Two {n}\n乙{n},two {n}!\n甲{n},ONE {n}\n" for n in range(400)),
    }
    monkeypatch.setattr(corpora, "fetch", lambda _, name: files[name].encode())
    splits = corpora.translation(tmp_path)
    numbers = [{key(pair.zh)[1:] for pair in rows} for rows in splits.values()]
    assert all(numbers)
    assert sum(map(len, numbers)) == 400
    assert sum(map(len, splits.values())) == 1200


def test_calibration_recovers_a_known_overconfidence():
    honest = torch.randn(20_000, 2)
    labels = torch.distributions.Categorical(logits=honest).sample()
    assert metrics.best_calibration((3 * honest, labels)) == pytest.approx(3, rel=0.06)
    assert calibration_error(honest, labels) < 1.5 < 10 < calibration_error(3 * honest, labels)
