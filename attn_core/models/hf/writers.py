"""Hugging Face models that write: causal language models and encoder-decoders."""

import inspect
import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from operator import eq
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache

from ...masks.positions import Extent
from ...probe import Probe
from ...text.tokenizer import Encoded
from ...text.tokens import PAD, START, Axis
from ...trace import Prediction, Step, Trace
from ..base import RunInput, axes_of
from ..generate import Read, Written, generate, of_equal_length
from .bridge import TOLERANCE
from .readers import Encoder, token_prediction

DEFAULT_NEW_TOKENS = 48  # for an encoder-decoder; a language model writes nothing unless asked


@dataclass(eq=False, repr=False, kw_only=True)
class Writer(Encoder):
    def __post_init__(self) -> None:
        super().__post_init__()
        self._arguments = set(inspect.signature(self.runner.network.forward).parameters)
        self.caches = not self.read_only and "decoder" in self.maps
        self.caches = self.caches and self._cache_is_right()

    @abstractmethod
    def _reader(self, source: Encoded, probe: Probe) -> Read: ...

    @torch.inference_mode()
    def _cache_is_right(self) -> bool:
        """We keep every layer's keys whole, which does not suit a model with other state."""
        source, probe = self.encode("a good film, a bad day"), Probe()
        ids = self._ids([source])[:, :4]
        real = torch.ones_like(ids, dtype=torch.bool)
        try:
            whole = self._reader(source, Probe())(ids, real, 1)
            probe.cache, read = {}, self._reader(source, probe)
            read(ids[:, :-1], real[:, :-1], 1)
            probe.start = ids.shape[1] - 1
            error = (read(ids[:, -1:], real, 1) - whole).abs().max()
        except Exception:  # whatever went wrong, reading all the tokens at each step is right
            return False
        return bool(error <= TOLERANCE * whole.abs().max())

    def _past(self, probe: Probe) -> dict[str, Any]:
        """The arguments that give the model its cache.

        Built without the config, it drops no key outside a sliding window, which a mask may lift.
        """
        if probe.cache is None or not self.caches:
            return {}
        if not probe.start:
            probe.cache["decoder"] = DynamicCache()
        past = probe.cache["decoder"]
        if "cross" in self.maps:
            past = EncoderDecoderCache(past, probe.cache.setdefault("cross", DynamicCache()))
        return {
            "cache" if "cache" in self._arguments else "past_key_values": past,
            "use_cache": True,
        }

    def _setting(self, name: str) -> list[int]:
        """A token id or several from the model's generation settings."""
        value = getattr(self.runner.network.generation_config, name, None)
        value = getattr(self.config, name, None) if value is None else value
        return [] if value is None else value if isinstance(value, list) else [value]

    def _generated(
        self, read: Read, start: Sequence[int], most: int, probe: Probe
    ) -> list[Written]:
        unwanted = self.runner.network.generation_config.bad_words_ids or ()
        banned = self._batch([ids[0] for ids in unwanted if len(ids) == 1])[0].long()
        rows = len(probe.interventions)
        return generate(
            lambda *tokens: read(*tokens).index_fill_(-1, banned, -math.inf),
            self._batch(start).expand(rows, -1),
            [min(most, self.max_tokens - len(start))] * rows,
            self._setting("eos_token_id"),
            probe,
            caches=self.caches,
        )

    def _steps(self, logits: Tensor, read: Encoded, last: int | None) -> tuple[Step, ...]:
        """Each row against the token that follows it. `last` follows the last row, if known."""
        following = zip([*read.ids[1:], last], [*read.axis.labels[1:], None], strict=True)
        return tuple(self._step(row, *token) for row, token in zip(logits, following, strict=False))


