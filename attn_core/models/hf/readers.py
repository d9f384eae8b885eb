"""Hugging Face models that read a text once: encoders and masked language models."""

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from ...attention import RunState
from ...attention.rotary import Rotary
from ...text.tokenizer import Encoded
from ...text.tokens import START, Axis
from ...trace import CANDIDATES, AttentionMap, Candidate, Prediction, Step, Trace, main_map
from ...trace.long_maps import KeptMap
from ...trace.maps import long_map
from ..base import Model, RunInput, axes_of, not_one_token
from ..capabilities import Task
from ..networks.interfaces import Block
from .bridge import Live, short_tokens, tokens_that_fit
from .keeping import kept_layers
from .stock import Stock, main_output
from .tokens import HubTokenizer

CHAT_TOKENS = 4096
_ANY_LENGTH = 2**20


@dataclass(eq=False, repr=False, kw_only=True)
class Published(Model):
    """What all transformers models have in common, whatever they read."""

    runner: Live | Stock

    def __post_init__(self) -> None:
        self.config = self.runner.network.config
        self.config = self.config if "cross" in self.runner.maps else self.config.get_text_config()
        self.maps, self.read_only = self.runner.maps, isinstance(self.runner, Stock)
        self.why_read_only = self.runner.why if isinstance(self.runner, Stock) else None
        layers, main = self.runner.layers, main_map(self.maps)
        self.without_attention = frozenset(range(self.maps[main].layers)) - set(layers[main])
        self.focus = {name: (each[len(each) // 2], None) for name, each in layers.items()}

    def output_projection(self, name: str, layer: int) -> np.ndarray | None:
        matrix = self.runner.projections.get((name, layer))
        return None if matrix is None else matrix.cpu().numpy()

    def block(self, name: str) -> Block | None:
        return self.runner.blocks.get(name)


@dataclass(eq=False, repr=False, kw_only=True)
class Encoder(Published):
    """A text's maps without a prediction. The other kinds build on it."""

    task: ClassVar[Task] = "encoding"
    takes: ClassVar[tuple[str, ...]] = ("pair",)

    tokenizer: HubTokenizer
    limit: int | None = None  # the tokens that the user asked it to read

    def __post_init__(self) -> None:
        super().__post_init__()
        positions = max(0, getattr(self.config, "max_position_embeddings", 0) or 0) or _ANY_LENGTH
        # RoBERTa and its kin count positions from after their padding id.
        embeddings = getattr(self.runner.network.base_model, "embeddings", None)
        table = getattr(embeddings, "position_embeddings", None)
        if getattr(table, "padding_idx", None) is not None:
            positions -= table.padding_idx + 1  # type: ignore[union-attr]
        self.short_tokens = short_tokens(self.maps)
        if self.read_only:  # it hands over all its weights at once
            positions = min(positions, tokens_that_fit(self.maps))
        self.positions = positions
        self.max_tokens = min(positions, self.limit or self.short_tokens)
        self.max_chat_tokens = min(positions, self.limit or CHAT_TOKENS)

    @property
    def can_turn(self) -> bool:
        return isinstance(self.runner, Live) and bool(self.runner.turnings)

    def rotary(self, name: str, layer: int) -> Rotary | None:
        found = self.runner.turnings.get((name, layer)) if isinstance(self.runner, Live) else None
        return found.rotary if found else None

    def encode(self, text: str) -> Encoded:
        return self.tokenizer.encode(text, self.max_tokens)

    def last_logits(self, given: RunInput, state: RunState, rows: int) -> Tensor:
        return self._output(given.source, state)[:, None]

    def rows_at_once(self, given: RunInput, tokens: int) -> int:
        may_be_long = max(self.tokens_read(given), self.max_tokens) > self.short_tokens
        return 1 if may_be_long else super().rows_at_once(given, tokens)

    def choice(self, name: str) -> int:
        ids = self.tokenizer.bare(name, target=self.can_rewrite)
        if len(ids) != 1:
            raise not_one_token(name, list(map(self.tokenizer.candidate, ids)))
        return ids[0]

    def _encode_pair(self, text: str, pair: str) -> Encoded:
        return self.tokenizer.encode(text, self.max_tokens, pair)

    def _padded(self, source: Encoded, length: int) -> Encoded:
        pad_id = getattr(self.config, "pad_token_id", None)
        # A decoder that classifies finds its last token by that id, and would read the padding.
        if self.read_only or (pad_id is None and self.task == "classification"):
            raise self._not_taken("pad_to")
        return source.padded(length, pad_id or 0)

    def _recorded(
        self, name: str, state: RunState, row: int, queries: Axis, keys: Axis
    ) -> AttentionMap:
        if state.scorings is None:
            return super()._recorded(name, state, row, queries, keys)
        layers, change = kept_layers(state, name, self.maps[name].layers), state.interventions[row]
        found = long_map(KeptMap(name, layers, (queries, keys), change, state.prompt_length))
        if len(queries) * len(keys) > self.short_tokens**2:
            return found
        return replace(found, weights=found.weights[:], allowed=found.allowed[:])

    def _run(self, given: RunInput, state: RunState) -> Iterator[Trace]:
        source, written = given.source, self._decoder_axis(given.source.axis)
        logits = self._output(source, state)
        state.note("output", 0, logits=logits)
        for row, each in enumerate(logits):
            prediction = Prediction() if self.untrained_head else self._interpret(each, source)
            yield self._trace(given, state, row, prediction, axes_of(source.axis, written))

    def _output(self, source: Encoded, state: RunState) -> Tensor:
        written, rows = self._real(self._decoder_axis(source.axis)), len(state.interventions)
        extra = {}
        if self.task == "encoding" and needs_decoder_ids(self.runner.network):
            start = getattr(self.config, "decoder_start_token_id", None) or 0
            extra["decoder_input_ids"] = self._batch([start, *source.ids[:-1]]).expand(rows, -1)
        return main_output(self._forward([source] * rows, written, state, **extra))

    def _decoder_axis(self, read: Axis) -> Axis:
        """An encoder-decoder that writes nothing is fed the text itself, shifted by one."""
        return Axis(read.text, (START, *read.tokens[:-1])) if "cross" in self.maps else read

    def _interpret(self, logits: Tensor, source: Encoded) -> Prediction:
        return Prediction()

    def _forward(
        self, sources: Sequence[Encoded], written: Tensor, state: RunState, **extra: Any
    ) -> Any:
        """Sources that are padded alike. `written` says which of a decoder's tokens are real."""
        source, rows = sources[0], len(sources)
        read, written = self._real(source.axis).expand(rows, -1), written.expand(rows, -1)
        # The model itself uses its padding mask only to pool.
        pools_all = self._batch(["pooling" not in each.padding for each in state.interventions]).T
        inputs = self._input(source, self._ids(sources), 0)
        inputs["attention_mask"] = (read | pools_all).long()
        if source.types and getattr(self.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = self._batch(source.types).expand(rows, -1)
        reals = {"encoder": (read, read), "decoder": (written, written), "cross": (written, read)}
        return self.runner(state, reals, **inputs, **extra)

    def _input(self, source: Encoded, ids: Tensor, start: int) -> dict[str, Tensor]:
        """The argument for these tokens, which stand from position `start` on."""
        return {"input_ids": ids}

    def _ids(self, rows: Sequence[Encoded]) -> Tensor:
        return self._batch([row.ids for row in rows])[0]

    def _batch(self, values: Any) -> Tensor:
        return torch.tensor([values], device=self.runner.network.device)

    def _real(self, axis: Axis) -> Tensor:
        return self._batch([token.kind != "padding" for token in axis.tokens])

    def _step(self, logits: Tensor, id_: int | None = None, label: str | None = None) -> Step:
        """One position's choice. Without `id_`, the token is the most probable one."""
        probabilities = logits.softmax(dim=-1)
        best = probabilities.topk(min(CANDIDATES, len(logits)))
        tokens = map(self.tokenizer.candidate, best.indices.tolist())
        candidates = tuple(map(Candidate, tokens, best.values.tolist()))
        if id_ is None:
            return Step(*candidates[0], candidates)
        return Step(label or self.tokenizer.candidate(id_), float(probabilities[id_]), candidates)


def needs_decoder_ids(network: Any) -> bool:
    return "decoder_input_ids" in inspect.signature(network.forward).parameters


def token_prediction(logits: Tensor, step: Step, text: str, steps: tuple[Step, ...]) -> Prediction:
    """The choice at one position. Of tokens that read alike, as `a` and ` a`, the best stays."""
    probabilities: dict[str, float] = {}
    for token, probability in step.candidates:
        probabilities.setdefault(token, probability)
    distribution = logits.softmax(dim=-1).cpu().numpy()
    return Prediction(
        step.candidates[0].token, probabilities, text, distribution=distribution, steps=steps
    )


@dataclass(eq=False, repr=False, kw_only=True)
class MaskFiller(Encoder):
    """`label` and `probabilities` are the first mask's; `steps` has every mask's."""

    task = "fill-mask"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.mask_token = self.tokenizer.stock.mask_token

    def last_logits(self, given: RunInput, state: RunState, rows: int) -> Tensor:
        first = given.source.ids.index(self.tokenizer.stock.mask_token_id)
        return self._output(given.source, state)[:, first, None]

    def _interpret(self, logits: Tensor, source: Encoded) -> Prediction:
        mask_id = self.tokenizer.stock.mask_token_id
        if not (blanks := [row for row, id_ in enumerate(source.ids) if id_ == mask_id]):
            return Prediction()
        steps = tuple(self._step(logits[row]) for row in blanks)
        text = source.axis.text
        for row, step in reversed(list(zip(blanks, steps, strict=True))):
            token = source.axis.tokens[row]
            text = text[: token.start] + step.token + text[token.end :]
        return token_prediction(logits[blanks[0]], steps[0], text, steps)
