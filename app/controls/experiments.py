"""Three published experiments on GPT-2, each a link to a page that is set up for it."""

from .. import hosting
from ..models import Models
from ..nodes import Node
from ..state.request import Request
from ..strings import t
from . import fields
from .layout import aside, card, columns, heading, notice, stack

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


def links(request: Request) -> Node | None:
    allowed = hosting.allowed_models()
    if not (model := next((name for name in GPT2 if allowed is None or name in allowed), None)):
        return None
    shared = {"lang": request.language} if request.get("lang") else {}
    cards = [
        card(
            name,
            fields.link(
                t(f"experiment.{name}"), page, {"own": model, "experiment": name} | values, shared
            ),
            aside(t(f"experiment.{name}.about")),
        )
        for name, (page, values) in EXPERIMENTS.items()
    ]
    return stack(heading(t("experiments"), t("experiments.about")), columns(cards))


def note(request: Request, models: Models) -> Node | None:
    """What to look for, on the page that a link led to."""
    if (name := request.get("experiment")) not in EXPERIMENTS:
        return None
    needs = t("experiments.needs") * waiting(request, models)
    return notice(t(f"experiment.{name}.about") + f" {needs}")


def waiting(request: Request, models: Models) -> bool:
    """For GPT-2. The bundled models must not stand in for it."""
    return request.get("experiment") in EXPERIMENTS and models.yours is None
