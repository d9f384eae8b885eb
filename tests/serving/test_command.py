import socket
import subprocess
import sys

import pytest
import streamlit as st

from attn_core.cli import main
from attn_lab.shared import hosting


def test_help_and_masks_need_no_torch():
    program = (
        "import sys, attn_core, attn_core.cli, attn_lab.server\n"
        "attn_core.masks.parse('causal'), attn_core.Trace\n"
        "for command in ('explain', 'batch', 'train', 'evaluate'):\n"
        "    try: attn_core.cli.main([command, '--help'])\n"
        "    except SystemExit as done: assert done.code == 0\n"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_it_listens_on_loopback_and_sends_no_statistics(monkeypatch):
    started = []
    monkeypatch.setattr(st.App, "run", lambda _, config: started.append(config))
    assert main([]) == 0
    assert started[0]["server.address"] == "127.0.0.1"
    assert started[0]["browser.gatherUsageStats"] is False


def test_shared_offers_only_the_bundled_models_under_any_name(monkeypatch):
    started = []
    monkeypatch.setattr(hosting, "_allowed", None)  # restored afterwards
    monkeypatch.setattr(st.App, "run", lambda _, config: started.append(config))
    assert main([]) == 0 and not hosting.is_our_page("lab.example", None)
    assert main(["--shared", "--base-path", "/a/b/"]) == 0
    assert hosting.is_our_page("lab.example", None)
    assert (hosting.allowed_models(), started[1]["server.baseUrlPath"]) == ((), "a/b")


def test_a_busy_port_is_explained(capsys):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert main(["--port", str(busy.getsockname()[1])]) == 2
    assert "Try another --port" in capsys.readouterr().err


def test_an_empty_host_is_refused(capsys):
    assert main(["--host", ""]) == 2
    assert "--host is empty" in capsys.readouterr().err


@pytest.mark.parametrize("port", ["0", "70000", "http"])
def test_a_wrong_port_is_refused(port, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["--port", port])
    assert "is not a port" in capsys.readouterr().err
