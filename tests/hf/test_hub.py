"""Downloads, from a mock of the Hub."""

import errno
import logging
import threading
from types import SimpleNamespace

import pytest
import torch
import transformers
from huggingface_hub import constants, file_download, hf_hub_download
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter
from mock_hub import serving_hub

import attn_core as ac
import seeing
import tiny
from attn_core.models.hf import hub as our_hub
from attn_core.text.chat import chat_of
from attn_lab.shared import store

NAME = "someone/tiny"


@pytest.fixture
def folder(tmp_path):
    folder = tiny.saved(tmp_path / "published", "llama")
    (folder / "model.safetensors").unlink()
    torch.save(tiny.network("llama").state_dict(), folder / "pytorch_model.bin")
    tiny.chat_tokenizer().save_pretrained(folder)
    return folder


@pytest.fixture
def hub(folder, tmp_path, monkeypatch):
    with serving_hub(NAME, folder) as serving:
        template = serving.address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", serving.address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr("transformers.utils.hub._hf_api", None)  # it keeps its first endpoint
        monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda _: None))
        yield serving


def republish(hub, folder, *parts):
    for path in folder.iterdir():
        path.unlink()
    for part in parts:
        part.save_pretrained(folder)
    hub.publish()


@pytest.mark.parametrize("bare", [False, True])
def test_a_cached_model_with_bin_weights_opens_without_the_hub(hub, bare):
    hub.bare = bare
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


@pytest.mark.parametrize("file", ["tokenizer_config.json", "tokenizer.json", "chat_template.jinja"])
@pytest.mark.parametrize("bare", [False, True])
def test_a_download_that_breaks_in_the_tokenizer_is_repaired(hub, file, bare):
    hub.breaks, hub.bare = file, bare
    with pytest.raises(ac.InputError, match="Check the network"):
        ac.load(NAME)
    assert not our_hub.is_here(NAME, tokenizer_only=True)
    hub.breaks = False
    assert ac.load(NAME).can_chat


def test_a_half_download_of_another_programs_is_completed(hub):
    for file in ("config.json", "pytorch_model.bin", "tokenizer_config.json", "tokenizer.json"):
        hf_hub_download(NAME, file)
    assert ac.load(NAME).can_chat


def test_what_transformers_downloaded_opens_without_the_hub(hub, folder):
    republish(hub, folder, tiny.network("bert"), tiny.tokenizer())
    transformers.AutoModel.from_pretrained(NAME)
    transformers.AutoTokenizer.from_pretrained(NAME)
    hub.asked.clear()
    assert ac.load(NAME).task == "classification"
    assert hub.asked == []


def test_offline_a_cache_of_unknown_wholeness_opens(hub, monkeypatch):
    hf_hub_download(NAME, "config.json")
    with monkeypatch.context() as offline:
        offline.setattr(constants, "HF_HUB_OFFLINE", True)
        with pytest.raises(ac.InputError, match="Check the network"):
            ac.load(NAME)
    for file in ("pytorch_model.bin", "tokenizer_config.json", "tokenizer.json"):
        hf_hub_download(NAME, file)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert ac.load(NAME).task == "language-model"


def test_a_cached_config_is_not_mixed_with_a_newer_commit(hub, folder):
    republish(hub, folder, tiny.network("bert", id2label={0: "no", 1: "yes"}), tiny.tokenizer())
    hf_hub_download(NAME, "config.json")
    republish(hub, folder, tiny.network("bert", id2label={0: "bad", 1: "good"}), tiny.tokenizer())
    assert ac.load(NAME).labels == ("bad", "good")


def test_a_commit_during_the_download_is_not_mixed_in(hub, folder):
    def publish(*_):
        republish(hub, folder, tiny.network("bert", initializer_range=0.1), tiny.tokenizer("bytes"))

    republish(hub, folder, tiny.tokenizer())
    tiny.network("bert").save_pretrained(folder, max_shard_size="20KB")
    hub.publish()
    prediction = ac.load(NAME, progress=publish).run("good").prediction
    assert prediction.probabilities == pytest.approx(
        tiny.model("bert").run("good").prediction.probabilities
    )


def test_a_tokenizer_is_fetched_without_its_models_weights(hub):
    assert ac.load(tiny.network("llama"), tokenizer=NAME).can_chat
    assert (our_hub.is_here(NAME, tokenizer_only=True), our_hub.is_here(NAME)) == (True, False)


