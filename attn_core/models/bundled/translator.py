"""Chinese to English and back, one token at a time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import regex
import torch
from torch import Tensor

from ...attention import RunState
from ...errors import one_of
from ...masks.extents import extent_of
from ...masks.positions import Extent
from ...text.language import DIRECTIONS, detect_direction
from ...text.tokenizer import (
    END_ID,
    PAD_ID,
    RESERVED,
    SPACE,
    START_ID,
    UNKNOWN_ID,
    Encoded,
    Special,
)
from ...text.tokens import END, START, Axis, Token
from ...trace import CANDIDATES, Candidate, Prediction, Step, Trace
from ..base import RunInput, axes_of, not_one_token
from ..batching import by_length, pad_batch
from ..generate import Written, generate, of_equal_length
from ..networks.interfaces import Memory, TranslatorNetwork
from .base import BundledModel

# The decoder's first token tells it which language to write.
DIRECTION_IDS = {direction: id_ for id_, direction in enumerate(DIRECTIONS, len(RESERVED))}

_NO_SPACE_AFTER = regex.compile(r"[\p{Han}。、,?!;:]$")  # in Chinese, even before a Latin word
_ASCII_MARK = regex.compile(r"[?!;()]|(?<!\d)[,:]|[,:](?!\d)")


@dataclass(eq=False, repr=False, kw_only=True)
class Translator(BundledModel[TranslatorNetwork]):
    task = "translation"
    takes = ("target", "direction", "draft")

    def encode(self, text: str) -> Encoded:
        return self.tokenizer.encode(text, self.max_tokens, after=[Special(END_ID, END)])

    def encode_target(self, text: str, direction: str) -> Encoded:
        """What the decoder reads: its start token, then the target."""
        start = Special(DIRECTION_IDS[direction], START)
        return self.tokenizer.encode(text, self.max_tokens, before=[start], keep_style=True)

    @torch.inference_mode()
    def translate(self, texts: Sequence[str], direction: str, **options: Any) -> list[str]:
        """Translations of many texts, without their maps."""
        intervention = self.intervention(**options)
        direction = one_of("direction", direction, DIRECTIONS)
        any_text = Extent(self.max_tokens, self.max_tokens, find=lambda _: ())
        intervention.check(axes_of(any_text, self._unwritten))
        sources, results = list(map(self.read, texts)), [""] * len(texts)
        for chosen, ids, real in by_length([source.ids for source in sources]):
            state = self.state_for([sources[at] for at in chosen], intervention)
            outputs = self._generated(self.network.encode(ids, real, state), direction, state)
            for index, output in zip(chosen, outputs, strict=True):
                results[index] = self._written(output, direction).axis.text
        return results

    def last_logits(self, given: RunInput, state: RunState, rows: int) -> Tensor:
        count = len(state.interventions)
        memory = self.network.encode(*pad_batch([given.source.ids] * count), state)
        states = self.network.decode(*pad_batch([self._target(given).ids] * count), memory, state)
        return self._logits(states[:, -rows:])

    def target_ids(self, given: RunInput) -> tuple[int | None, ...]:
        target = self._target(given)
        return *target.ids[1:], None if target.axis.cut else END_ID

    def choice(self, name: str) -> int:
        found = self.tokenizer.encode(name, self.max_tokens, keep_style=True)
        ids = [id_ for id_ in found.ids if id_ != UNKNOWN_ID]
        if len(ids) != 1 or len(found.ids) != 1:
            raise not_one_token(name, found.axis.labels if ids else [])
        return ids[0]

    def _target(self, given: RunInput) -> Encoded:
        direction = given.direction or detect_direction(given.source.axis.text)
        return self.encode_target(given.target or "", direction)

    def _decoder_extent(self, given: RunInput, read: Extent) -> Extent:
        if given.target is None:
            return self._unwritten
        return extent_of(self._target(given).axis)

    @property
    def _unwritten(self) -> Extent:
        return Extent(None, self.max_tokens, grows=True)

    def _run(self, given: RunInput, state: RunState) -> Iterator[Trace]:
        source, rows = given.source, len(state.interventions)
        direction = given.direction or detect_direction(source.axis.text)
        memory = self.network.encode(*pad_batch([source.ids] * rows), state)
        if given.target is None:
            written = self._generated(memory, direction, state, given.draft)
            outputs = [self._written(ids, direction) for ids in written]
        else:
            outputs = [self._target(given)] * rows
        # One pass over the whole output gives the maps and every row's next-token probabilities.
        for chosen, part in of_equal_length(outputs, state):
            batch = pad_batch([outputs[row].ids for row in chosen])
            states = self.network.decode(*batch, Memory(*(each[chosen] for each in memory)), part)
            logits = self._logits(states)
            part.note("cross", self.maps["cross"].layers - 1, final=states, logits=logits)
            for row, output in enumerate(outputs[row] for row in chosen):
                steps = self._steps(logits[row].softmax(-1), output, direction)
                prediction = Prediction(text=output.axis.text, direction=direction, steps=steps)
                yield self._trace(given, part, row, prediction, axes_of(source.axis, output.axis))

    def _generated(
        self, memory: Memory, direction: str, state: RunState, draft: str | None = None
    ) -> list[Written]:
        def read(ids: Tensor, real: Tensor, last: int) -> Tensor:
            return self._logits(self.network.decode(ids, real, memory, state)[:, -last:])

        limits = (2 * memory.real.sum(dim=1) + 10).clamp(max=self.max_tokens - 1).tolist()
        start = torch.full((len(limits), 1), DIRECTION_IDS[direction])
        # A recurrent decoder's state cannot be wound back to where a draft went wrong.
        drafted = (
            self.encode_target(draft, direction).ids if draft and "decoder" in self.maps else ()
        )
        return generate(read, start, limits, [END_ID], state, draft=drafted)

    def _logits(self, states: Tensor) -> Tensor:
        """Over the vocabulary, less the tokens that spell nothing."""
        return self.network.project(states).index_fill_(-1, self._silent, -math.inf)

    @cached_property
    def _silent(self) -> Tensor:
        space = self.tokenizer.pieces.token_to_id(SPACE)
        silent = [PAD_ID, UNKNOWN_ID, START_ID, *DIRECTION_IDS.values()]
        return torch.tensor(silent if space is None else [*silent, space])

    def _written(self, output: Written, direction: str) -> Encoded:
        """Generated ids as a text, labelled by offset like a typed one."""
        ids = output.ids
        pieces = [self.tokenizer.spell(id_) for id_ in ids]
        for at, before in enumerate(["", *pieces[:-1]] if pieces else ()):
            if not before or (direction == "en-zh" and _NO_SPACE_AFTER.search(before)):
                pieces[at] = pieces[at].lstrip()
        text = _in_style("".join(pieces), direction)
        tokens, end = [START], 0
        for piece in pieces:
            end += len(piece)
            start = end - len(piece.lstrip())
            tokens.append(Token(text[start:end], "text", start, end))
        axis = Axis(text, tuple(tokens), cut=not output.ended)
        return Encoded((DIRECTION_IDS[direction], *ids), axis)

    def _steps(self, probabilities: Tensor, output: Encoded, direction: str) -> tuple[Step, ...]:
        def label(id_: int) -> str:
            piece = self.tokenizer.spell(id_).lstrip()
            return END.label if id_ == END_ID else _in_style(piece, direction)

        best = probabilities.topk(CANDIDATES)
        last = int(best.indices[-1, 0]) if output.axis.cut else END_ID
        ids, labels = [*output.ids[1:], last], [*output.axis.labels[1:], label(last)]
        steps = []
        for row, (id_, token) in enumerate(zip(ids, labels, strict=True)):
            names = map(label, best.indices[row].tolist())
            candidates = tuple(map(Candidate, names, best.values[row].tolist()))
            steps.append(Step(token, float(probabilities[row, id_]), candidates))
        return tuple(steps)


def _in_style(text: str, direction: str) -> str:
    """The vocabulary holds folded punctuation; Chinese is written with the full-width marks."""
    if direction == "zh-en":
        return text
    return _ASCII_MARK.sub(lambda mark: chr(ord(mark.group()) + 0xFEE0), text)
