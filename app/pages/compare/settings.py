"""What all panels share. The controls are folded away, and the fold names what they hold."""

from attn_core.assets import BUNDLED

from ...controls import fields, maps, writing
from ...controls.layout import fold, row
from ...controls.nodes import Field, Node, el
from ...controls.sentence import text_of
from ...state.models import Models
from ...state.request import Request
from ...state.run import Run
from ...strings import t

MAX_PADDING = 24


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
        self._controls = row(
            chosen, layer_head, words, count, difference, neutral, padding, written
        )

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
