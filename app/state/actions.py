"""What a control does when it is used. browser/address.js carries it out.

An action says how to change the address, not what the address will be. So it is still right when
the visitor is several actions ahead of the screen.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .request import ABOUT_ONE_TEXT

Action = dict[str, Any]  # actions of different kinds combine with |

START_OVER: Action = {"startOver": True}  # first drops all but the shared values


def put(values: Mapping[str, object]) -> Action:
    """None removes a value."""
    return {"put": {name: None if each is None else str(each) for name, each in values.items()}}


def forget(*names: str) -> Action:
    return put(dict.fromkeys(names))


def new_text(text: str, **values: object) -> Action:
    return put(dict.fromkeys([*ABOUT_ONE_TEXT, "file_sentence"]) | {"text": text} | values)


def into(name: str, template: str = "#") -> Action:
    """Stores what the control holds, in place of the template's #."""
    return {"into": name, "template": template}


def toggle(name: str, items: Iterable[str], shown: str = "", separator: str = " ") -> Action:
    """Takes the items out of a list, or if it has none of them, adds them.

    Here and in `move`, `shown` counts while the address has no such value.
    """
    return {"toggle": {"name": name, "items": list(items), "shown": shown, "separator": separator}}


def move(
    name: str,
    among: Iterable[object],
    shown: object,
    by: int,
    along: Mapping[str, Sequence[str]] | None = None,
) -> Action:
    """To a neighbouring value, but never past the ends. Those in `along` move in step with it."""
    listed = list(map(str, among))
    return {
        "move": {"name": name, "among": listed, "shown": str(shown), "by": by, "along": along or {}}
    }


def reveal(key: str) -> Action:
    """Scrolls to the node with this key, which shows the answer, unless that is in view."""
    return {"reveal": key}


def go(page: str) -> Action:
    return {"page": page}


def command(name: str, *arguments: object) -> Action:
    """Asks the server for something that no address holds. What the control holds is appended."""
    return {"command": [name, *map(str, arguments)]}
