import pytest

from attn_core import InputError, masks
from attn_core.masks import causal, full, hide, own, window


@pytest.mark.parametrize(
    ("text", "mask"),
    [
        ("causal&window( 2 )", causal & window(2)),
        ("~causal & own | full", (~causal & own) | full),
        ("own & (causal | full)", own & (causal | full)),
        ("Causal ＆ ｗindow（２）", causal & window(2)),
        ("hide(1，2)", hide(1, 2)),
    ],
)
def test_reads(text, mask):
    assert masks.parse(text) == mask


@pytest.mark.parametrize(
    ("text", "place", "says"),
    [
        ("", 0, "Expected a mask"),
        ("causal & windw(2)", 9, "Did you mean window?"),
        ("causal and full", 7, "Expected & or |"),
        ("causal &", 8, "Expected a mask"),
        ("(causal", 7, "closing bracket"),
        ("window", 0, "takes one number"),
        ("window(1, 2)", 0, "takes one number"),
        ("window(-1)", 0, "whole number"),
        ("window(1.5)", 7, "whole number"),
        ("full & block(0)", 7, "from 1 to"),
        ("causal(2)", 0, "takes no number"),
        ("hide()", 5, "whole number"),
        ("window(" + "9" * 900 + ")", 7, "whole number"),
        ("__import__('os')", 0, "Expected a mask"),
    ],
)
def test_an_error_points_at_the_place(text, place, says):
    with pytest.raises(InputError) as caught:
        masks.parse(text)
    message, _, pointer = str(caught.value).split("\n")
    assert says in message
    assert f"character {place + 1}:" in message
    assert pointer == " " * place + "^"
    assert caught.value.zh.endswith("\n" + pointer)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("(" * 1000 + "full", "nested"),
        ("~" * 1000 + "full", "nested"),
        ("full|" * 10**6, "Shorten"),
    ],
    ids=["brackets", "nots", "long"],
)
def test_limits(text, says):
    with pytest.raises(InputError, match=says):
        masks.parse(text)


def test_the_longest_chain_works():
    mask = masks.parse("&".join(["own"] * 999) + "&own")
    assert mask.allowed(2, 2).all()
