"""What all panels share. The controls are folded away, and the fold names what they hold."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from attn_core.assets import BUNDLED
from attn_core.trace import LayerHead, main_map

from ...controls import fields, maps, writing
from ...controls.layout import fold, notice, row
from ...controls.nodes import Field, Node, el
from ...controls.sentence import text_of
from ...state import actions
from ...state.models import Models, is_yours
from ...state.request import Request
from ...state.run import Run
from ...strings import t

if TYPE_CHECKING:
    from attn_core.models.base import Model

MAX_PADDING = 24


def write_alike(one: Model, other: Model) -> bool:
    """Only such models can stand side by side, since the panels share one run's settings."""
    return (one.can_rewrite, one.can_continue) == (other.can_rewrite, other.can_continue)


class Settings:
    def __init__(self, request: Request, models: Models) -> None:
        self._request, self._models = request, models
        chosen = maps.model_and_map(request, models, list(BUNDLED))
        self.model, self.map_name = model, name = chosen[0].value, chosen[1].value
        layer_head, words = maps.layer_head_of(request, models, model, name), maps.by_words(request)
        count = fields.choice(
            request, "panels", t("panels"), (2, 3, 4), 3, lambda n: t("panels.count", count=n)
        )
        difference = fields.switch(
            request, "difference", t("difference"), about=t("difference.help")
        )
        self.layer_head, self.words = layer_head.value, words.value
        self.count, self.difference = count.value, difference.value
        self._pad = fields.number(request, "pad", t("padding"), range(MAX_PADDING + 1), 0)
        written, self._target = writing.continuation(request, models, model), self._targets()
        options = self._padding() | written.value | self._target.value
        self.run = Run(models, model, text_of(request), options)
        padding = el("div.labelled", self._pad, fields.hint(t("padding.help")))
        neutral = maps.neutral_switch(models, model)
        self.choosers = [self._chooser(number) for number in range(1, self.count + 1)]
        self.several_models = len({each.value for each in self.choosers}) > 1
        others = ("learn" not in request.values or self.several_models) and self.choosers
        self._controls = row(
            chosen, layer_head, words, count, difference, neutral, padding, written, others
        )

    def run_of(self, model: str) -> Run:
        options = dict(self.run.options)
        if "pad_to" in options:
            options["pad_to"] = min(options["pad_to"], self._models[model].max_tokens)
        return replace(self.run, model=model, options=options)

    def map_in(self, model: str) -> str:
        maps = self._models[model].maps
        return self.map_name if self.map_name in maps else main_map(maps)

    def layer_head_in(self, name: str, map_name: str) -> LayerHead:
        """The page's choice, or in a model that has no such head, the one that it opens on."""
        model, (layer, head) = self._models[name], self.layer_head
        fits = layer in model.layers_of(map_name) and (head or 0) < model.maps[map_name].heads
        return self.layer_head if fits else model.focus.get(map_name, (0, 0))

    def left_out(self) -> Node | None:
        """Says so if no panel can have the visitor's other model."""
        models = self._models
        unfit = [name for name in models.yours() if name not in (self.model, *self._offered())]
        if not unfit or not is_yours(self.model):
            return None
        return notice(
            t("panel.unfit", other=models.title(unfit[0]), model=models.title(self.model))
        )

    def _offered(self) -> list[str]:
        """The models that can make the page's run."""
        models, first = self._models, self._models[self.model]
        needed = self.run.options.keys() - {"pad_to"}

        def fits(model: Model) -> bool:
            return write_alike(model, first) and needed <= {*model.takes}

        task = "translation" if first.can_rewrite else "classification"
        takes = needed <= {"target", "direction"}
        if first.can_continue:
            task, takes = first.task, True
        return [*models.yours(fits), *(n for n in BUNDLED if takes and BUNDLED[n] == task)]

    def _chooser(self, number: int) -> Field[str]:
        """The first panel has the page's own model."""
        models, offered = self._models, self._offered()
        if number == 1 or len(offered) < 2:
            return Field(self.model, None)
        name, label = f"model{number}", t("panel.model", number=number)
        outdated = actions.forget(*(f"{each}{number}" for each in ("layers", "heads", "single")))
        chosen = fields.choice(
            self._request, name, label, offered, self.model, models.title, outdated
        )
        return Field(chosen.value, fields.labelled(label, chosen))

    def controls(self) -> Node:
        summary = [el("small", " · ".join(self._in_words())), t("settings")]
        learning = "learn" in self._request.values  # a lesson may name any control
        return el("div", fold("settings", summary, self._controls, opened=learning), self._target)

    def _in_words(self) -> list[str]:
        """Which map is shown, and all that is not as usual."""
        models, (layer, head) = self._models, self.layer_head
        layers, heads = models[self.model].maps[self.map_name]
        new = self.run.options.get("max_new_tokens")
        said = {
            models.title(self.model): True,
            maps.map_title(self.map_name): True,
            t("layer.number", number=layer): layers > 1,
            t("head.mean") if head is None else t("head.number", number=head): heads > 1,
            t("settings.words"): self.words,
            t("difference"): self.difference,
            t("settings.no_neutral"): models.has_two_forms(self.model) and not models.neutral,
            t("settings.padding", count=self._pad.value): self._pad.value,
            t("settings.new", count=new): new,
        }
        return [words for words, holds in said.items() if holds]

    def _padding(self) -> dict[str, int]:
        if not self._pad.value:
            return {}
        model = self._models[self.model]
        read = model.read(text_of(self._request), **self._models.inputs(self.model))
        return {"pad_to": min(model.max_tokens, len(read.ids) + self._pad.value)}

    def _targets(self) -> writing.Options:
        request, models, model, name = self._request, self._models, self.model, self.map_name
        if not models[model].can_rewrite:
            return Field({}, None)
        # Maps can be subtracted, and a translation's word hidden, only if all read the same one.
        hides = name == "decoder" and any(request.get(f"hide{number}") for number in range(1, 5))
        forced = hides or (self.difference and name != "encoder") or None
        fixed = fields.switch(
            request, "fixed", t("fixed"), name == "decoder", t("fixed.help"), forced=forced
        )
        direction = writing.direction(request, models, model)
        target = writing.target(request, models, model, fixed=True) if fixed.value else None
        return Field((target or direction).value, row(direction, fixed, target, key="target"))
