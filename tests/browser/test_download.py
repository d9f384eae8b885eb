"""The offer of a larger translator, with a tiny Marian on a mock of the Hub."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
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
def asked():
    return []


@pytest.fixture
def site(published, asked, tmp_path, monkeypatch):
    files = {f"/{NAME}/resolve/main/{path.name}": path.read_bytes() for path in published.iterdir()}

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            content = files.get(self.path.replace("a" * 40, "main"), b"")
            self.send_response(200 if content else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("X-Error-Code", "" if content else "EntryNotFound")
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
        with serving(tmp_path, "--allow-model", NAME) as server:
            yield server.address
        hub.shutdown()


def test_a_click_downloads_and_opens_the_larger_translator(visit, published, asked):
    page = visit("translate", text=TEXT, step=1)
    assert asked == []
    page.get_by_role("button", name="Get the larger opus-mt").click()
    expect(page.get_by_text(f"{NAME}: ")).to_be_visible()
    assert address(page) == {"text": TEXT, "own": NAME}
    page.get_by_role("link", name="Overview").click()
    pieces = ac.load(published).run(TEXT)["encoder"].queries
    expect(rows(page, "encoder")).to_have_text(list(map(visible, pieces)))
    expect(page.get_by_text("This is a small model")).to_have_count(0)
