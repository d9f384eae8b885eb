"""Hugging Face models that write: causal language models and encoder-decoders.

Decoding is greedy. It keeps no key-value cache, which is wrong once a mask lets a row see ahead.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from torch import Tensor

from ...attention import Probe
from ...errors import whole_number
from ...text.tokenizer import Encoded
from ...text.tokens import START, Axis, Token
from ...trace import Prediction, Step
from ..base import Axes, RunInput
from .readers import Encoder, token_prediction

DEFAULT_NEW_TOKENS = 48  # for an encoder-decoder; a language model writes nothing unless asked


@dataclass(eq=False, repr=False, kw_only=True)
class Writer(Encoder):
    def _setting(self, name: str) -> list[int]:
        """A token id or several from the model's generation settings."""
        value = getattr(self.runner.network.generation_config, name, None)
        value = getattr(self.config, name, None) if value is None else value
        return [] if value is None else value if isinstance(value, list) else [value]

    def _greedy(
        self, next_logits: Callable[[list[int]], Tensor], most: int
    ) -> tuple[list[int], bool]:
        """The new ids, and whether the model ended them itself."""
        banned = [
            ids[0]
            for ids in self.runner.network.generation_config.bad_words_ids or ()
            if len(ids) == 1
        ]
        written: list[int] = []
        while len(written) < most:
            logits = next_logits(written)
            logits[banned] = -math.inf
            if (best := int(logits.argmax())) in self._setting("eos_token_id"):
                return written, True
            written.append(best)
        return written, False

    def _limit(self, given: RunInput, default: int, used: int) -> int:
        asked = (
            default
            if given.max_new_tokens is None
            else whole_number("max_new_tokens", given.max_new_tokens, 0, self.max_tokens)
        )
        return min(asked, self.max_tokens - used)

    def _steps(self, logits: Tensor, read: Encoded, last: int | None) -> tuple[Step, ...]:
        """Each row against the token that follows it. `last` follows the last row, if known."""
        following = zip([*read.ids[1:], last], [*read.axis.labels[1:], None], strict=True)
        return tuple(self._step(row, *token) for row, token in zip(logits, following, strict=False))


def _unlabelled(count: int) -> Axis:
    return Axis("", (Token(""),) * count)


@dataclass(eq=False, repr=False, kw_only=True)
class LanguageModel(Writer):
    """`label` and `probabilities` are of the token that would come next."""

    task = "language-model"
    takes = ("target", "max_new_tokens")

    def _predict(self, given: RunInput, probe: Probe) -> tuple[Prediction, Axes]:
        padded = given.source
        length = sum(token.kind != "padding" for token in padded.axis.tokens)
        prompt = Encoded(
            padded.ids[:length], replace(padded.axis, tokens=padded.axis.tokens[:length])
        )
        read, text = self._continued(prompt, given, probe)
        padded = read if length == len(padded.ids) else self._padded(read, len(padded.ids))
        axes = self._axes(padded.axis, padded.axis)
        logits = self._forward(padded, axes, probe).logits
        probe.note("output", 0, logits=logits)
        if self.untrained_head:
            return Prediction(), axes
        steps = self._steps(logits[0], read, None)
        return token_prediction(logits[0, len(steps) - 1], steps[-1], text, steps), axes

    def _continued(self, prompt: Encoded, given: RunInput, probe: Probe) -> tuple[Encoded, str]:
        """All that the model reads, and the part of it that follows the prompt."""
        start = prompt.axis.text[: prompt.axis.characters_read]
        if given.target is not None:
            return self.encode(start + given.target), given.target

        def next_logits(written: list[int]) -> Tensor:
            ids = (*prompt.ids, *written)
            axis = _unlabelled(len(ids))
            return self._forward(
                Encoded(ids, axis), self._axes(axis, axis), Probe(probe.intervention)
            ).logits[0, -1]

        ids, _ = self._greedy(next_logits, self._limit(given, 0, len(prompt.ids)))
        if not ids:
            return prompt, ""
        text, tokens = self.tokenizer.written(prompt.ids, ids, len(start))
        return Encoded((*prompt.ids, *ids), Axis(start + text, prompt.axis.tokens + tokens)), text


@dataclass(eq=False, repr=False, kw_only=True)
class TextToText(Writer):
    task = "text-to-text"
    takes = ("target", "pair", "max_new_tokens")

    def _predict(self, given: RunInput, probe: Probe) -> tuple[Prediction, Axes]:
        source = given.source
        output = (
            self._generated(given, probe) if given.target is None else self._given(given.target)
        )
        axes = self._axes(source.axis, output.axis)
        logits = self._forward(
            source, axes, probe, decoder_input_ids=self._batch(output.ids)
        ).logits
        probe.note("output", 0, logits=logits)
        if self.untrained_head:
            return Prediction(), axes
        end = None if output.axis.cut else next(iter(self._setting("eos_token_id")), None)
        return Prediction(text=output.axis.text, steps=self._steps(logits[0], output, end)), axes

    def _start(self) -> list[int]:
        return (self._setting("decoder_start_token_id") or self._setting("bos_token_id") or [0])[:1]

    def _given(self, target: str) -> Encoded:
        encoded = self.tokenizer.encode(target, self.max_tokens - 1, target=True)
        # The end token is produced, never read.
        ended = bool(encoded.ids) and encoded.ids[-1] in self._setting("eos_token_id")
        length = len(encoded.ids) - ended
        axis = replace(encoded.axis, tokens=(START, *encoded.axis.tokens[:length]))
        return Encoded((*self._start(), *encoded.ids[:length]), axis)

    def _generated(self, given: RunInput, probe: Probe) -> Encoded:
        source, forced = given.source, self._setting("forced_bos_token_id")
        start: Sequence[int] = (*self._start(), *forced)
        memory: dict[str, tuple[Tensor]] = {}  # after the first step, the encoder's output

        def next_logits(written: list[int]) -> Tensor:
            ids = self._batch([*start, *written])
            axes = self._axes(source.axis, _unlabelled(ids.shape[1]))
            output = self._forward(
                source, axes, Probe(probe.intervention), decoder_input_ids=ids, **memory
            )
            memory["encoder_outputs"] = (output.encoder_last_hidden_state,)
            return output.logits[0, -1]

        ids, ended = self._greedy(next_logits, self._limit(given, DEFAULT_NEW_TOKENS, len(start)))
        text, tokens = self.tokenizer.written([], [*forced, *ids])
        return Encoded((*start, *ids), Axis(text, (START, *tokens), cut=not ended))
