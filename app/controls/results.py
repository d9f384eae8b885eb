"""A prediction, shown as text: the class, the translation, the tinted sentence."""

from __future__ import annotations

import difflib
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from attn_core import Trace
from attn_core.analysis.metric import support
from attn_core.assets import measured
from attn_core.drawings import markup
from attn_core.text.language import detect_direction, detect_language
from attn_core.text.tokens import Axis, visible
from attn_core.text.words import group_words, word_starts
from attn_core.trace import Prediction
from attn_core.trace.future import future_remark
from attn_core.trace.slices import MapSlice

from ..shared.store import DECODER
from ..state.models import Models
from ..strings import STRINGS, language, t, worded
from .layout import caption, notice
from .nodes import Node, el

if TYPE_CHECKING:
    from attn_core.models.base import Model

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_RUNNERS_UP = 4
_SENTIMENTS = {"negative": "low", "neutral": "middle", "positive": "high"}  # their colours


def label_name(label: str) -> str:
    return t(f"label.{label}") if f"label.{label}" in STRINGS else visible(label)


def outcome(
    prediction: Prediction,
    first: Prediction | None = None,
    note: str = "",
    *,
    fixed: bool = False,
    large: bool = False,
) -> Node:
    """Whatever the model predicts. With `first`, the change from that prediction replaces `note`.

    `fixed` says that a translator read a given target, so that only its probabilities can change.
    """
    if prediction.label is not None:
        return _verdict(prediction, first, note, large)
    if prediction.distribution is not None:  # a tagger's
        return _tags(prediction, first)
    if prediction.text is not None and not fixed:
        return translation(prediction, first)
    if (value := support(prediction, prediction)) is None:
        return el("div.verdict", el("span.prose.quiet", t("no_prediction")))
    is_score = prediction.score is not None
    if first is not None:
        change = value - (support(first, first) or 0)
        note = f"{change:+z.2f}" if is_score else points(change)
    shown = f"{value:.2f}" if is_score else percent(value)
    return headline(shown, t("score" if is_score else "fit"), note, large)


def _verdict(prediction: Prediction, first: Prediction | None, note: str, large: bool) -> Node:
    label, probabilities = str(prediction.label), prediction.probabilities
    flipped, about = first is not None and first.label != label, None
    if first is not None:
        before = support(first, prediction) or 0
        about = t("change.about", label=label_name(label), before=before, now=probabilities[label])
        note = points(probabilities[label] - before)
        note = t("change.flipped", change=note) if flipped else note
    ranked = sorted(probabilities, key=lambda name: -probabilities[name])[1 : _RUNNERS_UP + 1]
    tones = _tones(probabilities)
    # With many labels, several at once, or a vocabulary: the best against all the rest.
    parts = [(tone, probabilities[name]) for name, tone in tones.items()] or [
        ("high", probabilities[label]),
        ("rest", 1 - probabilities[label]),
    ]
    others = " · ".join(f"{label_name(name)} {probabilities[name]:.1%}" for name in ranked)
    return el(
        "div.outcome",
        el(
            f"div.verdict.tone-{tones.get(label, 'high')}{'.large' * large}",
            el("span.label", label_name(label)),
            el("span.probability", percent(probabilities[label])),
            prediction.distribution is not None
            and not prediction.spans
            and el("span.prose.quiet", t("best_token")),
            el("small.flipped" if flipped else "small", note, title=about),
        ),
        el("div.meter", [el(f"i.tone-{tone}", style=f"flex:{share:.4f}") for tone, share in parts]),
        len(tones) != 2 and caption(others),
    )


def _tags(prediction: Prediction, first: Prediction | None) -> Node:
    """Those that the `first` prediction lacks are marked."""
    known = {span[:4] for span in (first or prediction).spans}
    tags = [
        el(
            "span" if span[:4] in known else "mark",
            span.text,
            el("small", f"{span.label} {span.probability:.0%}"),
        )
        for span in prediction.spans
    ]
    return el("div.output.tags.typed", tags or t("no_tags"))


def _tones(probabilities: Mapping[str, float]) -> dict[str, str]:
    if not math.isclose(sum(probabilities.values()), 1):
        return {}
    if len(probabilities) == 2:
        return dict(zip(probabilities, ("low", "high"), strict=True))
    return _SENTIMENTS if probabilities.keys() == _SENTIMENTS.keys() else {}


def translation(prediction: Prediction, first: Prediction | None = None) -> Node:
    """The output. Words that the `first` translation lacks are marked."""
    words = _words(prediction.text or "")
    others = words if first is None else _words(first.text or "")
    matcher, parts = difflib.SequenceMatcher(None, others, words, autojunk=False), []
    for change, _, _, start, end in matcher.get_opcodes():
        if part := "".join(words[start:end]):
            parts.append(part if change == "equal" else el("mark", part))
    return el("div.output.typed", parts or t("no_output"))


