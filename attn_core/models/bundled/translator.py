"""Chinese to English and back, one token at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import regex
import torch
from torch import Tensor

from ...attention import Probe
from ...errors import one_of
from ...intervention import Intervention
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
from ...trace import CANDIDATES, Candidate, Prediction, Step
from ..base import Axes, RunInput
from ..batching import by_length, pad_batch
from ..networks.interfaces import Memory, TranslatorNetwork
from .base import BundledModel

# The decoder's first token tells it which language to write.
DIRECTION_IDS = {direction: id_ for id_, direction in enumerate(DIRECTIONS, len(RESERVED))}

_ASCII_MARK = regex.compile(r"[?!;()]|(?<!\d)[,:]|[,:](?!\d)")


@dataclass(eq=False, repr=False, kw_only=True)
class Translator(BundledModel[TranslatorNetwork]):
    task = "translation"
    takes = ("target", "direction")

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
        results = [""] * len(texts)
        for chosen, ids, real in by_length([self.read(text).ids for text in texts]):
            memory = self.network.encode(ids, real, Probe(intervention))
            outputs = self._greedy(memory, direction, intervention)
            for index, output in zip(chosen, outputs, strict=True):
                results[index] = self._written(output, direction).axis.text
        return results

    def _predict(self, given: RunInput, probe: Probe) -> tuple[Prediction, Axes]:
        source, target, direction = given.source, given.target, given.direction
        if direction is None:
            direction = detect_direction(source.axis.text)
        direction = one_of("direction", direction, DIRECTIONS)
        memory = self.network.encode(*pad_batch([source.ids]), probe)
        if target is None:
            output = self._written(
                self._greedy(memory, direction, probe.intervention)[0], direction
            )
        else:
            output = self.encode_target(target, direction)
        # One pass over the whole output gives the maps and every row's next-token probabilities.
        states = self.network.decode(*pad_batch([output.ids]), memory, probe)
        logits = self._logits(states)
        probe.note("cross", self.maps["cross"].layers - 1, final=states, logits=logits)
        steps = self._steps(logits[0].softmax(-1), output, direction)
        read, written = source.axis, output.axis
        axes = {"encoder": (read, read), "decoder": (written, written), "cross": (written, read)}
        return Prediction(text=written.text, direction=direction, steps=steps), axes

    def _greedy(self, memory: Memory, direction: str, change: Intervention) -> list[list[int]]:
        """Each step runs the decoder on all that it has written, and appends the best token.

        An output ends with END_ID unless it ran into its length limit.
        """
        limits = (2 * memory.real.sum(dim=1) + 10).clamp(max=self.max_tokens - 1)
        written = torch.full((len(limits), 1), DIRECTION_IDS[direction])
        rows = torch.arange(len(limits))  # those still being written
        outputs: list[list[int]] = [[] for _ in rows]
        while len(rows):
            real = torch.ones_like(written, dtype=torch.bool)
            states = self.network.decode(written, real, memory, Probe(change))
            best = self._logits(states[:, -1]).argmax(dim=-1)
            for row, id_ in zip(rows.tolist(), best.tolist(), strict=True):
                outputs[row].append(id_)
            going = (best != END_ID) & (written.shape[1] < limits[rows])
            written = torch.cat([written, best[:, None]], dim=1)[going]
            rows, memory = rows[going], Memory(memory.states[going], memory.real[going])
        return outputs

    def _logits(self, states: Tensor) -> Tensor:
        """Over the vocabulary, less the tokens that spell nothing."""
        silent = [PAD_ID, UNKNOWN_ID, START_ID, *DIRECTION_IDS.values()]
        if (space := self.tokenizer.pieces.token_to_id(SPACE)) is not None:
            silent.append(space)
        return self.network.project(states).index_fill(-1, torch.tensor(silent), -math.inf)

    def _written(self, output: list[int], direction: str) -> Encoded:
        """Generated ids as a text, labelled by offset like a typed one."""
        ids = [id_ for id_ in output if id_ != END_ID]
        pieces = [self.tokenizer.spell(id_) for id_ in ids]
        pieces[:1] = [piece.lstrip() for piece in pieces[:1]]
        text = _in_style("".join(pieces), direction)
        tokens, end = [START], 0
        for piece in pieces:
            end += len(piece)
            start = end - len(piece.lstrip())
            tokens.append(Token(text[start:end], "text", start, end))
        axis = Axis(text, tuple(tokens), cut=END_ID not in output)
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
