"""What an option of `run` is, and its two common forms: a value for each map, and a switch."""

from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from ..errors import InputError, quoted, several
from ..text.language import Language
from . import edits, flags
from .edits import Edit, What, Where
from .map_names import known_map, map_name_in

Values = Mapping[str, Any]  # checked ones, by keyword


class Shape(NamedTuple):
    """What the options must fit."""

    maps: Mapping[str, tuple[int, int]]  # each one's layers and heads
    modes: tuple[str, ...]
    main: str  # the map of an option that names none


@dataclass(frozen=True)
class Option:
    keyword: str  # its flag is --keyword
    zh: str  # its name in a Chinese caption
    metavar: str
    help: str
    parse: Callable[[str], Any] = str  # the flag's text

    default: ClassVar[Any] = None
    confined: ClassVar[bool] = False  # by `layers` and `heads`

    def add_flags(self, add: Callable[..., object]) -> None:
        add(self.flag, type=self.parse, metavar=self.metavar, help=self.help)

    def from_flags(self, given: Namespace, main: str) -> Any:
        """The keyword's value. `main` names the model's main map."""
        return getattr(given, self.keyword)

    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        """A user's value in the form that `edits` takes and `read` gives."""
        return value

    def edits(self, value: Any, values: Values) -> Iterable[Edit]:
        return ()

    def read(self, made: Sequence[Edit]) -> Any:
        """The value that these edits stand for."""
        raise NotImplementedError

    def words(self, value: Any, language: Language) -> list[str]:
        """For a value that is not the default."""
        return [self._worded(language, sorted(value) if isinstance(value, frozenset) else value)]

    def _worded(self, language: Language, value: object, map_name: str | None = None) -> str:
        if language == "zh":
            return f"{map_name_in('zh', map_name) if map_name else ''}{self.zh}：{value}"
        return f"{self.keyword}{f' {map_name}' if map_name else ''}: {value}"

    @property
    def flag(self) -> str:
        return "--" + self.keyword.replace("_", "-")


@dataclass(frozen=True)
class PerMap(Option):
    """Gives a kind of edit its one field: in the main map, or by a dict in several maps."""

    kind: type[What] = field(kw_only=True)
    confined = True

    def add_flags(self, add: Callable[..., object]) -> None:
        add(self.flag, action="append", metavar=f"[MAP=]{self.metavar}", help=self.help)

    def from_flags(self, given: Namespace, main: str) -> Any:
        texts = getattr(given, self.keyword)
        by_map = flags.by_map(texts, main)
        try:
            return {name: self.parse(text) for name, text in by_map.items()}
        except ValueError as error:
            raise InputError(
                f"{self.flag} takes a number, not {quoted(texts)}.",
                f"{self.flag} 应是一个数，不能是 {quoted(texts)}。",
            ) from error

    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        if not isinstance(value, Mapping):
            value = {} if value is None else {shape.main: value}
        return {known_map(name, shape.maps): _field(self._made(v)) for name, v in value.items()}

    def edits(self, value: Any, values: Values) -> Iterable[Edit]:
        # Sorted, so that the order of a dict makes no difference to equality.
        return [Edit(confined_to(name, values), self._made(value[name])) for name in sorted(value)]

    def read(self, made: Sequence[Edit]) -> Any:
        return {where.map: _field(what) for where, what in edits_of(self.kind, made) if where.map}

    def words(self, value: Any, language: Language) -> list[str]:
        short = {name: f"{it:g}" if isinstance(it, float) else it for name, it in value.items()}
        return [self._worded(language, each, name) for name, each in short.items()]

    def _made(self, *fields: Any) -> What:
        return self.kind(*fields)


@dataclass(frozen=True)
class Switch(Option):
    """Turns a kind of edit on: in the main map, or in a list of maps."""

    kind: type[What] = field(kw_only=True)
    default, confined = False, True

    def add_flags(self, add: Callable[..., object]) -> None:
        add(self.flag, action="store_true", help=self.help)
        same = "the same for these maps"
        add(f"{self.flag}-maps", type=flags.names, metavar=self.metavar, help=same)

    def from_flags(self, given: Namespace, main: str) -> Any:
        listed = getattr(given, f"{self.keyword}_maps") or []
        return [*[main] * getattr(given, self.keyword), *listed]

    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        names = [shape.main] * value if isinstance(value, bool) else several(value)
        return frozenset(known_map(name, shape.maps) for name in names)

    def edits(self, value: Any, values: Values) -> Iterable[Edit]:
        what = edits.Hard(values.get("seed")) if self.kind is edits.Hard else self.kind()
        return [Edit(confined_to(name, values), what) for name in sorted(value)]

    def read(self, made: Sequence[Edit]) -> Any:
        return frozenset(where.map for where, _ in edits_of(self.kind, made) if where.map)

    def words(self, value: Any, language: Language) -> list[str]:
        return [self._worded(language, ", ".join(map_name_in(language, n) for n in sorted(value)))]


def edits_of(kind: type[What], made: Sequence[Edit]) -> Iterator[tuple[Where, Any]]:
    return (edit for edit in made if isinstance(edit.what, kind))


def _field(what: What) -> Any:
    (value,) = vars(what).values()
    return value


def confined_to(name: str | None, values: Values) -> Where:
    return Where(name, values.get("layers"), values.get("heads"))
