"""The words inside figures, in English and Chinese."""

from pathlib import Path

from ..text.language import Language
from ..text.phrases import Phrases
from ..text.tokens import Axis
from ..trace import Trace
from ..trace.future import opened_in

say = Phrases(Path(__file__).with_name("strings.toml")).say


def how_made(trace: Trace, language: Language) -> str:
    """What could mislead comes first, since a narrow figure shortens this line."""
    caveats = cut(trace.source, language)
    caveats += [say("sees_future", language)] * (opened_in(trace) is not None)
    return " · ".join([*caveats, trace.model, *trace.intervention.changes(language)])


def map_title(trace: Trace, name: str, language: Language) -> str:
    opened = name == "decoder" and opened_in(trace) is not None
    return say(f"map.{name}" + ".open" * opened, language)


def cut(source: Axis, language: Language) -> list[str]:
    said = say("cut", language, read=source.characters_read, total=len(source.text))
    return [said] * source.cut