@dataclass(eq=False, repr=False, kw_only=True)
class LanguageModel(Writer):
    """`label` and `probabilities` are of the token that would come next."""

    task = "language-model"
    takes = ("target", "max_new_tokens")

    def last_logits(self, given: RunInput, probe: Probe, rows: int) -> Tensor:
        read, probe.prompt_length = self._with_target(given), len(_prompt(given).ids)
        padded = read.padded(len(given.source.ids), given.source.ids[-1])
        kept = rows + len(padded.ids) - len(read.ids)
        thrifty = {"logits_to_keep": kept} if "logits_to_keep" in self._arguments else {}
        batch = [padded] * len(probe.interventions)
        logits = self._forward(batch, self._real(padded.axis), probe, **thrifty).logits
        return logits[:, -kept:][:, :rows]

    def target_ids(self, given: RunInput) -> tuple[int | None, ...]:
        prompt, read = _prompt(given), self._with_target(given)
        # The prompt's last token may have merged with the target's first.
        same = sum(1 for _ in takewhile(bool, map(eq, prompt.ids, read.ids)))
        return *read.ids[max(1, same) :], None

    def _with_target(self, given: RunInput) -> Encoded:
        prompt = _prompt(given)
        if given.target is None:
            return prompt
        return self.encode(prompt.axis.text[: prompt.axis.characters_read] + given.target)

    def _decoder_extent(self, given: RunInput, read: Extent) -> Extent:
        new = given.max_new_tokens or 0
        return Extent(read.real, max(read.most, len(self._with_target(given).ids) + new), new > 0)

    def _run(self, given: RunInput, probe: Probe) -> Iterator[Trace]:
        source, prompt = given.source, _prompt(given)
        probe.prompt_length = len(prompt.ids)
        reads, texts = zip(*self._continued(prompt, given, probe), strict=True)
        for chosen, part in of_equal_length(reads, probe):
            batch = [reads[row] for row in chosen]
            if prompt != source:
                batch = [self._padded(each, len(source.ids)) for each in batch]
            logits = self._forward(batch, self._real(batch[0].axis), part).logits
            part.note("output", 0, logits=logits)
            for row, index in enumerate(chosen):
                axis, prediction = batch[row].axis, Prediction()
                if not self.untrained_head:
                    steps = self._steps(logits[row], reads[index], None)
                    last = logits[row, len(steps) - 1]
                    prediction = token_prediction(last, steps[-1], texts[index], steps)
                yield self._trace(given, part, row, prediction, axes_of(axis, axis))

    def _continued(
        self, prompt: Encoded, given: RunInput, probe: Probe
    ) -> list[tuple[Encoded, str]]:
        """For each row, all that the model reads, and the part of it that follows the prompt."""
        start = prompt.axis.text[: prompt.axis.characters_read]
        if given.target is not None:
            return [(self._with_target(given), given.target)] * len(probe.interventions)

        def continued(ids: Sequence[int]) -> tuple[Encoded, str]:
            if not ids:
                return prompt, ""
            text, tokens = self.tokenizer.written(prompt.ids, ids, len(start))
            axis = Axis(start + text, prompt.axis.tokens + tokens)
            return Encoded((*prompt.ids, *ids), axis), text

        read, most = self._reader(prompt, probe), given.max_new_tokens or 0
        return [continued(each.ids) for each in self._generated(read, prompt.ids, most, probe)]

    def _reader(self, source: Encoded, probe: Probe) -> Read:
        thrifty = "logits_to_keep" in self._arguments

        def read(ids: Tensor, real: Tensor, last: int) -> Tensor:
            extra = self._past(probe) | ({"logits_to_keep": last} if thrifty else {})
            reals = dict.fromkeys(self.maps, (real, real))
            output = self.runner(probe, reals, input_ids=ids, attention_mask=real.long(), **extra)
            return output.logits[:, -last:]

        return read


def _prompt(given: RunInput) -> Encoded:
    source = given.source
    return source.only([at for at, token in enumerate(source.axis.tokens) if token != PAD])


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
        return Prediction(text=output.axis.text, steps=steps)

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
        outputs = []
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