@pytest.mark.filterwarnings("ignore:Recommended")
def test_a_vocabulary_in_several_files_is_completed(hub, folder, tmp_path):
    tokenizer = tiny.marian_tokenizer(tmp_path)
    republish(hub, folder, tiny.network("marian", vocab_size=len(tokenizer)), tokenizer)
    hub.breaks = "target.spm"
    with pytest.raises(ac.InputError, match="Check the network"):
        ac.load(NAME)
    hub.breaks = False
    assert ac.load(NAME).read("good food") == ac.load(folder).read("good food")


def test_a_tokenizer_without_a_vocabulary_is_here_once_downloaded(hub, folder):
    republish(hub, folder, tiny.network("t5", vocab_size=384), transformers.ByT5Tokenizer())
    assert ac.load(NAME).task == "text-to-text"
    assert our_hub.is_here(NAME) and our_hub.is_here(NAME, tokenizer_only=True)


@pytest.mark.parametrize("bare", [False, True])
def test_an_unknown_id_is_not_blamed_on_the_network(hub, bare):
    hub.bare = bare
    with pytest.raises(ac.InputError, match="There is no model"):
        ac.load("someone/else")


def test_a_full_disk_is_not_blamed_on_the_network():
    with pytest.raises(ac.InputError, match="No space left"), our_hub.explained(NAME):
        raise OSError(errno.ENOSPC, "")


def test_xet_reports_one_rising_count():
    received = []
    bar = our_hub._reporting("weights", lambda _, done, size: received.append((done, size)))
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
    assert received == [(40, 100), (100, 100)]


def fetched(hub):
    return {path.rpartition("/")[2] for path in hub.asked if "/resolve/" in path}


def publish_with_eyes(hub, folder, kind):
    """Gives what the model reads."""
    if kind == "vit":
        republish(hub, folder, seeing.network("vit"), seeing.processor("vit"))
        return seeing.noise()
    republish(hub, folder, seeing.chat_network(), seeing.chat_processor())
    return chat_of("What is it?", picture=seeing.noise())


@pytest.mark.parametrize("kind", ["vit", "chat"])
def test_a_model_of_pictures_fetches_what_it_needs_and_is_then_here(hub, folder, kind):
    given, needed = publish_with_eyes(hub, folder, kind), {path.name for path in folder.iterdir()}
    for unneeded in ("tf_model.h5", "pytorch_model.bin", "README.md"):
        (folder / unneeded).write_text("not this")
    hub.publish()
    assert not store.is_here(store.Source(NAME))
    ac.load(NAME)
    assert fetched(hub) == needed
    hub.asked.clear()
    assert store.is_here(store.Source(NAME)) and ac.load(NAME).run(given).picture
    assert hub.asked == []


@pytest.mark.parametrize("kind", ["vit", "chat"])
def test_a_download_that_breaks_in_the_processor_is_repaired(hub, folder, kind):
    given, hub.breaks = publish_with_eyes(hub, folder, kind), "processor_config.json"
    with pytest.raises(ac.InputError, match="Check the network"):
        ac.load(NAME)
    assert not store.is_here(store.Source(NAME))
    hub.breaks = False
    assert ac.load(NAME).run(given).picture


def test_a_chat_model_cached_without_its_processor_reads_text_offline(hub, folder, monkeypatch):
    given = publish_with_eyes(hub, folder, "chat")
    ac.load(NAME)
    (our_hub.folder_of(NAME, weights=True, tokenizer=True) / "processor_config.json").unlink()
    with monkeypatch.context() as offline:
        offline.setattr(constants, "HF_HUB_OFFLINE", True)
        model = ac.load(NAME)
    assert model.run("good").prediction.label
    with pytest.raises(ac.InputError, match="Check the network"):
        model.run(given)
    assert ac.load(NAME).run(given).picture


def test_a_vit_that_transformers_downloaded_opens_without_the_hub(hub, folder):
    given = publish_with_eyes(hub, folder, "vit")
    transformers.AutoModel.from_pretrained(NAME)
    assert not store.is_here(store.Source(NAME))
    transformers.AutoImageProcessor.from_pretrained(NAME)
    hub.asked.clear()
    assert store.is_here(store.Source(NAME)) and ac.load(NAME).run(given).picture
    assert hub.asked == []


def test_a_model_that_cannot_be_opened_is_refused_before_its_weights(hub, folder):
    (folder / "model.safetensors").write_text("large")
    transformers.CLIPConfig(architectures=["CLIPModel"]).save_pretrained(folder)
    hub.publish()
    with pytest.raises(ac.InputError, match=r"ac\.record"):
        ac.load(NAME)
    assert not fetched(hub) & {"model.safetensors", "pytorch_model.bin"}
