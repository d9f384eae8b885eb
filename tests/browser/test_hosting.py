"""The commands and the nginx file of docs/hosting.md, on loopback."""

import re
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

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
REPLICAS = re.findall(r"^attn-lab (--shared .*) --port (\d+)$", DOC, re.MULTILINE)
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextmanager
def proxying(folder, replicas):
    """nginx with the documented file, inside a main one that logs as Debian's does."""
    if not (nginx := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        missing("nginx")
    conf = re.search(r"```nginx\n(.*?)```", DOC, re.DOTALL)[1]
    for (_, port), replica in zip(REPLICAS, replicas, strict=True):
        conf, found = re.subn(f"127.0.0.1:{port};", f"{replica};", conf)
        assert found == 1
    port = free_port()  # only now, or it might be taken while the replicas start
    conf, found = re.subn("listen 8080;", f"listen 127.0.0.1:{port};", conf)
    assert found == 1  # or nginx would listen beyond loopback
    conf = conf.replace("proxy_pass", "add_header X-Replica $upstream_addr; proxy_pass")
    paths = "".join(f"{name}_temp_path {folder / name};" for name in TEMPORARY)
    main = f"daemon off; master_process off; pid {folder}/pid; error_log {folder}/error.log;"
    http = f"access_log {folder}/access.log; root {folder}/site; {paths} {conf}"
    (folder / "conf").write_text(f"{main} events {{}} http {{ {http} }}")
    with subprocess.Popen([nginx, "-e", "stderr", "-c", folder / "conf"]) as process:
        try:
            wait_for_start(process, lambda: listens(port))
            yield f"127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ExitStack() as running:
        replicas = [
            running.enter_context(serving(tmp_path_factory.mktemp(port), *flags.split())).address
            for flags, port in REPLICAS
        ]
        yield running.enter_context(proxying(tmp_path_factory.mktemp("nginx"), replicas))


def listens(port):
    with socket.socket() as visitor:
        return visitor.connect_ex(("127.0.0.1", port)) == 0


def replica_of(address):
    direct = build_opener(ProxyHandler({}))
    with direct.open(f"http://{address}/attention/", timeout=PATIENCE) as page:
        return page.headers["X-Replica"]


def test_no_log_holds_what_a_visitor_typed(tmp_path):
    direct, stopped = build_opener(ProxyHandler({})), [f"127.0.0.1:{free_port()}" for _ in REPLICAS]
    with proxying(tmp_path, stopped) as proxy:
        page = f"http://{proxy}/attention/?text=secret"
        for url, code in ((f"http://{proxy}/favicon.ico", 404), (page, 502), (page, 502)):
            with pytest.raises(HTTPError, match=str(code)) as refused:
                direct.open(Request(url, headers={"Referer": page}), timeout=PATIENCE)
            refused.value.close()
    logs = {path.name: "secret" in path.read_text() for path in tmp_path.glob("*.log")}
    assert logs == {"access.log": False, "error.log": False}


def test_visitors_from_one_address_are_spread_over_the_replicas(site):
    assert len({replica_of(site) for _ in range(40)}) == 2


def test_the_whole_app_works_under_the_sub_path(visit, site):
    page, replicas = visit("attention/compare", own="/", new_browser=True), set()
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
    page = visit("attention/classify", text=text, edit=text[::-1], new_browser=True)
    expect(box(page)).to_have_value(text)
    page.reload()  # now with a Referer as long
    assert address(page) == {"text": text, "edit": text[::-1]}
