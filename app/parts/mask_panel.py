"""The controls of one panel of Compare masks. Its settings end in its number: mask1, hard2."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from attn_core import InputError, masks
from attn_core.intervention import PADDING_MASKS

from .. import runs, settings
from ..mask_presets import OFFERED, PRESETS, recognise, split_hidden, toggled, with_hidden
from ..strings import STRINGS, t
from . import softness

_FIRST_MASKS = {
    "encoder": ("full", "own & causal", "own & window(2)", "own & block(4)"),
    "own encoder": ("own", "own & causal", "own & window(2)", "own & block(4)"),
    "decoder": ("own", "own & window(1)", "full", "own & dilated(2)"),
    "cross": ("own", "own & causal", "own & window(1)", "own & block(4)"),
    "pooling": ("own", "own & hide(1)", "own & hide(1, 2)", "own & hide(1, 2, 3)"),
}


@dataclass
class Panel:
    number: int
    model: str
    map_name: str
    base: masks.Mask = masks.own  # the mask without the words that it hides
    hidden: frozenset[int] = frozenset()
    problem: InputError | None = None
    options: dict[str, Any] = field(default_factory=dict)  # for `run`

    @property
    def menu(self) -> str:
        """A visitor's encoder may have a rule of its own, such as a sliding window."""
        return (
            "own encoder" if (self.model, self.map_name) == (runs.OWN, "encoder") else self.map_name
        )

    def store(self, base: masks.Mask, hidden: frozenset[int]) -> None:
        settings.put(**{f"mask{self.number}": with_hidden(base, hidden)})

    def toggle(self, word: range) -> None:
        self.store(self.base, toggled(self.hidden, word))


def panel_controls(number: int, model: str, map_name: str, padded: bool) -> Panel:
    panel, name = Panel(number, model, map_name), f"mask{number}"
    if (expression := settings.get(name)) is None:
        expression = _FIRST_MASKS[panel.menu][number - 1]
    try:
        mask = masks.parse(expression)
    except InputError as error:
        panel.problem = error
    else:
        panel.base, panel.hidden = split_hidden(mask)
        if mask != masks.own and (mask, panel.menu) != (masks.full, "encoder"):
            panel.options["mask"] = {map_name: str(mask)}

    _preset_menu(panel)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        settings.widget(
            st.text_input,
            f"expression{number}",
            expression,
            lambda value: settings.put(**{name: value}),
            t("expression"),
            label_visibility="collapsed",
            live="500ms",
            autocomplete="off",
        )
        with settings.popover(t("more"), f"more{number}"):
            _more(panel)
    with st.empty():
        if padded:
            _padding_masks(panel)
    return panel


def pooling_switch(panel: Panel) -> None:
    """Offers to take the hidden words out of the pooling too."""
    if panel.map_name != "encoder" or "pooling" not in runs.model(panel.model).maps:
        return
    chosen = settings.switch(
        f"unpool{panel.number}",
        t("unpool"),
        draw=st.checkbox,
        help=t("unpool.help"),
        disabled=not panel.hidden,
    )
    if chosen and panel.hidden:
        panel.options["mask"]["pooling"] = str(with_hidden(masks.own, panel.hidden))


def changes_besides_the_mask(panel: Panel) -> str:
    """In a few words, since their controls are folded away."""
    options, words = panel.options, []
    if "mode" in options:
        words.append(options["mode"])
    if "hard" in options:
        words.append(
            t("hard.draw.seed", seed=options["seed"]) if "seed" in options else t("hard.argmax")
        )
    if "temperature" in options:
        words.append(t("temperature.value", value=options["temperature"][panel.map_name]))
    return " · ".join(words)


def _preset_menu(panel: Panel) -> None:
    found = None if panel.problem else recognise(panel.base, panel.menu)
    preset, number = found or ("custom", None)

    def title(name: str) -> str:
        special = f"preset.{name}.{panel.map_name}"
        return t(special if special in STRINGS else f"preset.{name}")

    def choose(name: str, number: int | None = None) -> None:
        if name in PRESETS:
            panel.store(PRESETS[name].mask(number), panel.hidden)

    with st.container(
        horizontal=True,
        vertical_alignment="center",
        wrap=False,
        height=46,
        border=False,
        key=f"preset-row{panel.number}",
    ):
        offered = [*OFFERED[panel.menu], *([] if found else ["custom"])]
        settings.pick(
            f"preset{panel.number}",
            t("preset"),
            offered,
            preset,
            choose,
            title,
            label_visibility="collapsed",
        )
        if number is not None:
            settings.widget(
                st.slider,
                f"size{panel.number}-{preset}",
                number,
                lambda value: choose(preset, value),
                t(f"preset.{preset}.number"),
                PRESETS[preset].least,
                PRESETS[preset].most,
                label_visibility="collapsed",
            )


def _more(panel: Panel) -> None:
    suffix, modes = str(panel.number), runs.model(panel.model).modes
    if len(modes) > 1:
        mode = settings.segments(f"mode{suffix}", t("mode"), modes, modes[0])
        panel.options |= {} if mode == modes[0] else {"mode": mode}
    kind, seed = softness.choose_hardness(suffix)
    panel.options |= softness.options(
        panel.map_name, kind, seed, softness.choose_temperature(suffix)
    )


def _padding_masks(panel: Panel) -> None:
    maps = runs.model(panel.model).maps
    needs = {
        "keys": {"encoder", "decoder", "cross"},
        "queries": {"encoder", "decoder"},
        "pooling": {"pooling"},
    }
    with st.container(horizontal=True):
        off = [
            name
            for name in PADDING_MASKS
            if not needs[name].isdisjoint(maps)
            and not settings.switch(
                f"{name}{panel.number}", t(f"padding.{name}"), True, draw=st.checkbox
            )
        ]
    if off:
        panel.options["padding"] = [name for name in PADDING_MASKS if name not in off]
