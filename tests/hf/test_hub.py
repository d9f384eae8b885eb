"""Downloads, from a mock of the Hub."""

import errno
import logging
import threading
from types import SimpleNamespace

import pytest
import torch
from huggingface_hub import constants, file_download
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter
from mock_hub import serving_hub

import attn_core as ac
import tiny
from attn_core.models.hf import hub as our_hub

NAME = "someone/tiny"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    folder = tiny.saved(tmp_path / "published", "llama")
    (folder / "model.safetensors").unlink()
    torch.save(tiny.network("llama").state_dict(), folder / "pytorch_model.bin")
    tiny.chat_tokenizer().save_pretrained(folder)
    with serving_hub(NAME, folder) as serving:
        template = serving.address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", serving.address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr("transformers.utils.hub._hf_api", None)  # it keeps its first endpoint
        monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda _: None))
        yield serving


def test_a_cached_model_with_bin_weights_opens_without_the_hub(hub):
    ac.load(NAME)
    hub.asked.clear()
    assert ac.load(NAME).can_chat
    assert hub.asked == []
    assert not any("conversion" in thread.name for thread in threading.enumerate())


def test_a_broken_download_names_the_network_and_can_be_tried_again(hub):
    hub.breaks = True
    with pytest.raises(ac.InputError, match=r"Check the network.*try again"):
        ac.load(NAME)
    hub.breaks = False
    assert ac.load(NAME).task == "language-model"


def test_a_full_disk_is_not_blamed_on_the_network():
    with pytest.raises(ac.InputError, match="No space left"), our_hub.explained(NAME):
        raise OSError(errno.ENOSPC, "")


def test_xet_reports_one_rising_count():
    heard = []
    bar = our_hub._reporting("weights", lambda _, done, size: heard.append((done, size)))
    options = {"total": 100, "log_level": logging.INFO, "tqdm_class": bar}
    with XetDownloadProgressReporter(reconstruction_desc="", **options) as reporter:
        for done in (40, 100):
            report = SimpleNamespace(
                total_bytes=100,
                total_bytes_completed=done,
                total_transfer_bytes_completed=done // 4,
                total_bytes_completion_rate=1.0,
                total_transfer_bytes_completion_rate=1.0,
            )
            reporter.update_progress(report, {})
    assert heard == [(40, 100), (100, 100)]
