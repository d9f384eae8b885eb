"""What the check found, as values and as text."""

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any, NamedTuple, cast

from ..errors import one_of
from ..text.language import Language
from ..text.phrases import Phrases

UNKNOWN = "unknown"  # a cause

_SHOWN = 16  # rows and columns of a drawn map
_LEAK, _SEEN, _MASKED = "X", "o", "."  # ASCII, which every terminal sets at one width

say = Phrases(*sorted(Path(__file__).parent.rglob("strings.toml"))).say


class Cells(NamedTuple):
    """A part of one head's map, a string for each row."""

    top: int
    left: int
    rows: tuple[str, ...]

    @classmethod
    def around(cls, query: int, key: int, seen: Any, leaking: Any) -> "Cells":
        top, left = (
            max(0, min(at - _SHOWN // 2, size - _SHOWN))
            for at, size in zip((query, key), seen.shape, strict=True)
        )
        part = slice(top, top + _SHOWN), slice(left, left + _SHOWN)
        signs = (seen[part].int() + 2 * leaking[part].int()).tolist()
        rows = ("".join((_MASKED, _SEEN, _LEAK, _LEAK)[n] for n in row) for row in signs)
        return cls(top, left, tuple(rows))

    def lines(self) -> Iterator[str]:
        yield "     " + "".join(f"{(self.left + at) % 100:3}" for at in range(len(self.rows[0])))
        for at, row in enumerate(self.rows, self.top):
            yield f"{at:5}" + "".join(f"{sign:>3}" for sign in row)


class Problem(NamedTuple):
    """Its sentences are kind.KIND, cause.CAUSE and cure.CAUSE, in a strings.toml nearby."""

    kind: str
    cause: str
    path: str  # of the module. Empty for the one that was checked
    layer: int | None = None  # None beside attention
    line: str = ""
    item: int | None = None
    query: int | None = None  # a position that changes, or None if the output has no positions
    key: int | None = None  # a position that it should not depend on
    also: tuple[str, ...] = ()  # later modules with the same mistake
    cells: Cells | None = None
    step: int | None = None  # of a cache's, where the prompt is step 0
    example: str = ""  # the sentence example.EXAMPLE shows it. By default, its item's does
    facts: tuple[tuple[str, object], ...] = ()  # further values for its sentences

    def lines(self, language: Language) -> Iterator[str]:
        def said(key: str, **values: object) -> str:
            return say(key, language, **self._asdict() | dict(self.facts) | values)

        module = self.path or said("itself")
        yield said(f"kind.{self.kind}")
        if self.path or self.kind != "formula":  # that check has only the one function
            yield said("where", module=module + (said("layer") if self.layer is not None else ""))
        if self.line:
            yield said("line")
        if self.also:
            yield said("also", paths=", ".join(self.also))
        if self.example or self.item is not None:
            subject = said("output" if self.query is None else "position")
            yield said(f"example.{self.example or self._example}", subject=subject)
        if self.cause == UNKNOWN:  # better than a wrong cure
            yield said("unknown")
        else:
            yield said("cause", text=said(f"cause.{self.cause}"))
            yield said("cure", text=said(f"cure.{self.cause}"))
        if self.cells:
            yield ""
            yield from self.cells.lines()
            yield said("legend.nan" if self.kind == "nan" else "legend")

    @property
    def _example(self) -> str:
        return "pair" if self.kind != "nan" and self.layer is not None else self.kind


class Report(str):
    """It is its own text, so that pytest prints all of it after `assert report.ok, report`."""

    problems: tuple[Problem, ...]
    _model: str
    _notes: tuple[str, ...]

    def __new__(
        cls, model: str, problems: Sequence[Problem], notes: Sequence[str], language: str = "en"
    ) -> "Report":
        """`notes` name what was checked, and what could not be."""
        language = cast(Language, one_of("language", language, ("en", "zh")))
        lines = [
            say("failed" if problems else "passed", language, model=model, count=len(problems))
        ]
        for number, problem in enumerate(problems, 1):
            first, *rest = problem.lines(language)
            lines += ["", f"{number}. {first}", *(f"   {line}".rstrip() for line in rest)]
        lines += ["", *(say(f"note.{note}", language) for note in notes)]
        report = super().__new__(cls, "\n".join(lines))
        report.problems, report._model, report._notes = tuple(problems), model, tuple(notes)
        return report

    @property
    def ok(self) -> bool:
        return not self.problems

    def in_language(self, language: str) -> "Report":
        return Report(self._model, self.problems, self._notes, language)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return str(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Report, (self._model, self.problems, self._notes)

    def _repr_html_(self) -> str:
        first, _, rest = escape(str(self)).partition("\n")
        marked = rest.replace(
            f"  {_LEAK}", f'  <b style="background:#d9730d;color:white">{_LEAK}</b>'
        )
        colour = "#2e9e5b" if self.ok else "#d9730d"
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid '
            f'{colour};padding-left:0.8em">'
            f"<b>{first}</b><pre "
            f'style="white-space:pre-wrap;word-break:normal;background:none">{marked}</pre></div>'
        )
