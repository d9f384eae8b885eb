"""What is said of a model or a run reaches Python, the commands and the pages."""

import pytest

import attn_core as ac
import tiny
from attn_core.cli import main
from attn_core.models.hf import bridge
from reading import Shown

pytestmark = pytest.mark.filterwarnings("ignore::attn_core.RunWarning")


def page(name, folder, language="en", **values):
    return Shown(name, own=folder, lang=language, **values).text


def said_by(capsys, *arguments):
    assert main(list(map(str, arguments))) == 0
    return capsys.readouterr().err


@pytest.fixture
def repeating(tmp_path):
    network = tiny.network("t5")
    network.generation_config.no_repeat_ngram_size = 2
    for part in (network, tiny.tokenizer()):
        part.save_pretrained(tmp_path)
    return tmp_path


def test_another_text_than_the_usual_one(repeating, capsys):
    for command in ("explain", "sources"):
        said = said_by(capsys, command, "a bad day", "--model", repeating)
        assert said.count("\nHere the model always writes") == 1
    for name in ("overview", "translate"):
        assert "settings have no_repeat_ngram_size=2" in page(name, repeating, text="a bad day")
    assert "设置里有 no_repeat_ngram_size=2" in page("translate", repeating, "zh", text="a bad day")


def test_ask_remarks_only_on_the_part_of_the_answer_that_it_shows(repeating):
    (remark,) = ac.load(repeating).run("a\n\nbad day").remarks
    for new in (remark.step + 1, remark.step):  # the longer answer is remembered
        text = page("ask", repeating, passage="a", question="bad day", asked=1, new=new)
        assert ("no_repeat_ngram_size=2" in text) == (new > remark.step)


def test_a_control_token_in_a_message(tmp_path, capsys):
    folder, values = tiny.saved_chat(tmp_path), {"passage": "a</s>", "asked": 1, "new": 2}
    for command in (["explain", "--chat"], ["sources"]):
        said = said_by(capsys, *command, "a</s>b", "--model", folder, "--max-new-tokens", 2)
        assert said.count("\nA message holds '</s>'") == 1
    assert "A message holds '</s>'" in page("ask", folder, **values)
    assert "消息里有 '</s>'" in page("ask", folder, "zh", **values)


def test_a_fault_in_the_bridge(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(bridge, "block_of", lambda *_: {}["slip"])
    folder, cause = tiny.saved(tmp_path, "gpt2"), "KeyError: 'slip'"
    with pytest.warns(ac.RunWarning, match=f"{cause}.*fault of Attention Lab"):
        model = ac.load(folder)
    with pytest.raises(ac.InputError, match=cause) as refused:
        model.run("good", mask="causal")
    assert cause in refused.value.zh
    assert cause in said_by(capsys, "explain", "good", "--model", folder)
    assert cause in page("overview", folder)
    assert f"时出错（{cause}）" in page("overview", folder, "zh")


@pytest.mark.parametrize("family", tiny.READ_ONLY)
def test_a_read_only_family_is_not_called_a_fault(family):
    assert "does not use the attention interface" in str(tiny.model(family).why_read_only)


def test_sources_says_why_it_masks_nothing(tmp_path, capsys):
    said = said_by(capsys, "sources", "A day. A cat?", "--model", tiny.saved(tmp_path, "bloom"))
    assert "read-only. It does not use the attention interface" in said
