"""The generating loop: neither its cache nor a draft changes what is written."""

from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as some

import attn_core as ac
import tiny
from attn_core.attention import RunState
from attn_core.intervention import Intervention
from attn_core.models.generate import generate
from attn_core.models.hf.stock import Stock
from support import CHINESE, ENGLISH, TRANSLATORS, assert_same_run, changes_of_each_kind, model

WRITERS = ["gpt2", "llama", "qwen2", "gemma2", "t5", "bart", "marian"]
END = 0


def scripted(script, passes):
    """A decoder whose row t chooses script[t + 1]. It notes where each pass starts and ends."""

    def read(ids, real, last):
        end = real.shape[1]
        passes.append((end - ids.shape[1], end))
        chosen = torch.tensor([*script, *[END] * end][end - last + 1 : end + 1])
        return torch.nn.functional.one_hot(chosen, 10).float().expand(len(ids), -1, -1)

    return read


@pytest.mark.parametrize("name", TRANSLATORS + WRITERS)
def test_cached_equals_uncached(name, monkeypatch):
    subject = tiny.any_model(name)
    assert name in TRANSLATORS or subject.caches
    length = {} if name in TRANSLATORS else {"max_new_tokens": 7}
    changes = [change | length for change in changes_of_each_kind(subject)]
    text = ENGLISH if subject.radius else "The food was good"  # longer than a local window
    cached = [subject.run(text, **change) for change in changes]
    monkeypatch.setattr(Intervention, "sees_ahead", lambda *_: True)
    for trace, change in zip(cached, changes, strict=True):
        assert_same_run(trace, subject.run(text, **change))


@pytest.mark.parametrize(
    ("mask", "starts"),
    [
        ("own & window(1)", [0, 2, 3]),
        ("prefix(2)", [0, 2, 3]),  # it sees ahead only within what is given
        ("prefix(3)", [0, 0, 0]),
        ("window(1)", [0, 0, 0]),
    ],
)
def test_a_token_is_read_once_unless_a_row_can_see_ahead(mask, starts):
    passes, state = [], RunState(Intervention(mask={"decoder": ac.masks.parse(mask)}))
    written = generate(scripted([1, 2, 3, 4], passes), torch.tensor([[1, 2]]), [9], [END], state)
    assert written == [([3, 4], True)]
    assert passes == list(zip(starts, [2, 3, 4], strict=True))


def test_each_row_stops_at_its_own_limit():
    written = generate(
        scripted([1, 2, 3], []), torch.ones(3, 1).long(), [0, 2, 5], [END], RunState()
    )
    assert written == [([], False), ([2, 3], False), ([2, 3], True)]


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("transformer-translator", "decoder.0.cross_attention.key"),
        ("transformer-translator", "encoder.0"),
        ("t5", "decoder.block.0.layer.1.EncDecAttention.k"),
        ("t5", "encoder.block.0"),
    ],
)
@pytest.mark.parametrize("mask", ["own", "full"])
def test_the_source_is_read_and_projected_once(name, path, mask):
    subject, calls = tiny.any_model(name), []
    network = subject.network if name in TRANSLATORS else subject.runner.network
    with network.get_submodule(path).register_forward_hook(lambda *_: calls.append(None)):
        assert len(subject.run(CHINESE, mask={"decoder": mask}).prediction.steps) > 2
    assert len(calls) == 1


tokens = some.lists(some.integers(1, 4), max_size=12)


@given(tokens, tokens, some.integers(0, 14))
def test_a_draft_changes_nothing_and_costs_no_more_passes(script, draft, limit):
    plain, drafted, start = [], [], torch.tensor([[9]])
    expected = generate(scripted([9, *script], plain), start, [limit], [END], RunState())
    read = scripted([9, *script], drafted)
    assert generate(read, start, [limit], [END], RunState(), draft=[9, *draft]) == expected
    assert len(drafted) <= len(plain)
    assert all(end <= limit for _, end in drafted)


def test_a_right_draft_takes_one_pass():
    passes, script = [], [1, 2, 3, 4, 5]
    generate(scripted(script, passes), torch.tensor([[1]]), [9], [END], RunState(), draft=script)
    assert passes == [(0, 5)]


@pytest.mark.parametrize("name", TRANSLATORS)
@settings(max_examples=12)
@given(some.data())
def test_a_translator_writes_the_same_from_any_draft(name, data):
    subject = model(name)
    change = data.draw(some.sampled_from(changes_of_each_kind(subject)))
    earlier = subject.run(CHINESE[: data.draw(some.integers(1, len(CHINESE)))]).prediction.text
    draft = earlier + data.draw(some.sampled_from(["", " 好", " the" * 80]))
    assert_same_run(subject.run(CHINESE, draft=draft, **change), subject.run(CHINESE, **change))


@pytest.mark.parametrize("family", ["gpt2", "bart"])
@pytest.mark.parametrize("length", [0, 4])
def test_a_read_only_model_writes_the_same_without_a_cache(family, length):
    live, ids = tiny.model(family), torch.tensor([[5, 6, 7]])
    sample = {"input_ids": ids} | ({"decoder_input_ids": ids} if live.can_rewrite else {})
    stock = replace(live, runner=Stock(tiny.network(family), sample))
    assert not stock.caches
    assert_same_run(*(each.run("a good day", max_new_tokens=length) for each in (stock, live)))
