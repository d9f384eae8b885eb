"""attn-lab model"""

from attn_core.cli import main
from support import model


def test_it_tells_the_groups_the_turn_and_the_cache(capsys):
    assert main(["model", "rotary-decoder"]) == 0
    said = capsys.readouterr().out
    assert "rotary positions: yes" in said and "key head 1: query heads 3-5" in said
    assert f"cache: {model('rotary-decoder').cache_size.bytes(1):,} bytes" in said


def test_a_classifier_has_neither(capsys):
    assert main(["model", "transformer-classifier"]) == 0
    said = capsys.readouterr().out
    assert "rotary positions: none found" in said and "cache" not in said
