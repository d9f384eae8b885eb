"""How far the visitor trained the runs that they have left. `runs=sort.0.1:600` is one of them."""

from dataclasses import replace

from attn_core.training.toy.tasks import STEPS

from ...controls.nodes import Node
from ...state import actions
from ...state.actions import Action
from ...state.request import Request
from ...state.trainings import KEPT_RUNS, Choice


def steps_of(request: Request, choice: Choice) -> int:
    """How far this run is to be trained: as asked just now, or else as far as it was left."""
    left_at = _listed(request).get(_name(choice), "0")
    return request.with_defaults({"steps": left_at}).number("steps", 0, STEPS, 0)


def leaving(request: Request, choice: Choice, step: int) -> dict[str, object]:
    """The values that note how far this run got, so that the next one waits to be started."""
    runs = _listed(request)
    runs.pop(_name(choice), None)
    if step:
        runs[_name(choice)] = str(step)
    newest = [f"{name}:{steps}" for name, steps in runs.items()][-KEPT_RUNS:]
    return {"steps": None, "at": None, "runs": ",".join(newest) or None}


def left_by(controls: Node, values: dict[str, object]) -> Node:
    """The same controls, each of which first puts these values."""
    action: Action | None = controls.attributes.get("action")
    also = {"action": action | actions.put(values)} if action else {}
    inner = (
        left_by(each, values) if isinstance(each, Node) else each for each in controls.children
    )
    return replace(controls, attributes={**controls.attributes, **also}, children=tuple(inner))


def _listed(request: Request) -> dict[str, str]:
    return dict(each.partition(":")[::2] for each in request.get("runs").split(",") if ":" in each)


def _name(choice: Choice) -> str:
    return f"{choice.task}.{choice.seed}.{choice.twin:d}"
