"""A trace as HTML text: the tinted sentence of the pages, and a notebook's summary."""

from collections.abc import Callable, Iterator, Sequence
from html import escape

from ..text.tokens import Axis, Token
from ..trace import Prediction, Trace
from ..trace.future import future_remark
from ..trace.slices import received_by_words
from .wording import how_made, question_of

_STRONGEST_TINT = 0.62  # text stays legible on it in both themes


def tint(strength: float) -> str:
    """A background for a word: from -1, orange, to 1, blue."""
    colour = "43,131,198" if strength >= 0 else "217,115,13"
    return f"background:rgba({colour},{_STRONGEST_TINT * abs(strength):.2f})"


def stretches(words: Axis, shares: Sequence[float]) -> Iterator[tuple[str, Token, float, float]]:
    """For each typed word: the text before it, the word, its share, and that over the largest."""
    typed = [pair for pair in zip(words.tokens, shares, strict=True) if pair[0].typed]
    largest = max((share for _, share in typed), default=0) or 1
    end = typed[0][0].start if typed else 0
    for word, share in typed:
        if word.end > end:  # or it holds no character of its own
            yield words.text[end : word.start], word, share, share / largest
            end = word.end


def tinted(words: Axis, shares: Sequence[float], title: Callable[[Token, float], str]) -> str:
    """The sentence as typed. `title` gives what a word says on hover."""
    return "".join(
        f'{escape(before)}<span class="{word.kind}" title="{escape(title(word, share))}" '
        f'style="{tint(strength)}">{escape(word.label)}</span>'
        for before, word, share, strength in stretches(words, shares)
    )


def summary(trace: Trace) -> str:
    if trace.picture:
        words = escape(question_of(trace))
    else:
        words = tinted(*received_by_words(trace), lambda _, share: f"{share:.1%} of the attention")
    made, remark = how_made(trace, "en"), future_remark(trace)
    answer = "" if trace.prediction == Prediction() else str(trace.prediction)
    # Jupyter reads text between two $ as a formula, except in these classes.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f'<p style="font-size:1.3em;line-height:1.7;white-space:pre-wrap">{words}</p>'
        f"<p><b>{escape(answer)}</b> <small>{escape(made)}</small></p>"
        f"{remark and f'<p>{escape(remark)}</p>'}</div>"
    )
