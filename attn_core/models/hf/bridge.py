"""Run a transformers model with its attention going through our `Site.weigh`.

transformers calls a registered function with each layer's Q, K, V and mask, and goes on with
what it returns. No model code is copied, and the caller's model is never changed.
"""

import copy
from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import eager_mask
from transformers.pytorch_utils import Conv1D

from ...attention import Probe, Site
from ...pacing import pause
from ..networks.interfaces import Block, MapSize
from .blocks import LINEAR, Call, block_of, norm_kind

NAME = "attn_lab"
TOLERANCE = 1e-4  # against the stock model, relative to the size of its output

Reals = dict[str, tuple[Tensor, Tensor]]  # for each map, which queries and keys are not padding
# Set for the length of one forward pass. Each thread has its own.
_site_of: ContextVar[Callable[[nn.Module, Tensor, Tensor, Tensor | None], Site]] = ContextVar(
    "site_of"
)


def _attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    scaling: float | None = None,
    softcap: float | None = None,
    position_bias: Tensor | None = None,
    **_: Any,
) -> tuple[Tensor, Tensor]:
    if (group := query.shape[1] // key.shape[1]) > 1:  # several query heads share one K and V
        key, value = key.repeat_interleave(group, dim=1), value.repeat_interleave(group, dim=1)
    own = None if attention_mask is None else attention_mask == 0  # the mask is 0 or very negative
    site = _site_of.get()(module, query, key, own)
    site.note(k=key, v=value)
    scores = (
        site.hook("q", query) @ key.mT * (query.shape[-1] ** -0.5 if scaling is None else scaling)
    )
    if softcap is not None:  # Gemma 2
        scores = torch.tanh(scores / softcap) * softcap
    if position_bias is not None:  # T5
        scores = scores + position_bias
    weights = site.weigh(scores, own)
    mixed = site.hook("mixed", weights @ value)
    return mixed.transpose(1, 2).contiguous(), weights


def _own_rule(*arguments: Any, **options: Any) -> Tensor | None:
    """The model's mask, sliding windows included, but without padding: the Site masks that.

    Without a builder under our name no mask is built at all, and GPT-2 sees the future.
    """
    options["attention_mask"] = None
    return eager_mask(*arguments, **options)


AttentionInterface.register(NAME, _attention)
AttentionMaskInterface.register(NAME, _own_rule)


def twin(model: nn.Module, implementation: str) -> Any:
    """A copy in float32 and evaluation mode. It shares the weights that are float32 already."""
    shared: dict[int, Any] = {}
    for tensor in (*model.parameters(), *model.buffers()):
        data = tensor.detach().float() if tensor.is_floating_point() else tensor.detach()
        shared[id(tensor)] = nn.Parameter(data, False) if isinstance(tensor, nn.Parameter) else data
    copied = copy.deepcopy(model, shared).eval()
    for module in copied.modules():
        if hasattr(config := getattr(module, "config", None), "_attn_implementation"):
            config._attn_implementation = implementation  # type: ignore[union-attr]
            config.use_cache, config.return_dict = False, True  # type: ignore[union-attr]
    return copied


def main_output(output: Any) -> Tensor:
    """The logits, or whatever else the model gives first."""
    return output.logits if "logits" in output else output[0]


class Stock:
    """The unchanged model, reporting its weights. Interventions cannot reach it."""

    def __init__(self, model: nn.Module, sample: dict[str, Tensor]) -> None:
        self.network = twin(model, "eager")
        self.projections: dict[tuple[str, int], Tensor] = {}
        self.blocks: dict[str, Block | None] = {}
        output = self.network(**sample, output_attentions=True)
        self.sample_output = main_output(output)
        if "cross_attentions" in output and "encoder_attentions" in output:
            self.fields = {name: f"{name}_attentions" for name in ("encoder", "decoder", "cross")}
        elif layers := output.get("attentions"):
            self.fields = {"encoder" if layers[0].triu(1).any() else "decoder": "attentions"}
        else:
            self.fields = {}
        self.maps = {name: _size(list(output[field])) for name, field in self.fields.items()}

    def pause_at_layers(self) -> None:
        """It has no sites, which is where other models pause."""
        stacks = (each for each in self.network.modules() if isinstance(each, nn.ModuleList))
        for layer in {layer for stack in stacks for layer in stack}:
            layer.register_forward_pre_hook(lambda _, inputs: pause(*inputs[:1]))

    def __call__(self, probe: Probe, reals: Reals, **inputs: Any) -> Any:
        output = self.network(**inputs, output_attentions=True)
        for name, field in self.fields.items():
            for layer, weights in enumerate(output.get(field) or ()):
                if weights.shape[-2:] != tuple(real.shape[1] for real in reals[name]):
                    raise ValueError(f"its {name} weights are not one row and column a token")
                allowed = torch.ones_like(weights[:, :1], dtype=torch.bool)
                probe.weights[name, layer] = weights
                probe.allowed[name, layer] = allowed.tril() if name == "decoder" else allowed
        return output


class Live:
    """The model with its attention replaced by ours."""

    def __init__(self, stock: Stock, sample: dict[str, Tensor]) -> None:
        """Runs the sample once, to learn which module draws which map. Raises if it disagrees."""
        self.network = twin(stock.network, NAME)
        self.names: dict[nn.Module, str] = {}
        self.projections: dict[tuple[str, int], Tensor] = {}  # W_O, as (in, out)
        probe, output, calls = self._survey(sample, two_parts="cross" in stock.maps)
        self.maps = {
            name: _size([weights for (each, _), weights in probe.weights.items() if each == name])
            for name in ("encoder", "decoder", "cross")
            if (name, 0) in probe.weights
        }
        self.blocks = {name: block_of(calls, name) for name in self.maps}
        if not self.maps or self.maps != stock.maps:
            raise ValueError("it does not use the attention interface")
        error = (main_output(output) - stock.sample_output).abs().max()
        if not error <= TOLERANCE * stock.sample_output.abs().max():
            raise ValueError("its output differs from the stock model's")

    def __call__(self, probe: Probe, reals: Reals, **inputs: Any) -> Any:
        layers = Counter[str]()  # by the order of the calls: ALBERT runs one module many times

        def site_of(module: nn.Module, *_: object) -> Site:
            name = self.names[module]
            layers[name] += 1
            return Site(probe, name, layers[name] - 1, *reals[name])

        return self._run(site_of, inputs)

    def _run(self, site_of: Callable[..., Site], inputs: dict[str, Any]) -> Any:
        token = _site_of.set(site_of)
        try:
            return self.network(**inputs)
        finally:
            _site_of.reset(token)

    def _survey(self, sample: dict[str, Tensor], two_parts: bool) -> tuple[Probe, Any, list[Call]]:
        encoder = set(self.network.get_encoder().modules()) if two_parts else set()
        probe, calls = Probe(), list[Call]()

        def site_of(module: nn.Module, q: Tensor, k: Tensor, own: Tensor | None) -> Site:
            causal = own is not None and not own.triu(1).any()
            name = (
                "decoder"
                if causal
                else "cross"
                if two_parts and module not in encoder
                else "encoder"
            )
            self.names[module] = name
            calls.append(Call(name, q, k))
            layer = sum(each == name for each, _ in probe.weights)
            reals = (q.new_ones(1, each.shape[2], dtype=torch.bool) for each in (q, k))
            return Site(probe, name, layer, *reals)

        def called(module: nn.Module, inputs: tuple[Tensor, ...], result: Tensor) -> None:
            linear = isinstance(module, nn.Linear | Conv1D)
            if len(inputs) == 1 and isinstance(result, Tensor):
                kind = LINEAR if linear else norm_kind(module, inputs[0], result)
                rows = (each.reshape(-1, each.shape[-1]).clone() for each in (inputs[0], result))
                calls.append(Call(kind, *rows))
            # The first linear layer after an attention call is its output projection.
            if linear and probe.weights:
                weight = module.get_parameter("weight")
                matrix = weight if isinstance(module, Conv1D) else weight.T
                self.projections.setdefault(next(reversed(probe.weights)), matrix)

        hooks = [
            module.register_forward_hook(called)
            for module in self.network.modules()
            if isinstance(module, nn.Linear | Conv1D) or type(module).__name__.endswith("Norm")
        ]
        try:
            return probe, self._run(site_of, dict(sample)), calls
        finally:
            for hook in hooks:
                hook.remove()


def _size(layers: list[Tensor]) -> MapSize:
    if len({weights.shape for weights in layers}) != 1 or layers[0].ndim != 4:
        raise ValueError("its layers' attention weights differ in shape")
    return MapSize(len(layers), layers[0].shape[1])
