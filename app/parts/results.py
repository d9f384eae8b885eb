"""A prediction, shown as text: the class, the translation, the tinted sentence."""

import difflib
import math
from collections.abc import Sequence
from html import escape

import streamlit as st

from attn_core.analysis.heads import support
from attn_core.drawings import markup
from attn_core.text.tokens import Axis, Token, visible
from attn_core.text.words import word_starts
from attn_core.trace import Prediction
from attn_core.trace.slices import MapSlice

from ..strings import STRINGS, t

_RUNNERS_UP = 4


def label_name(label: str) -> str:
    return t(f"label.{label}") if f"label.{label}" in STRINGS else visible(label)


def outcome(
    prediction: Prediction,
    first: Prediction | None = None,
    note: str = "",
    *,
    fixed: bool = False,
    large: bool = False,
) -> None:
    """Whatever the model predicts. With `first`, the change from that prediction replaces `note`.

    `fixed` says that a translator read a given target, so that only its probabilities can change.
    """
    if prediction.label is not None:
        _verdict(prediction, first, note, large)
    elif prediction.text is not None and not fixed:
        translation(prediction, first)
    elif (value := support(prediction, prediction)) is None:
        st.html(f'<div class="verdict"><span class="prose quiet">{t("no_prediction")}</span></div>')
    else:
        is_score = prediction.score is not None
        shown = f"{value:.2f}" if is_score else _percent(value)
        if first is not None:
            change = value - (support(first, first) or 0)
            note = f"{change:+z.2f}" if is_score else _points(change)
        figure_of_merit(shown, t("score" if is_score else "fit"), note, large)


def _verdict(prediction: Prediction, first: Prediction | None, note: str, large: bool) -> None:
    label, probabilities = str(prediction.label), prediction.probabilities
    flipped = first is not None and first.label != label
    if first is not None:
        note = _points(probabilities[label] - (support(first, prediction) or 0))
        note = t("change.flipped", change=note) if flipped else note
    others = ""
    if len(probabilities) == 2 and math.isclose(sum(probabilities.values()), 1):
        tone, parts = list(probabilities).index(label), list(enumerate(probabilities.values()))
    else:  # many labels, several at once, or a vocabulary: the best against all the rest
        tone, parts = 1, [(1, probabilities[label]), (2, 1 - probabilities[label])]
        ranked = sorted(probabilities, key=lambda name: -probabilities[name])[1 : _RUNNERS_UP + 1]
        others = " · ".join(f"{label_name(name)} {probabilities[name]:.1%}" for name in ranked)
    kind = "" if prediction.distribution is None else t("best_token")
    meter = "".join(
        f'<i class="tone-{each}" style="flex:{share:.4f}"></i>' for each, share in parts
    )
    st.html(
        f'<div class="verdict tone-{tone}{" large" * large}">'
        f'<span class="label">{escape(label_name(label))}</span>'
        f'<span class="probability">{_percent(probabilities[label])}</span>'
        f'<span class="prose quiet">{kind}</span>'
        f'<small class="{"flipped" * flipped}">{escape(note)}</small></div>'
        f'<div class="meter">{meter}</div><div class="prose quiet">{escape(others)}</div>'
    )


def translation(prediction: Prediction, first: Prediction | None = None) -> None:
    """The output. Words that the `first` translation lacks are marked."""
    words = _words(prediction.text or "")
    others = words if first is None else _words(first.text or "")
    html = ""
    matcher = difflib.SequenceMatcher(None, others, words, autojunk=False)
    for change, _, _, start, end in matcher.get_opcodes():
        part = escape("".join(words[start:end]))
        html += part if change == "equal" or not part else f"<mark>{part}</mark>"
    st.html(f'<div class="output typed">{html or t("no_output")}</div>')


def tinted(words: MapSlice) -> None:
    """The sentence as typed, each word tinted by the attention that it receives."""
    tinted_words(words.keys, words.received().tolist())


def tinted_words(words: Axis, shares: Sequence[float]) -> None:
    receives, unknown = t("tint.word", share="{:.1%}"), t("tint.unknown")

    def title(word: Token, share: float) -> str:
        return receives.format(share) + (unknown if word.kind == "unknown" else "")

    st.html(f'<div class="tinted typed">{markup.tinted(words, shares, title)}</div>')


def figure_of_merit(number: str, meaning: str, note: str = "", large: bool = True) -> None:
    st.html(
        f'<div class="verdict{" large" * large}"><b>{number}</b>'
        f'<span class="prose quiet">{escape(meaning)}</span><small>{escape(note)}</small></div>'
    )


def _words(text: str) -> list[str]:
    starts = list(word_starts(text))
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=False)]


def _percent(probability: float) -> str:
    return "&gt;99.9%" if probability >= 0.9995 else f"{probability:.1%}"


def _points(change: float) -> str:
    return t("change.points", points=f"{100 * change:+z.1f}".replace("-", "−"))
