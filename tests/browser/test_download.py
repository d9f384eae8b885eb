"""The offer of a larger translator, with a tiny Marian on a mock of the Hub."""

import pytest
import torch
from mock_hub import serving_hub
from playwright.sync_api import expect

import attn_core as ac
import tiny
from attn_core.text.tokens import visible
from browsing import address, rows, serving

NAME, TEXT = "Helsinki-NLP/opus-mt-en-zh", "the food was good"


@pytest.fixture
def published(tmp_path):
    """With the kinds of file that opus-mt has."""
    tokenizer, folder = tiny.marian_tokenizer(tmp_path), tmp_path / "published"
    network = tiny.network("marian", vocab_size=len(tokenizer))
    for part in (network, tokenizer):
        part.save_pretrained(folder)
    (folder / "model.safetensors").unlink()
    torch.save(network.state_dict(), folder / "pytorch_model.bin")
    return folder


@pytest.fixture
def hub(published):
    with serving_hub(NAME, published) as serving_it:
        yield serving_it


@pytest.fixture
def site(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", hub.address)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    with serving(tmp_path, "--allow-model", NAME) as server:
        yield server.address


@pytest.mark.slow
def test_a_click_downloads_and_opens_the_larger_translator(visit, published, hub):
    page = visit("translate", text=TEXT, step=1, new_browser=True)
    assert hub.asked == []
    hub.breaks = True
    page.get_by_role("button", name="Get the larger opus-mt").click()
    page.get_by_role("link", name="Heads").click()  # the download outlives it
    expect(page.get_by_text("Check the network")).to_be_visible()
    hub.breaks = False
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text(f"{NAME}: ")).to_be_visible()
    assert address(page) == {"text": TEXT, "own": NAME}
    page.get_by_role("link", name="Overview").click()
    pieces = ac.load(published).run(TEXT)["encoder"].queries
    expect(rows(page, "encoder")).to_have_text(list(map(visible, pieces)))
    expect(page.get_by_text("This is a small model")).to_have_count(0)
