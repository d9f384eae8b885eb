"""The choice of block and stage, and what the stage shows."""

from ...controls import fields, maps, results, writing
from ...controls.layout import heading, row, stack
from ...controls.sentence import text_of
from ...models import YOURS, Models
from ...nodes import Node, Parts, el
from ...state import actions
from ...state.request import Request
from ...strings import STRINGS, t
from .arithmetic import arithmetic
from .inspection import GRIDS, Inspection, picture
from .stages import PATHS, YOUR_STAGES, Path

PADDING = 2  # tokens added, so that the padding masks have something to do
_YOUR_DETAIL = sorted({value.recorded_as for stage in YOUR_STAGES for value in stage.values})


def scene(request: Request, models: Models) -> Parts:
    text, paths = text_of(request), _your_paths(models) | PATHS
    resets = actions.forget("stage", "layer", "head", "row", "column")
    chosen = fields.segments(
        request, "path", t("path"), list(paths), next(iter(paths)), _path_title, resets
    )
    model, map_name, stages = paths[chosen.value]
    place = maps.layer_and_head(request, models, model, map_name, mean=False)
    target = writing.target(request, models, model)
    names = [stage.name for stage in stages]

    def title(name: str) -> str:
        return f"{names.index(name) + 1} · {t(f'stage.{name}')}"

    pills = fields.segments(request, "stage", t("stage"), names, names[0], title, style="pills")
    options = target.value | {"detail": _YOUR_DETAIL if model == YOURS else True}
    if model != YOURS:
        length = len(models[model].read(text).ids)
        options["pad_to"] = min(models[model].max_tokens, length + PADDING)
    trace = models.run(model, text, **options)
    neutral = maps.neutral_switch(models, model)
    settings = row(chosen, place, neutral, writing.direction(request, models, model), target)
    yield "settings", stack(settings, results.cuts(models, trace), pills)

    stage = stages[names.index(pills.value)]
    layer, head = place.value
    inspection = Inspection(request, trace, map_name, layer, head or 0)
    yield "stage", row(heading(title(stage.name), models.title(model)), _arrows(names, stage.name))
    yield "formula", stage.formula
    about = f"stage.{stage.name}.about"
    about += f".{chosen.value}" * (f"{about}.{chosen.value}" in STRINGS)
    grid = any(value.form in GRIDS for value in stage.values)
    cell = grid and arithmetic(inspection, yours=model == YOURS)
    yield "explanation", stack(el("div.prose.large", t(about)), cell)
    pictures = [
        picture(inspection, value, f"value{number}", crowded=len(stage.values) > 2)
        for number, value in enumerate(stage.values)
    ]
    yield "values", stack(pictures)


def _your_paths(models: Models) -> dict[str, Path]:
    if (yours := models.yours) is None or not yours.can_intervene:
        return {}
    names = [name for name in yours.maps if yours.output_projection(name, 0) is not None]
    return {f"{YOURS}-{name}": Path(YOURS, name, YOUR_STAGES) for name in names}


def _path_title(name: str) -> str:
    if name in PATHS:
        return t(f"path.{name}")
    return t("path.yours", map=t(f"path.{name.removeprefix(f'{YOURS}-')}"))


def _arrows(names: list[str], now: str) -> Node:
    back, on = (actions.move("stage", names, now, by) for by in (-1, 1))
    return el(
        "div.row.end",
        fields.button(t("previous"), back, disabled=now == names[0]),
        fields.button(t("next"), on, "primary", disabled=now == names[-1]),
    )
