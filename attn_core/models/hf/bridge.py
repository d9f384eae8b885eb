"""Run a transformers model with its attention going through our `Site.weigh`.

transformers calls a registered function with each layer's Q, K, V and mask, and goes on with
what it returns. No model code is copied, and the caller's model is never changed.
"""

import inspect
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import eager_mask
from transformers.pytorch_utils import Conv1D

from ...attention import RunState, Site
from ...attention.scoring import Scoring, attend_in_blocks
from ...errors import InputError
from ...trace.long_maps import MAX_MAP_BYTES
from ..networks.interfaces import MapSize
from . import turning
from .blocks import LINEAR, Call, block_of, norm_kind
from .stock import Reals, Stock, main_output, twin

NAME = "attn_lab"
TOLERANCE = 1e-4  # against the stock model, relative to the size of its output
SHORT_TOKENS = 512  # up to here all weights are kept: 151 MB for BERT-base

# Arguments of the attention function that leave the weights alone, or are in the mask already.
_HARMLESS = {"dropout", "is_causal", "sliding_window", "position_ids", "cache_position"}
_HARMLESS |= {"encoder_hidden_states", "encoder_attention_mask", "token_type_ids"}


@dataclass
class _Pass:
    site_of: Callable[[nn.Module, Scoring, dict[str, Any]], Site]
    gated: bool
    turnings: dict[tuple[str, int], turning.Turning]
    rules: dict[int, tuple[Tensor, Tensor]] = field(default_factory=dict)  # layers share masks
    ungated: tuple[Site, Tensor] | None = None  # αV, on its way to the gate

    def own(self, mask: Tensor | None) -> Tensor | None:
        if mask is not None and id(mask) not in self.rules:
            self.rules[id(mask)] = mask, mask == 0  # it is 0 or very negative
        return None if mask is None else self.rules[id(mask)][1]


_pass: ContextVar[_Pass] = ContextVar("pass")  # each thread has its own


