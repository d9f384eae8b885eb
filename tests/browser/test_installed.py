"""The project as users install it, in a new environment outside the checkout."""

import json
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from attn_core.assets import BUNDLED
from attn_core.drawings.theme import BLUE
from benchmarks.installing import installed
from browsing import cells, serving

pytestmark = pytest.mark.installed


@pytest.fixture(scope="module", params=["wheel", "git"])
def programs(request):
    with installed(request.param) as folder:
        yield folder


@pytest.fixture(scope="module")
def server(programs, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("elsewhere"), program=programs / "attn-lab") as running:
        yield running


def test_the_app_has_its_theme_and_keeps_to_itself(visit):
    page = visit("dataset", theme="dark")  # `visit` fails on any outside request
    expect(page.locator(".stApp")).to_have_css("background-color", "rgb(16, 20, 27)")
    button = page.get_by_role("button", name="Try the example")
    expect(button).to_have_css(
        "background-color", "rgb({}, {}, {})".format(*bytes.fromhex(BLUE[1:]))
    )
    button.click()
    expect(page.locator(".verdict")).to_contain_text("of 60")
    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".figure.map")).to_have_count(3)
    port = urlsplit(page.url).port
    listening = [each.laddr for each in psutil.net_connections() if each.status == "LISTEN"]
    assert [each.ip for each in listening if each.port == port] == ["127.0.0.1"]


@pytest.fixture
def run(programs, tmp_path):
    def output_of(program, *arguments):
        command = [programs / program, *arguments]
        return subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout

    return output_of


def test_a_mask_changes_the_map_and_the_prediction(visit, run):
    page = visit("compare", text="Not bad at all.", mask1="full", mask2="causal")
    assert [None in cells(page, panel)[0] for panel in ("panel1", "panel2")] == [False, True]
    full, causal = (
        json.loads(run("attn-lab", "explain", "Not bad at all.", "--json", "--mask", mask))
        for mask in ("full", "causal")
    )
    assert full["prediction"]["probabilities"] != causal["prediction"]["probabilities"]


def test_it_is_a_copy_that_carries_its_licence_and_notice(programs, run):
    home = Path(run("python", "-c", "import attn_core; print(attn_core.__file__)").decode().strip())
    assert home.resolve().is_relative_to(programs.parent.resolve())
    (carried,) = home.parents[1].glob("attn_lab-*.dist-info/licenses")
    assert {each.name for each in carried.iterdir()} == {"LICENSE", "NOTICE"}


def test_every_model_and_command_runs(run, tmp_path):
    for name in BUNDLED:
        assert json.loads(run("attn-lab", "explain", "好吃", "--json", "--model", name))["words"]
    (tmp_path / "a.tsv").write_text("".join(f"text number {n}\t{n % 2}\n" for n in range(30)))
    run("attn-lab", "train", "a.tsv", "--out", "mine", "--network", "bilstm", "--epochs", "1")
    run("attn-lab", "batch", "a.tsv", "--model", "mine", "--out", "a.xlsx")
    assert b"on 30 texts" in run("attn-lab", "evaluate", "a.xlsx", "--model", "mine")
    names = "from importlib.metadata import files; print(*{f.parts[0] for f in files('attn-lab')})"
    tops = set(run("python", "-c", names).decode().split())
    assert {top for top in tops if top.isidentifier()} == {"attn_core", "attn_lab"}
