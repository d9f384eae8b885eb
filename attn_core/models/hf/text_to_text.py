"""A Hugging Face encoder-decoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from torch import Tensor

from ...attention import RunState
from ...masks.extents import extent_of
from ...masks.positions import Extent
from ...text.tokenizer import Encoded
from ...text.tokens import START, Axis
from ...trace import Prediction, Trace
from ..base import RunInput, axes_of
from ..generate import Read, of_equal_length
from .writer import Writer

DEFAULT_NEW_TOKENS = 48


@dataclass(eq=False, repr=False, kw_only=True)
class TextToText(Writer):
    task = "text-to-text"
    takes = ("target", "pair", "max_new_tokens")

    def last_logits(self, given: RunInput, state: RunState, rows: int) -> Tensor:
        target, count = self._given(given.target or ""), len(state.interventions)
        ids, real = self._ids([target] * count), self._real(target.axis)
        output = self._forward([given.source] * count, real, state, decoder_input_ids=ids)
        return output.logits[:, -rows:]

    def target_ids(self, given: RunInput) -> tuple[int | None, ...]:
        target = self._given(given.target or "")
        return *target.ids[1:], self._end(target)

    def _end(self, output: Encoded) -> int | None:
        return None if output.axis.cut else next(iter(self._setting("eos_token_id")), None)

    def _decoder_extent(self, given: RunInput, read: Extent) -> Extent:
        if given.target is None:
            return Extent(None, self.max_tokens, grows=True)
        return extent_of(self._given(given.target).axis)

    def _run(self, given: RunInput, state: RunState) -> Iterator[Trace]:
        source = given.source
        if given.target is None:
            outputs = self._outputs(given, state)
        else:
            outputs = [self._given(given.target)] * len(state.interventions)
        for chosen, part in of_equal_length(outputs, state):
            batch, extra = [outputs[row] for row in chosen], self._past(part)
            if state.cache and "encoder" in state.cache:  # it has run, and its maps are recorded
                extra["encoder_outputs"] = (state.cache["encoder"][chosen],)
            extra["decoder_input_ids"] = self._ids(batch)
            real = self._real(batch[0].axis)
            logits = self._forward([source] * len(batch), real, part, **extra).logits
            part.note("output", 0, logits=logits)
            for row, output in enumerate(batch):
                prediction = self._prediction(logits[row], output)
                trace = self._trace(given, part, row, prediction, axes_of(source.axis, output.axis))
                yield replace(trace, remarks=output.remarks)

    def _prediction(self, logits: Tensor, output: Encoded) -> Prediction:
        if self.untrained_head:
            return Prediction()
        steps = self._steps(logits, output, self._end(output))
        ended = not output.axis.cut or len(output.ids) >= self.max_tokens
        return Prediction(text=output.axis.text, steps=steps, ids=output.ids[1:], ended=ended)

    def _before_answer(self, source: Encoded) -> Sequence[int]:
        return self._start()

    def _start(self) -> list[int]:
        return (self._setting("decoder_start_token_id") or self._setting("bos_token_id") or [0])[:1]

    def _given(self, target: str) -> Encoded:
        """As the model would have written it, whatever frame its tokenizer puts around a target."""
        forced = self._setting("forced_bos_token_id")
        encoded = self.tokenizer.encode(target, self.max_tokens - 1 - len(forced), target=True)
        ids, tokens = encoded.ids, encoded.axis.tokens
        typed = [at for at, token in enumerate(tokens) if token.typed or token.end]
        # The end token is produced, never read. mBART's tokenizer puts a language after it.
        ends, tail = self._setting("eos_token_id"), range(max(typed, default=0), len(ids))
        last = next((at for at in tail if ids[at] in ends), len(ids))
        # The forced token, such as the language to write, replaces the tokenizer's guess at it.
        first = next((at for at in typed if ids[at] not in forced), last) if forced else 0
        start = (START, *self.tokenizer.written([], forced)[1])
        axis = replace(encoded.axis, tokens=(*start, *tokens[first:last]))
        return Encoded((*self._start(), *forced, *ids[first:last]), axis)

    def _outputs(self, given: RunInput, state: RunState) -> list[Encoded]:
        forced, source = self._setting("forced_bos_token_id"), given.source
        start, read = (*self._start(), *forced), self._reader(source, state)
        most = DEFAULT_NEW_TOKENS if given.max_new_tokens is None else given.max_new_tokens
        most, outputs = min(most, self.max_tokens - len(start)), []
        for (ids, ended), remarks in self._generated(read, source, start, most, state):
            text, tokens = self.tokenizer.written([], [*forced, *ids])
            axis = Axis(text, (START, *tokens), cut=not ended)
            outputs.append(Encoded((*start, *ids), axis, remarks=remarks))
        return outputs

    def _reader(self, source: Encoded, state: RunState) -> Read:
        def read(ids: Tensor, real: Tensor, last: int) -> Tensor:
            extra = self._past(state)
            if state.cache and "encoder" in state.cache:
                extra["encoder_outputs"] = (state.cache["encoder"],)
            output = self._forward([source] * len(ids), real, state, decoder_input_ids=ids, **extra)
            if state.cache is not None:
                state.cache["encoder"] = output.encoder_last_hidden_state
            return output.logits[:, -last:]

        return read
