"""What is allowed in a lesson's file, but cannot be what its teacher meant.

Such a file still opens. Each doubt is told with its line, at the server's start and on its step.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from fnmatch import filter as matching

import yaml

from attn_core.assets import BUNDLED
from attn_core.errors import quoted

from ..strings import STRINGS
from .facts import CHOICES, FACTS, LABELS, OF_A_TASK, RANGES
from .lesson import Check, Text
from .settings import SETTINGS, choices, takes


def of_setting(page: str, name: yaml.Node, value: Text) -> Iterator[Text]:
    if (values := SETTINGS[page].get(name.value)) is None:
        yield _unknown(page, name, name.value)
    elif wrong := [each for each in value if not takes(values, each)]:
        yield _doubt(name, "value", name=name.value, value=quoted(wrong[0]), known=choices(values))


def of_uses(page: str, node: yaml.Node) -> Iterator[Text]:
    for name in node.value.split():
        if not matching(SETTINGS[page], name):
            yield _unknown(page, node, name)


def of_checks(
    page: str, settings: Mapping[str, Text], checks: Sequence[tuple[yaml.Node, Check]]
) -> Iterator[Text]:
    task = BUNDLED.get(settings["model"].en) if page == "compare" and "model" in settings else None
    possible: list[Check] = []
    for node, check in checks:
        fact, kind = check.fact, FACTS[page][check.fact]
        listed = LABELS if kind == "label" else CHOICES.get(page, {}).get(fact)
        known = "own" not in settings and listed
        before = [each for each in possible if each.fact == fact]
        if task and OF_A_TASK.get(fact, task) != task:
            yield _doubt(node, "other_model", fact=fact)
        elif known and str(check.value).casefold() not in known:
            value = quoted(str(check.value))
            yield _doubt(node, "choice", value=value, fact=fact, known=", ".join(known))
        elif not _can_hold([check], kind):
            least, most = RANGES.get(fact) or RANGES[kind]
            yield _doubt(node, "range", fact=fact, least=least, most=most)
        elif fact.endswith("probability") and check.sign == "=":
            yield _doubt(node, "exact", fact=fact)
        elif not _can_hold([*before, check], kind):
            yield _doubt(node, "contradiction", fact=fact)
        else:
            possible.append(check)


def of_comments(node: yaml.Node, lines: Sequence[str]) -> Iterator[Text]:
    """YAML ends an unquoted text at " #". Two spaces before it show that a comment was meant."""
    if isinstance(node, yaml.ScalarNode):
        rest = lines[node.end_mark.line][node.end_mark.column :] if node.style is None else ""
        if re.match(r" #", rest):
            yield _doubt(node, "comment", lost=quoted(rest.strip()))
    else:
        for each in node.value:
            yield from of_comments(each[1] if isinstance(each, tuple) else each, lines)


def _can_hold(checks: Sequence[Check], kind: str) -> bool:
    """Checks of one fact hold together, if anywhere, at or beside one of the values they name."""
    fact, named = checks[0].fact, [each.value for each in checks]
    tried: list[object] = [True, False] if kind == "flag" else [*named, "\0"]
    if kind in RANGES:
        least, most = RANGES.get(fact) or RANGES[kind]
        near = (float(each) + by for each in named for by in (-1e-9, 0, 1e-9))
        tried = [each for each in (least, most, *near) if least <= each <= most]
    return any(all(check.holds({fact: each}) for check in checks) for each in tried)


def _unknown(page: str, node: yaml.Node, name: str) -> Text:
    known = [each for each in SETTINGS[page] if name.startswith("file") or "file_" not in each]
    listed = get_close_matches(name, known, 3) or sorted({re.sub(r"\d", "1", n) for n in known})
    return _doubt(node, "setting", name=quoted(name), page=page, known=", ".join(listed))


def _doubt(node: yaml.Node, kind: str, **values: object) -> Text:
    places, texts = STRINGS["doubt.line"], STRINGS[f"doubt.{kind}"]
    line = node.start_mark.line + 1
    return Text(
        *(
            at.format(line=line) + text.format(**values)
            for at, text in zip(places, texts, strict=True)
        )
    )
