"""What Hugging Face models that write have in common."""

import inspect
import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import DynamicCache, DynamicLayer, EncoderDecoderCache

from ...attention import RunState
from ...errors import RunWarning
from ...intervention import Intervention
from ...pacing import reader
from ...text.tokenizer import Encoded
from ...trace import Step
from ..explainable import Answering
from ..generate import Read, Written, generate
from .bridge import agree
from .readers import Encoder
from .usual import RULES, Usual


@dataclass(eq=False, repr=False, kw_only=True)
class Writer(Encoder, Answering):
    def __post_init__(self) -> None:
        super().__post_init__()
        self._arguments = set(inspect.signature(self.runner.network.forward).parameters)
        self.caches = not self.read_only and "decoder" in self.maps
        self.caches = self.caches and self._cache_is_right()

    @abstractmethod
    def _reader(self, source: Encoded, state: RunState) -> Read: ...

    @abstractmethod
    def _before_answer(self, source: Encoded) -> Sequence[int]:
        """What the decoder reads first."""

    @torch.inference_mode()
    def answer_logs(self, source: Encoded, ids: Sequence[int], change: Intervention) -> np.ndarray:
        state, read = RunState(change), self._batch([*self._before_answer(source), *ids[:-1]])
        state.prompt_length = len(source.ids) if self.can_continue else None
        logits = self._reader(source, state)(read, torch.ones_like(read).bool(), len(ids))
        return logits[0].log_softmax(dim=-1)[range(len(ids)), list(ids)].cpu().numpy()

    @torch.inference_mode()
    def _cache_is_right(self) -> bool:
        source, state = self.encode("a good film, a bad day"), RunState()
        ids = self._ids([source])[:, :4]
        real = torch.ones_like(ids, dtype=torch.bool)
        try:
            whole = self._reader(source, RunState())(ids, real, 1)
            state.cache, read = {}, self._reader(source, state)
            read(ids[:, :-1], real[:, :-1], 1)
            state.start = ids.shape[1] - 1
            return agree(read(ids[:, -1:], real, 1), whole)
        except Exception:  # whatever went wrong, reading all the tokens at each step is right
            return False

    def _past(self, state: RunState) -> dict[str, Any]:
        """The arguments that give the model its cache."""
        if state.cache is None or not self.caches:
            return {}
        if not state.start:
            state.cache["decoder"] = self._new_cache()
        past = state.cache["decoder"]
        if "cross" in self.maps:
            past = EncoderDecoderCache(past, state.cache.setdefault("cross", DynamicCache()))
        return {
            "cache" if "cache" in self._arguments else "past_key_values": past,
            "use_cache": True,
        }

    def only_last(self, rows: int) -> dict[str, Any]:
        """The argument that spares it the logits of the rows before these, if it has one."""
        return {"logits_to_keep": rows} if "logits_to_keep" in self._arguments else {}

    def _new_cache(self) -> DynamicCache:
        """It drops no key outside a sliding window, which a mask may lift."""
        if not self.without_attention:
            return DynamicCache()
        cache = DynamicCache(config=self.config)  # with space for the other layers' state
        sliding = (at for at, each in enumerate(cache.layers) if getattr(each, "is_sliding", False))
        for layer in sliding:
            cache.layers[layer] = DynamicLayer()
        return cache

    def _limit(self, source: Encoded) -> int:
        """Of a decoder's tokens. A chat's answer comes on top of the prompt's limit."""
        return self.positions if source.is_chat else self.max_tokens

    def _setting(self, name: str) -> list[int]:
        """A token id or several, or a number, from the model's generation settings."""
        value = getattr(self.runner.network.generation_config, name, None)
        value = getattr(self.config, name, None) if value is None else value
        return [] if value is None else value if isinstance(value, list) else [value]

    def _generated(
        self, read: Read, source: Encoded, start: Sequence[int], most: int, state: RunState
    ) -> list[tuple[Written, tuple[RunWarning, ...]]]:
        def goes_on(ids: list[int]) -> bool:
            return listener is None or listener(self.tokenizer.so_far(ids), len(ids))

        def choices(ids: Tensor, real: Tensor, last: int) -> Tensor:
            logits = read(ids, real, last).index_fill_(-1, banned, -math.inf)
            usual.observe(logits[:, -1])
            return logits

        listener = reader()
        unwanted = self.runner.network.generation_config.bad_words_ids or ()
        banned = self._batch([ids[0] for ids in unwanted if len(ids) == 1])[0].long()
        rows = self._batch(start).expand(len(state.interventions), -1)
        settings = {
            name: value
            for name, (idle, _) in RULES.items()
            for value in self._setting(name)
            if value > 0 and value != idle
        }
        ends, first = self._setting("eos_token_id"), len(self._before_answer(source))
        usual = Usual(settings, self._ids([source]), rows, first, ends)
        written = generate(
            choices, rows, [most] * len(rows), ends, state, caches=self.caches, goes_on=goes_on
        )
        return list(zip(written, usual.remarks, strict=True))

    def _steps(self, logits: Tensor, read: Encoded, last: int | None) -> tuple[Step, ...]:
        """Each row against the token that follows it. `last` follows the last row, if known."""
        following = zip([*read.ids[1:], last], [*read.axis.labels[1:], None], strict=True)
        return tuple(self._step(row, *token) for row, token in zip(logits, following, strict=False))
