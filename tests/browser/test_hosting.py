"""The commands and the nginx file of docs/hosting.md, on loopback."""

import re
import shutil
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from browsing import (
    PATIENCE,
    address,
    box,
    free_port,
    missing,
    rows,
    serving,
    type_sentence,
    upload,
    wait_for_start,
)
from forms import FORMS

DOC = (Path(__file__).parents[2] / "docs" / "hosting.md").read_text(encoding="utf-8")
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if not (nginx := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        missing("nginx")
    folder = tmp_path_factory.mktemp("nginx")
    conf = re.search(r"```nginx\n(.*?)```", DOC, re.DOTALL)[1]
    with ExitStack() as running:
        for flags, port in re.findall(r"^attn-lab (--shared .*) --port (\d+)$", DOC, re.MULTILINE):
            replica = running.enter_context(serving(tmp_path_factory.mktemp(port), *flags.split()))
            conf = conf.replace(f"127.0.0.1:{port};", f"{replica.address};")
        port = free_port()  # only now, or it might be taken while the replicas start
        conf, found = re.subn("listen 8080;", f"listen 127.0.0.1:{port};", conf)
        assert found == 1  # or nginx would listen beyond loopback
        conf = conf.replace("proxy_pass", "add_header X-Replica $upstream_addr; proxy_pass")
        paths = "".join(f"{name}_temp_path {folder / name};" for name in TEMPORARY)
        main = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
        (folder / "conf").write_text(f"{main} http {{ access_log off; {paths} {conf} }}")
        process = subprocess.Popen([nginx, "-e", "stderr", "-c", folder / "conf"])
        running.callback(process.wait)
        running.callback(process.kill)
        wait_for_start(process, lambda: listens(port))
        yield f"127.0.0.1:{port}"


def listens(port):
    with socket.socket() as visitor:
        return visitor.connect_ex(("127.0.0.1", port)) == 0


def replica_of(address):
    direct = build_opener(ProxyHandler({}))
    with direct.open(f"http://{address}/attention/", timeout=PATIENCE) as page:
        return page.headers["X-Replica"]


def test_visitors_from_one_address_are_spread_over_the_replicas(site):
    assert len({replica_of(site) for _ in range(40)}) == 2


def test_the_whole_app_works_under_the_sub_path(visit, site):
    page, replicas = visit("attention/compare", own="/"), set()
    page.on("response", lambda response: replicas.add(response.headers.get("x-replica")))
    expect(page.locator(".notice.error")).to_contain_text(
        "only the models that its operator listed"
    )
    type_sentence(page, "good food")
    expect(rows(page, "panel1")).to_have_text(["[start]", "good", "food", "[end]"])
    expect(page).to_have_url(re.compile(f"{site}/attention/compare.*text=good"))

    page.get_by_role("link", name="Dataset").click()
    upload(page, "a.csv", FORMS["gbk.csv"])
    with page.expect_download() as download:
        page.get_by_role("button", name="↓ CSV").click()
    assert "菜很好吃" in download.value.path().read_text(encoding="utf-8")
    assert len(replicas - {None}) == 1


def test_the_longest_links_pass(visit):
    text = "菜很好吃，但太慢了。" * 200
    page = visit("attention/classify", text=text, edit=text[::-1])
    expect(box(page)).to_have_value(text)
    page.reload()  # now with a Referer as long
    assert address(page) == {"text": text, "edit": text[::-1]}
