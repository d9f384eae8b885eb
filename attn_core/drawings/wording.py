"""The words inside figures, in English and Chinese."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from ..text.language import Language
from ..text.phrases import Phrases
from ..text.tokens import Axis, visible
from ..trace import Prediction, Trace
from ..trace.future import opened_in
from ..trace.slices import Origin
from .drawing import Drawing

_LONGEST_CHANGE = 300  # characters; a painted mask can have thousands
_POLARITIES = ("positive", "neutral", "negative")

say = Phrases(Path(__file__).with_name("strings.toml")).say


def provenance(drawing: Drawing, language: Language) -> list[str]:
    """The paragraphs under its title: its run, the baseline's, and what else it has to say."""
    run = drawing.run or (run_of(drawing.trace, language) if drawing.trace else "")
    baseline = drawing.baseline and run_of(drawing.baseline, language)
    said = run, baseline and say("baseline.is", language, run=baseline), drawing.subtitle
    return [each for each in said if each]


def how_made(trace: Trace, language: Language) -> str:
    """For a line on screen, which may be shortened: so what could mislead comes first."""
    changes = trace.changes(language)
    return " · ".join([*caveats(trace, language), trace.model, *changes])


def run_of(trace: Trace, language: Language) -> str:
    """For a figure, which also says so when nothing was changed."""
    run = run_in_words(trace.model, trace.changes(language), language)
    return " · ".join([run, *caveats(trace, language)])


def run_of_table(attrs: Mapping[Any, Any], language: Language) -> str:
    """From what analysis/sweep.py's `about_run` notes. A table read from a file has none of it."""
    if "model" not in attrs:
        return ""
    run = run_in_words(attrs["model"], attrs.get("intervention", {}).get(language, ()), language)
    return " · ".join([run, *(cut(attrs["read"], language) if "read" in attrs else ())])


def run_in_words(model: str, changes: Sequence[str], language: Language) -> str:
    return f"{model} · {changes_in_words(changes, language)}"


def changes_in_words(changes: Sequence[str], language: Language) -> str:
    kept = (each[:_LONGEST_CHANGE] + "…" * (len(each) > _LONGEST_CHANGE) for each in changes)
    return " · ".join(kept) or say("unchanged", language)


def caveats(trace: Trace, language: Language) -> list[str]:
    opened = opened_in(trace) is not None
    return cut(trace.source, language) + [say("sees_future", language)] * opened


def label_name(label: str, language: Language) -> str:
    """The bundled classifiers' labels are translated. All others are the user's own words."""
    return say(f"label.{label}", language) if label in _POLARITIES else visible(label)


def prediction_in_words(prediction: Prediction, language: Language) -> str:
    """Empty if there is none. A text is called an output, since it may be a given target."""
    if prediction.text is not None:
        return say("output.is", language, what=str(prediction))
    if (label := prediction.label) is not None:
        what = f"{label_name(label, language)} {prediction.probabilities[label]:.1%}"
    elif prediction.score is not None:
        what = f"{say('metric.score', language)} {prediction.score:.3f}"
    else:
        return ""
    return say("prediction.is", language, what=what)


def question_of(trace: Trace) -> str:
    """What was typed beside a picture, without the chat's template and its slots for patches."""
    runs = (list(run) for typed, run in groupby(trace.source.tokens, lambda it: it.typed) if typed)
    return " ".join(trace.text[run[0].start : run[-1].end].strip() for run in runs)


def map_title(trace: Trace, name: str, language: Language) -> str:
    opened = name == "decoder" and opened_in(trace) is not None
    return say(f"map.{name}" + ".open" * opened, language)


def place(
    trace: Trace, name: str, layer: int, head: int | None, language: Language, *, mean: bool = True
) -> str:
    """The map, and its layer and head where it has several. No head is their `mean`, or all."""
    layers, heads = trace[name].weights.shape[:2]
    parts = [say("at.layer", language, number=layer)] * (layers > 1)
    if heads > 1 and (mean or head is not None):
        parts.append(say("at.mean" if head is None else "at.head", language, number=head))
    return " · ".join([map_title(trace, name, language), *parts])


def title_of(origin: Origin, language: Language) -> str:
    trace, name, layer, head, summary = origin
    summed = f" · {say(f'at.{summary}', language)}" if summary else ""
    return place(trace, name, layer, head, language) + summed


def cut(source: Axis, language: Language) -> list[str]:
    said = say("cut", language, read=source.characters_read, total=len(source.text))
    return [said] * source.cut
