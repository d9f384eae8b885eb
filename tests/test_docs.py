"""The manual: its links and pictures lead somewhere, and its examples run."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
import torch

import attn_core as ac
import seeing
import tiny
from attn_core.assets import ASSETS
from attn_core.cli import main
from attn_core.cli.arguments import parser
from attn_lab.controls.experiments import PASSAGE
from attn_lab.pages import navigation
from attn_lab.strings import STRINGS
from browsing import missing
from docs.pictures import IMAGES, PICTURES
from planted import IDS, PLANTED
from reading import Shown, text_of

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for pattern in ("README*.md", "docs/**/*.md", "assets/models/*/README.md")
    for path in sorted(ROOT.glob(pattern))
}
EXPERIMENTS = "docs/experiments.md"  # its Python needs files, and has a test of its own
DOWNLOADING = ("docs/own-model.md", "docs/chat.md", "docs/pictures.md")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def prose(page):
    return re.sub(r"```.*?```", "", page, flags=re.DOTALL)


def calls(page):
    """The arguments of each `attn-lab` line."""
    lines = re.findall(r"^ *attn-lab (.*)", "".join(blocks(page, "sh")), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def commands(page):
    """Those that do not start the app."""
    return [call for call in calls(page) if not call[0].startswith("-")]


def links(name):
    """The file and the heading of each link or picture that is not on the web."""
    found = re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose(PAGES[name]))
    here = ROOT / name
    return [((here.parent / file).resolve() if file else here, at) for file, at in found]


def anchors(path):
    """As GitHub names the headings."""
    headings = re.findall(r"^#+ (.*)", prose(path.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def pages_with(examples, but=None):
    return [
        pytest.param(name, marks=[pytest.mark.real] * (name in DOWNLOADING))
        for name, page in PAGES.items()
        if examples(page) and name != but
    ]


@pytest.mark.parametrize("name", pages_with(lambda page: blocks(page, "python"), but=EXPERIMENTS))
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for example in blocks(PAGES[name], "python"):
        exec(example, {})


@pytest.mark.parametrize("name", pages_with(commands))
def test_the_commands_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ASSETS / "example-reviews.csv", "reviews.csv")
    for command in commands(PAGES[name]):
        if any(each.endswith(".pdf") for each in command) and not shutil.which("chromium"):
            missing("chromium")
        assert main(command) == 0, command


def test_the_lines_that_start_the_app_have_real_flags():
    for page in PAGES.values():
        for call in calls(page):
            parser().parse_args(call)


@pytest.mark.real
def test_the_experiments_find_what_their_page_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reviews = pd.read_csv(ASSETS / "example-reviews.csv")["text"]
    Path("sentences.txt").write_text("\n".join(filter(str.isascii, reviews)))
    Path("story.txt").write_text(PASSAGE)
    page, found = PAGES[EXPERIMENTS], {}
    for example in blocks(page, "python"):
        assert len(example.splitlines()) <= 10
        exec(example, found)

    sweep, before = found["sweep"]["value"], found["sweep"].attrs["before"]
    assert f"from {100 * before:.0f} % to {100 * sweep.iloc[-1]:.0f} %" in page
    assert sweep.iloc[0] > 0.9 * before
    worst = found["effects"].nsmallest(8, "effect")
    assert {(7, 3), (7, 9), (8, 6), (8, 10)} <= set(zip(worst["layer"], worst["head"], strict=True))
    stated = re.search(r"perplexities are (\S+), (\S+) and (\S+)\. ", page).groups()
    assert found["perplexities"] == pytest.approx(list(map(float, stated)), rel=0.005)
    on_sep = 100 * found["on_sep"][4:10]
    assert f"takes {on_sep.min():.0f} to {on_sep.max():.0f} %" in page
    looking_ahead = found["statistics"].nlargest(2, "next")
    assert sorted(looking_ahead[["layer", "head"]].to_numpy().tolist()) == [[2, 0], [2, 9]]


def test_the_fragment_on_a_vision_transformer_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seeing.noise().save("dog.jpg")
    vit, pixels = seeing.network("vit", image_size=224, patch_size=16), torch.rand(1, 3, 224, 224)
    names = {"ac": ac, "vit": vit, "pixels": pixels}
    exec(blocks(PAGES["docs/own-code.md"], "py")[2], names)
    assert names["trace"].picture.size == (90, 60)
    assert not torch.allclose(names["logits"].logits, vit(pixels).logits)


def test_the_fragments_on_padding_and_on_a_modules_own_cache_run():
    padding, glue, _ = blocks(PAGES["docs/own-code.md"], "py")
    exec(padding, {"ac": ac, "module": PLANTED["left padding"].module(False), "x": IDS})

    class Keeping:
        network = tiny.network("gpt2").eval()

        def reset_cache(self):
            self.cache = None

        def __call__(self, chunk, use_cache):
            result = self.network(chunk, past_key_values=self.cache, use_cache=use_cache)
            self.cache = result.past_key_values
            return result.logits

    exec(glue, names := {"model": Keeping()})
    assert ac.check_cache(names["step"], IDS).ok


@pytest.mark.parametrize(
    ("text", "negation"), [("The food was not good.", "not"), ("这家店不好吃。", "不")]
)
def test_the_first_mask_that_a_reader_paints_flips_the_class(text, negation):
    model = ac.load("transformer-classifier", neutral=True)
    trace = model.run(text)
    mask = f"hide({list(trace['encoder'].keys).index(negation)})"
    assert trace.prediction.label == "negative"
    assert model.run(text, mask=mask).prediction.label == "positive"
    assert any(f'"{text}" --mask "{mask}"' in PAGES[name] for name in ("README.md", "README.zh.md"))


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files_and_headings(name):
    for path, heading in links(name):
        assert path.exists(), path
        assert not heading or heading in anchors(path), (path, heading)


def test_every_page_is_in_a_readmes_table():
    listed = {path for name in ("README.md", "README.zh.md") for path, _ in links(name)}
    assert set(ROOT.glob("docs/**/*.md")) - listed == set()


def test_the_script_makes_just_the_pictures_that_are_shown_and_they_are_small():
    shown = {path for name in PAGES for path, _ in links(name) if path.parent == IMAGES}
    assert shown == set(IMAGES.iterdir())
    assert {path.stem for path in shown} == set(PICTURES)
    assert sum(path.stat().st_size for path in shown) < 3_000_000


def test_both_readmes_have_the_same_figures_and_pages():
    def figures(name):
        return re.findall(r"\d+\.\d+|\d{2,}", re.sub(r"<http.*?>", "", prose(PAGES[name])))

    def pages(name):
        return {str(path).replace(".zh", "") for path, _ in links(name) if path.parent != IMAGES}

    assert figures("README.zh.md") == figures("README.md")
    assert pages("README.zh.md") == pages("README.md")


def test_the_example_of_a_new_page_is_one(monkeypatch):
    (source,) = blocks(PAGES["docs/reference/development.md"], "py")
    made = {"__package__": "attn_lab.pages.length", "__name__": "attn_lab.pages.length"}
    exec(source, made)
    monkeypatch.setitem(navigation.PAGES, "length", made["PAGE"])
    monkeypatch.setitem(STRINGS, "length.count", ["{count} tokens", "{count} 个词元"])
    shown = Shown("length", text="good " * 200)
    assert "128 tokens" in text_of(shown.parts["result"]) and "text is too long" in shown.text
    assert shown.figures == 2 and shown["layer"]
