"""We write the most probable token. A model's own settings may steer `generate` to another."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
import transformers as hf
from torch import Tensor

from ...errors import RunWarning

# In the order of `generate`: the value that does nothing, and a function that makes the processor
# from a value, the source's ids, the length of what the decoder reads first, and the end tokens.
RULES: dict[str, tuple[Any, Callable[[Any, Tensor, int, list[int]], Any]]] = {
    "encoder_repetition_penalty": (
        1,
        lambda value, source, *_: hf.EncoderRepetitionPenaltyLogitsProcessor(float(value), source),
    ),
    "repetition_penalty": (1, lambda value, *_: hf.RepetitionPenaltyLogitsProcessor(float(value))),
    "no_repeat_ngram_size": (0, lambda value, *_: hf.NoRepeatNGramLogitsProcessor(value)),
    "encoder_no_repeat_ngram_size": (
        0,
        lambda value, source, *_: hf.EncoderNoRepeatNGramLogitsProcessor(value, source),
    ),
    "min_length": (0, lambda value, _, __, ends: hf.MinLengthLogitsProcessor(value, ends)),
    "min_new_tokens": (
        0,
        lambda value, _, first, ends: hf.MinNewTokensLengthLogitsProcessor(first, value, ends),
    ),
}


class Usual:
    """Follows the writing, and notes for each row the first token that the settings would change.

    Up to there both texts are the same, so the run's own logits tell, without a second run.
    """

    def __init__(
        self, settings: dict[str, Any], source: Tensor, start: Tensor, first: int, ends: list[int]
    ) -> None:
        self._rules = {
            f"{name}={value}": RULES[name][1](value, source.cpu(), first, ends)
            for name, value in settings.items()
        }
        self._ids, self._step, self._ends = start.cpu(), 0, ends
        self._following = set(range(len(start))) if settings else set()
        self.remarks: list[tuple[RunWarning, ...]] = [()] * len(start)

    def observe(self, logits: Tensor) -> None:
        """One step's, (rows, vocabulary)."""
        if not self._following:
            return
        logits = logits.cpu()
        chosen = logits.argmax(dim=-1)
        for row in sorted(self._following):
            scores, best, causes = logits[row, None], chosen[row], []
            for name, rule in self._rules.items():
                scores = rule(self._ids[row, None], scores)
                before, best = best, scores.argmax()
                causes += [name] * bool(best != before)
            if best != chosen[row]:
                self.remarks[row] = (_remark(causes, self._step),)
            if self.remarks[row] or int(best) in self._ends:
                self._following.remove(row)
        self._ids, self._step = torch.cat([self._ids, chosen[:, None]], dim=1), self._step + 1


def _remark(causes: Sequence[str], step: int) -> RunWarning:
    named = ", ".join(causes)
    return RunWarning(
        "Here the model always writes its most probable token. Elsewhere it writes another text, "
        f"since its own settings have {named}.",
        f"模型在这里总是写出概率最大的词元。它自带的设置里有 {named}，所以在别处会写出不同的文本。",
        step,
    )
