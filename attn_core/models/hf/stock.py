"""A transformers model as it is. Every other way to run it is checked against this one."""

import copy
from typing import Any

import torch
from torch import Tensor, nn

from ...attention import RunState
from ...errors import InputError, RunWarning
from ...pacing import pause
from ..networks.interfaces import Block, MapSize

Reals = dict[str, tuple[Tensor, Tensor]]  # for each map, which queries and keys are not padding

_NOT_ATTENTION = ("linear_attention", "conv", "mamba", "recurrent", "mlp", "moe")


class Unfit(InputError):
    """A clause, to which the loader adds the model's name and the cure."""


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
    if "end_logits" in output:
        return torch.stack([output.start_logits, output.end_logits], dim=-1)
    return output.logits if "logits" in output else output[0]


class Stock:
    """The unchanged model, reporting its weights. Interventions cannot reach it."""

    # The reason for which it runs in place of the bridge.
    why = RunWarning("It runs with its own attention.", "它使用自己的注意力函数。")

    def __init__(self, model: nn.Module, sample: dict[str, Tensor]) -> None:
        self.network = twin(model, "eager")
        self.projections: dict[tuple[str, int], Tensor] = {}
        self.blocks: dict[str, Block | None] = {}
        output = self.network(**sample, output_attentions=True)
        self.sample_output = main_output(output)
        if "cross_attentions" in output and "encoder_attentions" in output:
            self.fields = {name: f"{name}_attentions" for name in ("encoder", "decoder", "cross")}
        elif layers := _reported(output, "attentions"):
            self.fields = {"encoder" if layers[0].triu(1).any() else "decoder": "attentions"}
        else:
            raise Unfit("it reports no attention weights", "它不给出注意力权重")
        self.maps: dict[str, MapSize] = {}
        self.layers: dict[str, list[int]] = {}  # of each map, the numbers of those that attend
        self.sample_weights: dict[tuple[str, int], Tensor] = {}
        for name, field in self.fields.items():
            layers = _reported(output, field)
            if len({weights.shape for weights in layers}) != 1 or layers[0].ndim != 4:
                raise Unfit(
                    "its layers' attention weights differ in shape", "各层注意力权重的形状不同"
                )
            attends = self._attending(len(layers))
            self.layers[name] = [at for at, each in enumerate(attends) if each]
            self.maps[name] = MapSize(len(attends), layers[0].shape[1])
            for at, weights in zip(self.layers[name], layers, strict=True):
                self.sample_weights[name, at] = weights

    def pause_at_layers(self) -> None:
        """It has no sites, which is where other models pause."""
        stacks = (each for each in self.network.modules() if isinstance(each, nn.ModuleList))
        for layer in {layer for stack in stacks for layer in stack}:
            layer.register_forward_pre_hook(lambda _, inputs: pause(*inputs[:1]))

    def __call__(self, state: RunState, reals: Reals, **inputs: Any) -> Any:
        output = self.network(**inputs, output_attentions=True)
        for name, field in self.fields.items():
            for layer, weights in zip(self.layers[name], _reported(output, field), strict=False):
                if weights.shape[-2:] != tuple(real.shape[1] for real in reals[name]):
                    raise Unfit(
                        f"its {name} weights are not one row and column a token",
                        f"它的 {name} 权重不是每个词元一行、一列",
                    )
                state.weights[name, layer] = weights
                # Its mask is not reported, but shows as the cells that are 0 in every head.
                state.allowed[name, layer] = weights.any(dim=1, keepdim=True)
        return output

    def _attending(self, count: int) -> list[bool]:
        """For each layer. A hybrid model mixes tokens in some by convolution or recurrence."""
        config = self.network.config.get_text_config()
        for setting in ("layer_types", "layers_block_type"):
            attends = [kind not in _NOT_ATTENTION for kind in getattr(config, setting, None) or ()]
            if sum(attends) == count:
                return attends
        return [True] * count


def _reported(output: Any, field: str) -> list[Tensor]:
    return [weights for weights in output.get(field) or () if weights is not None]
