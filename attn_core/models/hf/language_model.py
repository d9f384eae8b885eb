"""A Hugging Face causal language model, which may chat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from operator import eq
from typing import Any

import torch
from torch import Tensor

from ...attention import RunState
from ...cache_size import CacheSize
from ...errors import InputError
from ...masks.extents import extent_of
from ...masks.positions import Extent
from ...text.chat import checked_messages, split_pictures
from ...text.tokenizer import Encoded
from ...text.tokens import PAD, Axis
from ...trace import Prediction, Trace
from ..base import RunInput, as_text, axes_of
from ..explainable import Explainable
from ..generate import Read, of_equal_length
from .bridge import Live
from .next_token import NextToken
from .readers import token_prediction
from .writer import Writer


@dataclass(eq=False, repr=False, kw_only=True)
class LanguageModel(Writer):
    """`label` and `probabilities` are of the token that would come next."""

    task = "language-model"
    takes = ("target", "max_new_tokens")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.caches and isinstance(self.runner, Live) and len(self.runner.shapes) == 1:
            size = CacheSize(len(self.layers_of("decoder")), *next(iter(self.runner.shapes)))
            ids = self.encode("a good film, a bad day").ids[:3]
            if next(self.stepwise(ids, len(ids)))[1] == size.bytes(len(ids)):
                self.cache_size = size

    def stepwise(self, ids: Sequence[int], prompt: int) -> Iterator[tuple[Tensor, int]]:
        """After the prompt, and after each further token: the logits, and the cache's bytes."""
        state = RunState()
        state.cache, read = {}, self._reader(Encoded((), Axis("", ())), state)
        for end in range(prompt, len(ids) + 1):
            real = torch.ones_like(self._batch(ids[:end]), dtype=torch.bool)
            with torch.inference_mode():
                logits = read(self._batch(ids[state.start : end]), real, 1)[0, 0]
            state.start, layers = end, state.cache["decoder"].layers
            kept = (getattr(it, part, None) for it in layers for part in ("keys", "values"))
            yield logits, sum(each.nbytes for each in kept if each is not None)

    @property
    def can_chat(self) -> bool:
        return bool(self.tokenizer.stock.chat_template)

    def explainable(self, prediction: Prediction, label: str | None) -> Explainable | None:
        if prediction.distribution is None:
            return None
        best = int(prediction.distribution.argmax())
        return NextToken(self, best if label is None else self.choice(as_text("label", label)))

    def last_logits(self, given: RunInput, state: RunState, rows: int) -> Tensor:
        read, state.prompt_length = self._with_target(given), len(_prompt(given).ids)
        padded = read.padded(len(given.source.ids), given.source.ids[-1])
        kept = rows + len(padded.ids) - len(read.ids)
        return self._logits([padded] * len(state.interventions), state, kept)[:, :rows]

    def target_ids(self, given: RunInput) -> tuple[int | None, ...]:
        read = self._with_target(given)
        return *read.ids[_shared(_prompt(given), read) :], None

    def _with_target(self, given: RunInput) -> Encoded:
        prompt = _prompt(given)
        if given.target is None:
            return prompt
        if prompt.is_chat:
            space = self.positions - len(prompt.ids)
            target = self.tokenizer.encode(given.target, max(1, space), framed=False)
            if target.axis.cut or len(target.ids) > space:
                raise InputError(
                    f"The chat and its target pass the model's {self.positions:,} positions. "
                    "Shorten one of them.",
                    f"对话加上 target 超过了模型的 {self.positions:,} 个位置，请缩短其中之一。",
                )
            return self._continued(prompt, target.ids)
        return self.encode(prompt.axis.text[: prompt.axis.characters_read] + given.target)

    def _decoder_extent(self, given: RunInput, read: Extent) -> Extent:
        new, whole = given.max_new_tokens or 0, extent_of(self._with_target(given).axis)
        return whole._replace(real=read.real, most=max(read.most, whole.most + new), grows=new > 0)

    def _encode_chat(self, messages: Any) -> Encoded:
        if not self.can_chat:
            return super()._encode_chat(messages)
        most = self.max_chat_tokens
        encoded = self._templated(messages, 4 * most)
        if len(encoded.ids) <= most and not encoded.axis.cut:
            return encoded
        count, raisable = f"{len(encoded.ids):,}{'+' * encoded.axis.cut}", most < self.positions
        raise InputError(
            f"The chat has {count} tokens, and the limit is {most:,}. It is not cut, since that "
            "could lose the question. Shorten it"
            + (", or open the model with a higher max_tokens." if raisable else "."),
            f"这段对话有 {count} 个词元，而上限是 {most:,}。截断可能丢掉问题，所以不会截断。"
            + ("请缩短它，或用更大的 max_tokens 打开模型。" if raisable else "请缩短它。"),
        )

    def _templated(self, messages: Any, most: int) -> Encoded:
        plain, pictures = split_pictures(messages)
        if pictures:
            raise self._no_picture()
        return self.tokenizer.encode_chat(checked_messages(plain), most)

    def _before_answer(self, source: Encoded) -> Sequence[int]:
        return source.ids

    def _run(self, given: RunInput, state: RunState) -> Iterator[Trace]:
        prompt = _prompt(given)
        state.prompt_length, step = len(prompt.ids), self._reader(prompt, state)
        most = min(given.max_new_tokens or 0, self._limit(prompt) - len(prompt.ids))
        if not self.read_only and len(prompt.ids) + most > self.short_tokens:
            state.scorings = {}
        chosen_from: list[Tensor] = []

        def read(ids: Tensor, real: Tensor, last: int) -> Tensor:
            logits = step(ids, real, last)
            chosen_from[:] = [*chosen_from, logits.clone()] if state.start else [logits.clone()]
            return logits

        if given.target is None:
            written = self._generated(read, prompt, prompt.ids, most, state)
            wholes = [
                replace(self._continued(prompt, each.ids), remarks=prompt.remarks + remarks)
                for each, remarks in written
            ]
        else:
            wholes = [self._with_target(given)] * len(state.interventions)

        # Reading a long prompt takes most of the time, so it is not read again for its maps.
        plain = prompt == given.source and not state.detail
        if state.scorings is not None and len(chosen_from) > 1 and plain:
            whole, state.start = wholes[0], len(prompt.ids) + len(chosen_from) - 1
            if state.start < len(whole.ids):  # the last token was written, but not yet read
                read(self._batch(whole.ids[-1:]), self._real(whole.axis), 1)
            state.cache = None
            yield self._finished(given, state, 0, whole, torch.cat(chosen_from, dim=1)[0])
            return
        state.cache = None
        for chosen, part in of_equal_length(wholes, state):
            batch = [wholes[row] for row in chosen]
            if prompt != given.source:
                batch = [self._padded(each, len(given.source.ids)) for each in batch]
            # Over a long prompt, the logits of all rows would take more memory than the model.
            length, is_long = len(batch[0].ids), len(batch[0].ids) > self.short_tokens
            first = _shared(prompt, batch[0]) - 1 if is_long and not self.read_only else 0
            logits = self._logits(batch, part, length - first)
            part.note("output", 0, logits=logits)
            for row, whole in enumerate(batch):
                real = len(wholes[chosen[row]].ids) - first
                yield self._finished(given, part, row, whole, logits[row, :real])

    def _finished(
        self, given: RunInput, state: RunState, row: int, whole: Encoded, logits: Tensor
    ) -> Trace:
        """`logits` are those of the last rows before any padding."""
        prompt, prediction = _prompt(given), Prediction()
        if not self.untrained_head:
            real = sum(token != PAD for token in whole.axis.tokens)
            steps = self._steps(logits, whole.only(range(real - len(logits), real)), None)
            text = whole.axis.text[prompt.axis.characters_read :] if real > len(prompt.ids) else ""
            prediction = token_prediction(logits[-1], steps[-1], given.target or text, steps)
            ended = int(logits[-1].argmax()) in self._setting("eos_token_id")
            ids, is_full = whole.ids[_shared(prompt, whole) : real], real >= self._limit(prompt)
            prediction = replace(prediction, ids=ids, ended=ended or is_full)
        trace = self._trace(given, state, row, prediction, axes_of(whole.axis, whole.axis))
        return replace(trace, remarks=whole.remarks)

    def _logits(self, batch: Sequence[Encoded], state: RunState, rows: int) -> Tensor:
        """Of so many last rows."""
        output = self._forward(batch, self._real(batch[0].axis), state, **self.only_last(rows))
        return output.logits[:, -rows:]

    def _continued(self, prompt: Encoded, ids: Sequence[int]) -> Encoded:
        if not ids:
            return prompt
        start = prompt.axis.text[: prompt.axis.characters_read]
        text, tokens = self.tokenizer.written(prompt.ids, ids, len(start))
        axis = Axis(start + text, prompt.axis.tokens + tokens)
        types = prompt.types + prompt.types[-1:] * len(ids)
        return replace(prompt, ids=(*prompt.ids, *ids), axis=axis, types=types)

    def _reader(self, source: Encoded, state: RunState) -> Read:
        def read(ids: Tensor, real: Tensor, last: int) -> Tensor:
            extra = self._past(state) | self.only_last(last) | self._input(source, ids, state.start)
            reals = dict.fromkeys(self.maps, (real, real))
            output = self.runner(state, reals, attention_mask=real.long(), **extra)
            return output.logits[:, -last:]

        return read


def _prompt(given: RunInput) -> Encoded:
    source = given.source
    return source.only([at for at, token in enumerate(source.axis.tokens) if token != PAD])


def _shared(prompt: Encoded, whole: Encoded) -> int:
    """How many tokens they begin with alike. The prompt's last may merge with a target's first."""
    return max(1, sum(1 for _ in takewhile(bool, map(eq, prompt.ids, whole.ids))))
