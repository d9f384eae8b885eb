"""Three published experiments on GPT-2, each a link to a page that is set up for it."""

from dataclasses import replace

from ..shared import hosting
from ..state import actions
from ..state.actions import Action
from ..state.models import Models
from ..state.request import SHARED, Request
from ..strings import t
from . import fields
from .layout import caption, card, columns, heading, notice, stack
from .nodes import Node

GPT2 = ("openai-community/gpt2", "gpt2")
PASSAGE = (
    "The village had one bakery, and the bakery had one oven. Every morning the baker got up at "
    "four, lit the oven, and waited for it to get hot. While he waited, he mixed flour, water and "
    "salt in a large bowl. His daughter came down at five to help him shape the bread. She was "
    "faster than he was, but he would never say so. At six they put the first loaves into the "
    "oven, and the smell of bread went out into the street. At seven they opened the door. The "
    "first customer was always the teacher, who bought one loaf and talked about the weather. The "
    "second customer was always the doctor, who bought two loaves and said nothing at all. By "
    "noon the shelves were empty, and the baker went upstairs to sleep. His daughter swept the "
    "floor, counted the money, and wrote the number in a small black book."
)
EXPERIMENTS: dict[str, tuple[str, dict[str, object]]] = {
    "fact": (
        "compare",
        {
            # Without a start token the name comes first, where GPT-2 parks its spare attention.
            "text": "<|endoftext|>Michael Jordan plays the sport of",
            "panels": 2,
            "mask2": "own & ~(queries(-1) & keys(1..2))",
            "sweep": 2,
            "window": 5,
        },
    ),
    "names": (
        "heads",
        {
            "text": "When Mary and John went to the store, John gave a drink to",
            "against": "When Anna and Paul went to the store, Mark gave a drink to",
            "method": "patch",
            "metric": "Mary, John",
            "at": "last",
            "effects": 1,
        },
    ),
    "sinks": (
        "compare",
        {
            "text": PASSAGE,
            "mask2": "own & window(32)",
            "mask3": "own & (window(28) | anchor(0..3))",
        },
    ),
}
# The key of the node that shows each one's result, or else its progress.
_RESULTS = {"fact": "figure-sweep", "names": "figure-effects, effects", "sinks": "panel2"}
# These change no result, so what an experiment says to look for still holds.
_OF_THE_VIEW = (
    *("layer", "head", "click", "summary", "form", "hide_special", "vectors", "average"),
    *("row", "column", "from", "to", "difference", "experiment"),
)


def links(request: Request) -> Node | None:
    allowed = hosting.allowed_models()
    if not (model := next((name for name in GPT2 if allowed is None or name in allowed), None)):
        return None
    shared = {"lang": request.language} if request.get("lang") else {}
    cards = []
    for name, (page, values) in EXPERIMENTS.items():
        values = {"own": model, "experiment": name} | values
        link = fields.link(t(f"experiment.{name}"), page, values, shared)
        action = link.attributes["action"] | showing(name)
        link = replace(link, attributes={**link.attributes, "action": action})
        cards.append(card(name, link, caption(t(f"experiment.{name}.about"))))
    return stack(heading(t("experiments"), t("experiments.about")), columns(cards))


def showing(name: str) -> Action:
    """Scrolls to the experiment's result, and until then to what is said of opening its model."""
    return actions.reveal(f"opening, {_RESULTS[name]}") if name in _RESULTS else {}


def note(request: Request, models: Models) -> Node | None:
    """What to look for, as long as the page still shows that experiment."""
    if (name := request.get("experiment")) not in EXPERIMENTS:
        return None
    if waiting(request, models):
        return notice(t(f"experiment.{name}.about") + " " + t("experiments.needs"))
    given = {each: str(value) for each, value in EXPERIMENTS[name][1].items()}
    settings = {*request.values, *given} - {*SHARED, *_OF_THE_VIEW} | {"text"}
    is_set_up = all(request.get(each) == given.get(each, "") for each in settings)
    return notice(t(f"experiment.{name}.about")) if is_set_up else None


def waiting(request: Request, models: Models) -> bool:
    """For GPT-2. The bundled models must not stand in for it."""
    return request.get("experiment") in EXPERIMENTS and not models.opened
