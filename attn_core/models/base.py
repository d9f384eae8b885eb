"""What every model offers, whatever its network."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, TypeVar

import torch
from torch import Tensor

from ..attention import Probe
from ..errors import InputError, quoted
from ..intervention import Intervention
from ..masks import Mask
from ..text.tokenizer import PAD_ID, Encoded, Tokenizer
from ..text.tokens import Axis
from ..trace import AttentionMap, Prediction, Trace
from .networks.interfaces import MapSize, Network
from .options import build_intervention, whole_number

N = TypeVar("N", bound=Network)

BATCH_SIZE = 64


@dataclass(eq=False, repr=False, kw_only=True)
class Model(ABC, Generic[N]):
    """Runs keep their state in a Probe of their own, so threads can share one model."""

    task: ClassVar[Literal["classification", "translation"]]

    name: str
    network: N
    tokenizer: Tokenizer
    # For each map, the (layer, head) that shows the most. A head of None is the mean of the heads.
    focus: dict[str, tuple[int, int | None]] = field(default_factory=dict)

    @property
    def maps(self) -> Mapping[str, MapSize]:
        return self.network.maps

    @property
    def modes(self) -> tuple[str, ...]:
        return self.network.modes

    @property
    def max_tokens(self) -> int:
        return int(self.network.sizes.max_tokens)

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
        detail: bool = False,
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
        self._refuse(pair=pair)
        source = self.read(text)
        if pad_to is not None:
            source = source.padded(whole_number("pad_to", pad_to, 0, self.max_tokens))
        probe = Probe(intervention, detail)
        with torch.inference_mode():
            prediction, axes = self._predict(source, probe, target, direction)
        maps = {name: self._recorded(name, probe, *axes[name]) for name in self.maps}
        values = {place: value[0].numpy().copy() for place, value in probe.values.items()}
        return Trace(self.name, source.axis, intervention, maps, prediction, values)

    def intervention(self, **options: Any) -> Intervention:
        """The checked form of `run`'s arguments from `mask` to `mode`."""
        return build_intervention(self.maps, self.modes, **options)

    def read(self, text: str) -> Encoded:
        """The tokens that the model would read. A text without any is refused."""
        encoded = self.encode(as_text("The text", text))
        if not any(token.typed for token in encoded.axis.tokens):
            raise InputError("The text is empty. Type a sentence.", "文本是空的，请输入一句话。")
        return encoded

    @abstractmethod
    def encode(self, text: str) -> Encoded: ...

    @abstractmethod
    def _predict(
        self, source: Encoded, probe: Probe, target: str | None, direction: str | None
    ) -> tuple[Prediction, dict[str, tuple[Axis, Axis]]]:
        """The prediction, and the query and key axes of each map."""

    def _recorded(self, name: str, probe: Probe, queries: Axis, keys: Axis) -> AttentionMap:
        places = [(name, layer) for layer in range(self.maps[name].layers)]
        weights = torch.cat([probe.weights[place] for place in places]).numpy()
        allowed = torch.cat([probe.allowed[place] for place in places]).numpy()
        centres = probe.centres[name][0].numpy() if name in probe.centres else None
        return AttentionMap(name, weights, allowed, queries, keys, centres)

    def _refuse(self, **arguments: object) -> None:
        for name, value in arguments.items():
            if value is not None:
                raise InputError(
                    f"{self.name} takes no {name}. Leave that argument out.",
                    f"{self.name} 不接受 {name} 参数，请去掉它。",
                )

    def __repr__(self) -> str:
        return f"<{self.task} model {self.name}>"


def as_text(what: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(
            f"{what} must be one string, not {quoted(value)}.",
            f"这里需要一个字符串，不能是 {quoted(value)}。",
        )
    return value


def pad_batch(rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
    """Token ids (B, T), and which of them are real."""
    length = max(map(len, rows))
    ids = torch.tensor([[*row, *[PAD_ID] * (length - len(row))] for row in rows])
    return ids, ids != PAD_ID


def by_length(rows: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], Tensor, Tensor]]:
    """Batches of similar length, so that little is padding: (row numbers, ids, real)."""
    order = sorted(range(len(rows)), key=lambda index: len(rows[index]))
    for start in range(0, len(order), BATCH_SIZE):
        chosen = order[start : start + BATCH_SIZE]
        yield chosen, *pad_batch([rows[index] for index in chosen])
