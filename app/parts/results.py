"""A prediction, shown as text: the class, the translation, the tinted sentence."""

import difflib
from html import escape
from statistics import mean

import streamlit as st

from attn_core.analysis.sheet import Sheet
from attn_core.text.words import word_starts
from attn_core.trace import Prediction

from ..strings import STRINGS, t

_STRONGEST_TINT = 0.62  # text stays legible on it in both themes


def label_name(label: str) -> str:
    return t(f"label.{label}") if f"label.{label}" in STRINGS else label


def verdict(
    prediction: Prediction, first: Prediction | None = None, note: str = "", *, large: bool = False
) -> None:
    """The class and its probability. With `first`, also the change from that prediction."""
    label, probabilities = str(prediction.label), prediction.probabilities
    flipped = first is not None and first.label != label
    if first is not None:
        note = _points(probabilities[label] - first.probabilities[label])
        note = t("change.flipped", change=note) if flipped else note
    tones = {name: f"tone-{index % 2}" for index, name in enumerate(probabilities)}
    meter = "".join(
        f'<i class="{tones[name]}" style="flex:{probability:.4f}" '
        f'title="{escape(label_name(name))} {probability:.1%}"></i>'
        for name, probability in probabilities.items()
    )
    st.html(
        f'<div class="verdict {tones[label]}{" large" if large else ""}">'
        f'<span class="label">{escape(label_name(label))}</span>'
        f'<span class="probability">{_percent(probabilities[label])}</span>'
        f'<small class="{"flipped" if flipped else ""}">{escape(note)}</small></div>'
        f'<div class="meter">{meter}</div>'
    )


def target_fit(prediction: Prediction, first: Prediction | None = None, note: str = "") -> None:
    """How much probability the decoder gave the true next token, on average."""

    def fit(of: Prediction) -> float:
        return mean(step.probability for step in of.steps)

    if first is not None:
        note = _points(fit(prediction) - fit(first))
    st.html(
        f'<div class="verdict"><span class="probability"><b>{_percent(fit(prediction))}</b></span>'
        f'<span class="line quiet">{t("fit")}</span><small>{escape(note)}</small></div>'
    )


def translation(prediction: Prediction, first: Prediction | None = None) -> None:
    """The output. Words that the `first` translation lacks are marked."""
    words = _words(prediction.text or "")
    others = words if first is None else _words(first.text or "")
    html = ""
    for change, _, _, start, end in difflib.SequenceMatcher(
        None, others, words, False
    ).get_opcodes():
        part = escape("".join(words[start:end]))
        html += part if change == "equal" or not part else f"<mark>{part}</mark>"
    st.html(f'<div class="output typed">{html or t("no_output")}</div>')


def tinted(words: Sheet) -> None:
    """The sentence as typed, each word tinted by the attention that it receives."""
    text = words.keys.text
    shares = [
        (word, share)
        for word, share in zip(words.keys.tokens, words.received().tolist(), strict=True)
        if word.typed
    ]
    largest = max(share for _, share in shares) or 1
    html, end = "", shares[0][0].start
    for word, share in shares:
        title = t("tint.word", share=share) + (t("tint.unknown") if word.kind == "unknown" else "")
        html += escape(text[end : word.start])
        html += (
            f'<span class="{word.kind}" title="{escape(title)}" '
            f'style="background:rgba(43,131,198,{_STRONGEST_TINT * share / largest:.2f})">'
            f"{escape(word.label)}</span>"
        )
        end = word.end
    st.html(f'<div class="tinted typed">{html}</div>')


def _words(text: str) -> list[str]:
    starts = list(word_starts(text))
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=False)]


def _percent(probability: float) -> str:
    return "&gt;99.9%" if probability >= 0.9995 else f"{probability:.1%}"


def _points(change: float) -> str:
    return t("change.points", points=f"{100 * change:+z.1f}".replace("-", "−"))
