"""What every model offers, whatever its network."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..attention import Probe
from ..errors import InputError, quoted, whole_number
from ..intervention import Intervention
from ..masks import Mask
from ..text.tokenizer import Encoded
from ..text.tokens import Axis
from ..trace import AttentionMap, Prediction, Trace
from .capabilities import Capabilities
from .networks.interfaces import MapSize
from .options import build_intervention, several

Axes = dict[str, tuple[Axis, Axis]]  # for each map, its queries and its keys
Batch = tuple[list[int], Tensor, Probe]  # which sources ran, their outputs, and their maps


@dataclass(frozen=True)
class RunInput:
    """What a run asks for, beyond its intervention."""

    source: Encoded
    target: str | None = None
    direction: str | None = None
    max_new_tokens: int | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class Model(Capabilities, ABC):
    """Runs keep their state in a Probe of their own, so threads can share one model."""

    name: str
    maps: Mapping[str, MapSize] = field(init=False)
    max_tokens: int = field(init=False)
    modes: tuple[str, ...] = ("global",)
    # For each map, the (layer, head) that shows the most. A head of None is the mean of the heads.
    focus: dict[str, tuple[int, int | None]] = field(default_factory=dict)
    radius: int | None = None  # of the window in local attention
    mask_token: str | None = None  # what a masked language model fills in
    read_only: bool = False  # its maps can be seen, but not changed
    untrained_head: bool = False  # so it gives no prediction
    reads_first_token: bool = False  # a classifier that looks at nothing else

    def run(
        self,
        text: str,
        *,
        mask: str | Mask | Mapping[str, str | Mask] | None = None,
        hard: bool | Iterable[str] = False,
        seed: int | None = None,
        temperature: float | Mapping[str, float] | None = None,
        layers: Iterable[int] | None = None,
        mute: Iterable[tuple[str, int, int]] | None = None,
        pad_to: int | None = None,
        padding: Iterable[str] | None = None,
        target: str | None = None,
        pair: str | None = None,
        direction: str | None = None,
        mode: str | None = None,
        max_new_tokens: int | None = None,
        detail: bool | Iterable[str] = False,
    ) -> Trace:
        """Run the model on one text, changed as asked. docs/python.md explains each argument."""
        intervention = self.intervention(
            mask=mask,
            hard=hard,
            seed=seed,
            temperature=temperature,
            layers=layers,
            mute=mute,
            padding=padding,
            mode=mode,
        )
        self.check(target=target, pair=pair, direction=direction, max_new_tokens=max_new_tokens)
        source = self.read(text, pair)
        if pad_to is not None:
            source = self._padded(source, whole_number("pad_to", pad_to, 0, self.max_tokens))
        if target is not None:
            as_text("target", target)
        probe = Probe(
            intervention, detail if isinstance(detail, bool) else frozenset(several(detail))
        )
        with torch.inference_mode():
            prediction, axes = self._predict(
                RunInput(source, target, direction, max_new_tokens), probe
            )
        maps = {name: self._recorded(name, probe, *axes[name]) for name in self.maps}
        values = {place: value[0].cpu().numpy().copy() for place, value in probe.values.items()}
        return Trace(self.name, source.axis, intervention, maps, prediction, values)

    def intervention(self, **options: Any) -> Intervention:
        """The checked form of `run`'s arguments from `mask` to `mode`."""
        intervention = build_intervention(self.maps, self.modes, **options)
        if self.read_only and intervention != Intervention():
            raise InputError(
                f"{self.name} is read-only: its attention can be seen, but not changed. "
                "Use a model that goes through transformers' attention interface, such as BERT.",
                f"{self.name} 是只读的：它的注意力可以查看，但不能修改。"
                "请换一个使用 transformers 注意力接口的模型，例如 BERT。",
            )
        return intervention

    def check(self, **arguments: object) -> None:
        """Refuse those of `run`'s arguments that this model does not take."""
        for name, value in arguments.items():
            if value is not None and name not in self.takes:
                raise self._not_taken(name)

    def read(self, text: str, pair: str | None = None) -> Encoded:
        """The tokens that the model would read. A text without any is refused."""
        as_text("The text", text)
        encoded = (
            self.encode(text) if pair is None else self._encode_pair(text, as_text("pair", pair))
        )
        if not any(token.typed and token.label.strip() for token in encoded.axis.tokens):
            raise InputError("The text is empty. Type a sentence.", "文本是空的，请输入一句话。")
        return encoded

    @abstractmethod
    def encode(self, text: str) -> Encoded: ...

    @abstractmethod
    def output_projection(self, name: str, layer: int) -> np.ndarray | None:
        """W_O as (heads · head width, model width), if that attention layer has one."""

    @abstractmethod
    def _predict(self, given: RunInput, probe: Probe) -> tuple[Prediction, Axes]: ...

    def _encode_pair(self, text: str, pair: str) -> Encoded:
        raise self._not_taken("pair")

    def _padded(self, source: Encoded, length: int) -> Encoded:
        return source.padded(length)

    def _not_taken(self, argument: str) -> InputError:
        return InputError(
            f"{self.name} takes no {argument}. Leave that argument out.",
            f"{self.name} 不接受 {argument} 参数，请去掉它。",
        )

    def _recorded(self, name: str, probe: Probe, queries: Axis, keys: Axis) -> AttentionMap:
        places = [(name, layer) for layer in range(self.maps[name].layers)]
        weights = torch.cat([probe.weights[place] for place in places]).cpu().numpy()
        allowed = torch.cat([probe.allowed[place] for place in places]).cpu().numpy()
        centres = probe.centres[name][0].numpy() if name in probe.centres else None
        return AttentionMap(name, weights, allowed, queries, keys, centres)

    def __repr__(self) -> str:
        return f"<{self.task} model {self.name}>"


def as_text(what: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(
            f"{what} must be one string, not {quoted(value)}.",
            f"这里需要一个字符串，不能是 {quoted(value)}。",
        )
    return value


class Explainable(ABC):
    """What a classifier offers so that its decision can be traced to words.

    The outputs are a probability for each label, or else a single score.
    """

    labels: tuple[str, ...]

    @abstractmethod
    def batches(self, sources: Sequence[Encoded], intervention: Intervention) -> Iterator[Batch]:
        """Sources of like length at a time. A source may have lost all of its words."""

    def outputs(self, sources: Sequence[Encoded]) -> Tensor:
        """(sources, outputs)"""
        results = torch.empty(len(sources), len(self.labels))
        for chosen, outputs, _ in self.batches(sources, Intervention()):
            results[chosen] = outputs
        return results

    @abstractmethod
    def embed(self, source: Encoded) -> Tensor:
        """The tokens' embeddings, (T, E)."""

    @abstractmethod
    def outputs_from(self, embedded: Tensor, source: Encoded) -> Tensor:
        """(B, T, E) in place of the source's embeddings to (B, outputs), with gradients."""
