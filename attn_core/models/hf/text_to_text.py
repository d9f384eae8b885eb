"""A Hugging Face encoder-decoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from torch import Tensor

from ...masks.positions import Extent
from ...probe import Probe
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

    def last_logits(self, given: RunInput, probe: Probe, rows: int) -> Tensor:
        target, count = self._given(given.target or ""), len(probe.interventions)
        ids, real = self._ids([target] * count), self._real(target.axis)
        output = self._forward([given.source] * count, real, probe, decoder_input_ids=ids)
        return output.logits[:, -rows:]

    def target_ids(self, given: RunInput) -> tuple[int | None, ...]:
        target = self._given(given.target or "")
        return *target.ids[1:], self._end(target)

    def _end(self, output: Encoded) -> int | None:
        return None if output.axis.cut else next(iter(self._setting("eos_token_id")), None)

    def _decoder_extent(self, given: RunInput, read: Extent) -> Extent:
        if given.target is None:
            return Extent(None, self.max_tokens, grows=True)
        length = len(self._given(given.target).ids)
        return Extent(length, length)

    def _run(self, given: RunInput, probe: Probe) -> Iterator[Trace]:
        source = given.source
        if given.target is None:
            outputs = self._outputs(given, probe)
        else:
            outputs = [self._given(given.target)] * len(probe.interventions)
        for chosen, part in of_equal_length(outputs, probe):
            batch, extra = [outputs[row] for row in chosen], self._past(part)
            if probe.cache and "encoder" in probe.cache:  # it has run, and its maps are recorded
                extra["encoder_outputs"] = (probe.cache["encoder"][chosen],)
            extra["decoder_input_ids"] = self._ids(batch)
            real = self._real(batch[0].axis)
            logits = self._forward([source] * len(batch), real, part, **extra).logits
            part.note("output", 0, logits=logits)
            for row, output in enumerate(batch):
                prediction = self._prediction(logits[row], output)
                yield self._trace(given, part, row, prediction, axes_of(source.axis, output.axis))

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
        encoded = self.tokenizer.encode(target, self.max_tokens - 1, target=True)
        # The end token is produced, never read.
        ended = bool(encoded.ids) and encoded.ids[-1] in self._setting("eos_token_id")
        length = len(encoded.ids) - ended
        axis = replace(encoded.axis, tokens=(START, *encoded.axis.tokens[:length]))
        return Encoded((*self._start(), *encoded.ids[:length]), axis)

    def _outputs(self, given: RunInput, probe: Probe) -> list[Encoded]:
        forced = self._setting("forced_bos_token_id")
        start = (*self._start(), *forced)
        most = DEFAULT_NEW_TOKENS if given.max_new_tokens is None else given.max_new_tokens
        most, outputs = min(most, self.max_tokens - len(start)), []
        for ids, ended in self._generated(self._reader(given.source, probe), start, most, probe):
            text, tokens = self.tokenizer.written([], [*forced, *ids])
            outputs.append(Encoded((*start, *ids), Axis(text, (START, *tokens), cut=not ended)))
        return outputs

    def _reader(self, source: Encoded, probe: Probe) -> Read:
        def read(ids: Tensor, real: Tensor, last: int) -> Tensor:
            extra = self._past(probe)
            if probe.cache and "encoder" in probe.cache:
                extra["encoder_outputs"] = (probe.cache["encoder"],)
            output = self._forward([source] * len(ids), real, probe, decoder_input_ids=ids, **extra)
            if probe.cache is not None:
                probe.cache["encoder"] = output.encoder_last_hidden_state
            return output.logits[:, -last:]

        return read