def _attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    scaling: float | None = None,
    softcap: float | None = None,
    position_bias: Tensor | None = None,
    s_aux: Tensor | None = None,
    **others: Any,
) -> tuple[Tensor, Tensor | None]:
    now, scaling = _pass.get(), query.shape[-1] ** -0.5 if scaling is None else scaling
    scoring = Scoring(query, key, now.own(attention_mask), scaling, softcap, position_bias, s_aux)
    site, weights = now.site_of(module, scoring, others), None
    site = site._replace(group=query.shape[1] // key.shape[1])
    if found := now.turnings.get((site.name, site.layer)):
        query, key = site.turned(query, key, found.rotary)
        value = value if value.shape[1] == key.shape[1] else scoring.for_each_head(value)
    if site.state.detail:
        site.note(k=scoring.for_each_head(key), v=scoring.for_each_head(value))
    scoring = scoring._replace(q=site.hook("q", query), k=key)
    if site.state.scorings is None:
        weights = scoring.weights(site)
        mixed = weights @ scoring.for_each_head(value)
    else:
        mixed = attend_in_blocks(site, scoring, value)
    if now.gated:  # the model multiplies this by its gate, so ones come out as the gate itself
        now.ungated, mixed = (site, mixed), torch.ones_like(mixed)
    else:
        mixed = site.hook("mixed", mixed)
    return mixed.transpose(1, 2).contiguous(), weights


def _after_the_gate(_: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor | None:
    """Runs before the output projection. A gated head's output is gate · αV, as in Qwen3.5."""
    if not (ungated := _pass.get().ungated):
        return None
    site, mixed = ungated
    gate = inputs[0].unflatten(-1, (mixed.shape[1], -1)).transpose(1, 2)
    if (site.name, site.layer, "v") in site.state.values:  # V says little without it
        site.state.values[site.name, site.layer, "gate"] = gate
    return site.hook("mixed", gate * mixed).transpose(1, 2).flatten(2)


def _own_rule(*arguments: Any, **options: Any) -> Tensor | None:
    """The model's mask, sliding windows included, but without padding: the Site masks that.

    Without a builder under our name no mask is built at all, and GPT-2 sees the future.
    """
    options["attention_mask"] = None
    return eager_mask(*arguments, **options)


AttentionInterface.register(NAME, _attention)
AttentionMaskInterface.register(NAME, _own_rule)


def tokens_that_fit(maps: Mapping[str, MapSize]) -> int:
    """Up to how many tokens all the weights of a run stay within MAX_MAP_BYTES."""
    heads = sum(size.layers * size.heads for size in maps.values())
    return int((MAX_MAP_BYTES / 4 / heads) ** 0.5)


def short_tokens(maps: Mapping[str, MapSize]) -> int:
    """Up to how many tokens a run keeps all its weights."""
    return min(SHORT_TOKENS, tokens_that_fit(maps))


class Live:
    """The model with its attention replaced by ours."""

    def __init__(self, stock: Stock, sample: dict[str, Tensor]) -> None:
        """Runs the sample, to learn which module draws which map. Raises if it disagrees."""
        self.network, self.maps, self.layers = twin(stock.network, NAME), stock.maps, stock.layers
        self.names: dict[nn.Module, str] = {}
        self.projections: dict[tuple[str, int], Tensor] = {}  # W_O, as (in, out)
        self.short_tokens = short_tokens(self.maps)
        self.gated, self.sample_output = False, stock.sample_output
        self.turnings: dict[tuple[str, int], turning.Turning] = {}
        state, output, calls, projected = self._survey(sample)
        self.blocks = {name: block_of(calls, name) for name in self.maps}
        if state.weights.keys() != stock.sample_weights.keys():
            raise InputError(
                "It does not use the attention interface of transformers.",
                "它没有使用 transformers 的注意力接口。",
            )
        pairs = [(state.weights[layer], each) for layer, each in stock.sample_weights.items()]
        if not all(agree(*pair) for pair in [*pairs, (main_output(output), stock.sample_output)]):
            raise InputError(
                "With our attention, its output differs from its own.",
                "换用我们的注意力函数后，它的输出与原来不一致。",
            )
        mixed = (state.values[name, at, "mixed"].transpose(1, 2) for name, at in projected)
        taken = (given for _, given in projected.values())
        if not all(agree(a.flatten(), b.flatten()) for a, b in zip(mixed, taken, strict=True)):
            self._follow_gates({module for module, _ in projected.values()}, stock, sample)
        attended = [call for call in calls if call.kind in self.maps]
        self.shapes = {(q.shape[1], *k.shape[1::2]) for _, q, k in attended}  # H, key heads, D
        reads_one_text = len(self.maps) == 1 and "input_ids" in sample
        if reads_one_text and (among := turning.candidates(self.network)):
            self._find_turnings(among, dict(zip(state.weights, attended, strict=True)), sample)

    def _find_turnings(
        self, among: list[turning.Turning], plain: dict[Any, Call], sample: dict[str, Tensor]
    ) -> None:
        ids = sample["input_ids"]
        places = torch.arange(ids.shape[1], device=ids.device)[None] + turning.SHIFT
        with suppress(TypeError, ValueError, RuntimeError):  # it takes its positions otherwise
            calls = self._survey(sample | {"position_ids": places})[2]
            moved = (call.given for call in calls if call.kind in self.maps)
            before = {layer: call.given for layer, call in plain.items()}
            after = dict(zip(plain, moved, strict=True))
            self.turnings = turning.turnings(among, before, after, agree)

    def __call__(self, state: RunState, reals: Reals, **inputs: Any) -> Any:
        calls = Counter[str]()  # ALBERT runs one module many times, so layers go by their order
        tokens = max(real.shape[1] for name in self.maps for real in reals[name])
        if state.scorings is None and tokens > self.short_tokens:
            state.scorings = {}

        def site_of(module: nn.Module, *_: object) -> Site:
            name = self.names[module]
            calls[name] += 1
            return Site(state, name, self.layers[name][calls[name] - 1], *reals[name])

        return self._run(site_of, inputs)

    def _run(self, site_of: Callable[..., Site], inputs: dict[str, Any]) -> Any:
        token = _pass.set(_Pass(site_of, self.gated, self.turnings))
        try:
            return self.network(**inputs)
        finally:
            _pass.reset(token)

    def _follow_gates(
        self, projections: set[nn.Module], stock: Stock, sample: dict[str, Tensor]
    ) -> None:
        """Something acts between αV and W_O. Unless it is a gate, W_O tells nothing of a head."""
        for module in projections:
            module.register_forward_pre_hook(_after_the_gate)
        self.gated = True
        try:
            self.gated = agree(main_output(self._survey(sample)[1]), stock.sample_output)
        except RuntimeError:  # the shapes do not fit
            self.gated = False
        if not self.gated:
            self.projections.clear()

    def _survey(
        self, sample: dict[str, Tensor]
    ) -> tuple[RunState, Any, list[Call], dict[Any, Any]]:
        """Also gives each attention's output projection, with what that was given."""
        two_parts = "cross" in self.maps
        encoder = set(self.network.get_encoder().modules()) if two_parts else set()
        state, calls = RunState(detail=frozenset(["mixed"])), list[Call]()
        projected: dict[tuple[str, int], tuple[nn.Module, Tensor]] = {}

        def site_of(module: nn.Module, scoring: Scoring, others: dict[str, Any]) -> Site:
            _refuse_unknown(module, others)
            q, k, own = scoring[:3]
            name = "cross" if two_parts and module not in encoder else "encoder"
            name = self.names[module] = name if own is None or own.triu(1).any() else "decoder"
            calls.append(Call(name, q, k))
            layer = self.layers[name][sum(each == name for each, _ in state.weights)]
            queries, keys = (q.new_ones(1, each.shape[2], dtype=torch.bool) for each in (q, k))
            return Site(state, name, layer, queries, keys)

        def called(module: nn.Module, inputs: tuple[Tensor, ...], result: Tensor) -> None:
            linear = isinstance(module, nn.Linear | Conv1D)
            if len(inputs) == 1 and isinstance(result, Tensor):
                kind = LINEAR if linear else norm_kind(module, inputs[0], result)
                rows = (each.reshape(-1, each.shape[-1]).clone() for each in (inputs[0], result))
                calls.append(Call(kind, *rows))
            # The first linear layer after an attention call is its output projection.
            if linear and state.weights and (last := [*state.weights][-1]) not in projected:
                projected[last], weight = (module, inputs[0]), module.get_parameter("weight")
                self.projections[last] = weight if isinstance(module, Conv1D) else weight.T

        hooks = [
            module.register_forward_hook(called)
            for module in self.network.modules()
            if isinstance(module, nn.Linear | Conv1D) or type(module).__name__.endswith("Norm")
        ]
        try:
            return state, self._run(site_of, dict(sample)), calls, projected
        finally:
            for hook in hooks:
                hook.remove()


def agree(ours: Tensor, stock: Tensor) -> bool:
    same_shape = ours.shape == stock.shape
    return same_shape and bool((ours - stock).abs().max() <= TOLERANCE * stock.abs().max())


def _refuse_unknown(module: nn.Module, arguments: dict[str, Any]) -> None:
    """One that we would drop may matter only on other texts than the sample.

    It counts if it is a tensor, or if the model's own attention function names it.
    """
    eager = getattr(sys.modules[type(module).__module__], "eager_attention_forward", None)
    named = inspect.signature(eager).parameters if eager else ()
    for name, value in arguments.items():
        counts = isinstance(value, Tensor) or (name in named and value is not None)
        if counts and name not in _HARMLESS:
            raise InputError(
                f"Its attention takes {name}, which ours would ignore.",
                f"它的注意力要用到 {name}，而我们的函数会忽略它。",
            )
