import pytest

from attn_core.text.tokens import END, START, Axis, Token
from attn_core.text.words import find_words


def axis(pieces, rest=""):
    """Of pieces between bars. `rest` is more text, which was not read."""
    tokens, at = [], 0
    for piece in pieces.split("|"):
        kind = "special" if piece.startswith("<") else "text"
        tokens.append(Token(piece, kind, at, at := at + len(piece)))
    return Axis(pieces.replace("|", "") + rest, (START, *tokens, END), cut=bool(rest))


@pytest.mark.parametrize(
    ("pieces", "words", "positions"),
    [
        ("Not|hing| a|not|her| not| NOT|.", "not", [6, 7]),
        ("un|believ|able| food", "Unbelievable", [1, 2, 3]),
        ("un|believ|able| food", "un", []),
        ("can|'t| can", "can", [3]),
        ("not|\n| good|,| not| bad", " not  good", [1, 2, 3]),
        ("no| no| no", "no no", [1, 2, 3]),
        ("die| STRASSE", "straße", [2]),
        ("a| (not|)| b", "not", [2]),
        ("a|.|b| axb", "a.b", [1, 2, 3]),
        ("不|好|，|不错|，不", "不", [1, 5]),
        ("不|好吃", "不好", []),
        ("不|好吃", "不好吃", [1, 2]),
        ("这个|app|不错", "APP", [2]),
        ("the| end|<turn_end>", "end", [2]),
        ("the| end|<turn_end>", "<turn_end>", [3]),
        ("a| b", " ", []),
    ],
)
def test_whole_occurrences_in_any_case(pieces, words, positions):
    assert find_words(axis(pieces), words) == positions


def test_a_word_that_the_end_of_the_reading_cuts_is_not_a_shorter_word():
    assert find_words(axis("not| not", "hing not"), "not") == [1]
