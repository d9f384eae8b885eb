"""Each answer trains up to one more snapshot and asks to be asked again.

So a training ends when its visitor leaves, and others get their turn between its snapshots.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from attn_core.drawings.curves import learning_curves
from attn_core.training.toy.tasks import FRAME, STEPS, TASKS

from ...controls import fields
from ...controls.figures import figure
from ...controls.layout import card, columns, heading, line, progress, row, stack
from ...controls.nodes import Again, Facts, Node, Parts
from ...shared import turns
from ...state import actions
from ...state.models import Models, use_threads
from ...state.request import Request
from ...state.trainings import Choice, Trainings, Watched
from ...strings import t
from . import earlier
from .example import NAMES, example, toy_in_words

if TYPE_CHECKING:
    from attn_core.training.toy.training import Snapshot

MOST_SEED = 9999
REPLAY = 150  # ms between snapshots that another visitor's training has made already


def scene(request: Request, models: Models) -> Parts:
    session = models.session
    task = fields.segments(
        request, "task", t("train.task"), list(TASKS), "reverse", lambda each: t(f"train.{each}")
    )
    seed = fields.whole_number_box(request, "seed", t("seed"), range(MOST_SEED + 1), 0)
    twin = fields.switch(request, "twin", t("train.twin"))
    choice = Choice(task.value, seed.value, twin.value)
    session.trainings = session.trainings or Trainings()
    with turns.released():
        run = session.trainings.open(choice)
    wanted = earlier.steps_of(request, choice) // FRAME + 1
    frames = min(wanted, run.frames + 1)
    leaving = earlier.leaving(request, choice, (frames - 1) * FRAME)
    settings = earlier.left_by(row(task, seed, twin), leaving)
    yield "settings", stack(heading(t("train.title")), line(t("train.about")), settings)

    worked = _reveal(run, frames)
    histories = [each.training.snapshots[:frames] for each in run.shared]
    steps, running = [each.step for each in histories[0]], frames < wanted

    now = request.choice("at", steps, steps[-1])
    replay = fields.slider("at", t("train.replay"), steps, now, actions.into("at"))
    player = (
        _button(steps[-1], running, choice.seed, leaving),
        _progress(steps[-1]),
        len(steps) > 1 and replay,
    )
    yield "player", row(player, key="training")
    snapshots = [history[steps.index(now)] for history in histories]
    toy = toy_in_words(run.shared[0].training)
    curves = [_curves(measure, histories, now, toy) for measure in ("loss", "accuracy")]
    yield "curves", columns(curves, key="curves")
    yield "example", example(request, [each.training for each in run.shared], snapshots)
    yield "facts", Facts(lambda: _facts(histories[0], snapshots))
    if running:
        yield "again", Again(0 if worked else REPLAY)


def _reveal(run: Watched, frames: int) -> bool:
    """Says whether that took any training."""
    use_threads(1)
    behind = [each for each in run.shared if len(each.training.snapshots) < frames]
    for shared in behind:
        with turns.holding(shared.advancing):
            if len(shared.training.snapshots) < frames:
                shared.training.advance()
    run.frames = max(run.frames, frames)
    return bool(behind)


def _button(step: int, running: bool, seed: int, leaving: dict[str, object]) -> Node:
    if running:
        return fields.button(t("stop"), actions.put({"steps": step}), key="go")
    start = {"steps": STEPS, "at": None}
    if step == STEPS:
        anew = actions.put(leaving | start | {"seed": (seed + 1) % (MOST_SEED + 1)})
        return fields.button(t("train.again"), anew, key="go")
    label = t("train.resume" if step else "train.start")
    return fields.button(label, actions.put(start), "primary", key="go")


def _progress(step: int) -> Node:
    return progress(t("train.progress", step=step, steps=STEPS), step / STEPS)


def _curves(measure: str, histories: list[list[Snapshot]], now: int, toy: str) -> Node:
    steps, title = [each.step for each in histories[0]], t(f"train.{measure}")
    curves = {
        t(f"train.{name}"): [getattr(each, measure) for each in history]
        for name, history in zip(NAMES, histories, strict=False)
    }
    drawn = learning_curves(steps, curves, STEPS, now, t("train.step"), share=measure == "accuracy")
    return card(
        measure,
        heading(title),
        line(t(f"train.{measure}.about")),
        figure(measure, drawn, title, of=toy),
    )


def _facts(history: list[Snapshot], snapshots: list[Snapshot]) -> dict[str, Any]:
    now = snapshots[0].step
    facts: dict[str, Any] = {"steps": now, "twin": len(snapshots) > 1}
    facts["best_accuracy"] = 100 * max(each.accuracy for each in history if each.step <= now)
    for prefix, each in zip(("", "twin_"), snapshots, strict=False):
        facts |= {f"{prefix}loss": each.loss, f"{prefix}accuracy": 100 * each.accuracy}
    return facts