def dropped(prediction: Prediction, first: Prediction) -> list[str]:
    """The words of the `first` translation that this one lacks. A word that only moved is kept."""

    def count(word: str, text: str) -> int:
        if detect_language(word) == "zh":  # other neighbours may cut it into other words
            return text.count(word)
        return _words(text.casefold()).count(word.casefold())

    before, now = first.text or "", prediction.text or ""
    words = dict.fromkeys(word for word in _words(before) if word[0].isalnum())
    return [word for word in words if count(word, now) < count(word, before)]


def with_doubts(trace: Trace, unsure_below: float | None) -> list[Node | str]:
    """The output, with each word marked that has a piece less likely than `unsure_below`."""
    if unsure_below is None:
        return [trace.prediction.text or ""]
    written, steps = trace["cross"].query_axis, trace.prediction.steps
    parts: list[Node | str] = []
    at = 0
    for word in group_words(written)[1:]:  # step t wrote token t + 1; the first is the start
        start, end = written.tokens[word[0]].start, written.tokens[word[-1]].end
        least = min(steps[position - 1].probability for position in word)
        if least < unsure_below and written.text[start:end].strip():
            parts += [written.text[at:start], el("span.unsure", written.text[start:end])]
            at = end
    return [*parts, written.text[at:]]


def tinted(words: MapSlice) -> Node:
    """The sentence as typed, each word tinted by the attention that it receives."""
    return tinted_words(words.keys, words.received().tolist())


def top_word(words: MapSlice) -> dict[str, Any]:
    """For lessons: the typed word that receives the most attention, and its share."""
    shares = words.received() * [token.typed for token in words.keys.tokens]
    return {
        "top_word": visible(words.keys.labels[shares.argmax()]),
        "top_share": 100 * shares.max(),
    }


def tinted_words(words: Axis, shares: Sequence[float]) -> Node:
    parts: list[Any] = []
    for before, word, share, strength in markup.stretches(words, shares):
        title = t("tint.word", share=f"{share:.1%}") + t("tint.unknown") * (word.kind == "unknown")
        style = markup.tint(strength)
        parts += [before, el(f"span.{word.kind}", word.label, title=title, style=style)]
    return el("div.tinted.typed", parts)


def headline(number: str, meaning: str, note: str = "", large: bool = True) -> Node:
    parts = el("b", number), el("span.prose.quiet", meaning), el("small", note)
    return el(f"div.verdict{'.large' * large}", parts)


def unread(models: Models, *traces: Trace) -> Node | None:
    """Says what a model could not read: a long text's end, unknown tokens, the other language.

    The runs' own remarks follow.
    """
    sentences = {}
    for trace in traces:
        source, model = trace.source, models.title(trace.model)
        if source.cut:
            tokens = sum(token.kind != "padding" for token in source.tokens)
            counts = {"read": source.characters_read, "all": len(source.text), "tokens": tokens}
            sentences[t("cut.text", model=model, **counts)] = True
        if source.mostly_unknown:
            sentences[t("mostly_unknown", model=model)] = True
        if (direction := trace.prediction.direction) and direction != detect_direction(source.text):
            sentences[t(f"wrong_direction.{direction}")] = True
        if "cross" in trace and (output := trace["cross"].query_axis).cut:
            sentences[t("cut.output", model=model, tokens=len(output))] = True
        sentences |= dict.fromkeys(map(worded, trace.remarks), True)
    return notice(" ".join(sentences), "warning") if sentences else None


def blind(model: Model, trace: Trace) -> Node | None:
    """A classifier that reads only its first token sees nothing if that token's row is cut."""
    is_blind = model.reads_first_token and not trace["encoder"].allowed[..., 0, 1:].any()
    return notice(t("yours.first_token"), "warning") if is_blind else None


def future(trace: Trace, written: bool = False) -> Node | None:
    said = future_remark(trace, language(), written=written)
    return notice(said, "warning") if said else None


def read_only(model: Model) -> Node | None:
    why = model.why_read_only
    return notice(t("yours.read_only", why=worded(why)), "warning") if why else None


def cost(model: str, options: Mapping[str, Any]) -> Node | None:
    """What a restriction costs on the test data, if these very options were measured."""
    for row in measured().get(model, {}).get("costs", {}).values():
        if row["options"] == options:
            scores = row["scores"]
            if model == DECODER:
                return caption(t("cost.perplexity", en=scores["en"], zh=scores["zh"]))
            if "en" in scores:
                return caption(t("cost.accuracy", en=scores["en"], zh=scores["zh"]))
            return caption(t("cost.bleu", to_en=scores["zh-en"], to_zh=scores["en-zh"]))
    return None


def _words(text: str) -> list[str]:
    starts = list(word_starts(text))
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=False)]


def percent(probability: float) -> str:
    return ">99.9%" if probability >= 0.9995 else f"{probability:.1%}"


def times_ten(scientific: str) -> str:
    """`1.2e-05` as `1.2 × 10⁻⁵`. On these pages, e is 2.72."""
    digits, _, power = scientific.partition("e")
    return f"{digits} × 10{str(int(power)).translate(_RAISED)}"


def points(change: float) -> str:
    return t("change.points", points=f"{100 * change:+z.1f}".replace("-", "−"))
