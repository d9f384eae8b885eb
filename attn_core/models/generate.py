"""The one loop that writes: greedily, a token at a time, for our decoders and Hugging Face's."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ..attention import RunState
from ..pacing import pause
from ..text.tokenizer import Encoded

# One pass of a decoder: the tokens from `state.start` on (B, Tq), which of all its tokens are real
# (B, T), and a number n. It gives the logits of the last n rows, (B, n, vocabulary).
Read = Callable[[Tensor, Tensor, int], Tensor]

GUESSES = 6  # taken from a draft at a time, once it has been wrong


class Written(NamedTuple):
    ids: list[int]  # without the end token
    ended: bool  # by the model, not by the limit


def generate(
    read: Read,
    start: Tensor,
    limits: Sequence[int],
    ends: Collection[int],
    state: RunState,
    *,
    caches: bool = True,
    draft: Sequence[int] = (),
    goes_on: Callable[[list[int]], bool] = lambda _: True,
) -> list[Written]:
    """Continue each row of `start` (B, T) until it writes one of `ends` or reaches its limit.

    A token is read once, and its keys and values are cached. But if a row can see ahead, each new
    token changes the rows before it, and every pass reads them all.

    `draft` is a guess at a whole row. A pass checks several of its tokens for little more than the
    cost of one, and keeps those that the model would have written anyway.

    `goes_on` is told what the first row has written so far, and may end the writing.
    """
    given, longest = start.shape[1], start.shape[1] + max(limits)
    caches = caches and not any(
        each.evicts_by_attention or each.sees_ahead(given, longest) for each in state.interventions
    )
    draft = draft if caches and len(start) == 1 else ()
    rows: list[list[int]] = start.tolist()
    state.cache = {}
    while not all(
        _is_done(row[given:], most, ends) for row, most in zip(rows, limits, strict=True)
    ):
        pause()
        guesses = _guesses(rows[0], draft)[: longest - len(rows[0]) - 1]
        ids = start.new_tensor([row[state.start :] + guesses for row in rows])
        real = start.new_ones(len(rows), state.start + ids.shape[1], dtype=torch.bool)
        best = read(ids, real, len(guesses) + 1).argmax(dim=-1).tolist()
        right = next((at for at, id_ in enumerate(guesses) if id_ != best[0][at]), len(guesses))
        for row, chosen in zip(rows, best, strict=True):
            row += chosen[: right + 1]
        if caches:
            state.start = len(rows[0]) - 1
        if not goes_on(rows[0][given:]):
            break
    state.start = 0
    return [_until_end(row[given:][:limit], ends) for row, limit in zip(rows, limits, strict=True)]


def of_equal_length(
    outputs: Sequence[Encoded], state: RunState
) -> Iterator[tuple[list[int], RunState]]:
    """The rows that can be read again as one batch. Padding would not do: an edit may unmask it."""
    for length in {len(output.ids) for output in outputs}:
        rows = [row for row, output in enumerate(outputs) if len(output.ids) == length]
        yield rows, state.only(rows)


def _is_done(ids: list[int], limit: int, ends: Collection[int]) -> bool:
    return len(ids) >= limit or any(end in ids for end in ends)


def _until_end(ids: list[int], ends: Collection[int]) -> Written:
    end = next((at for at, id_ in enumerate(ids) if id_ in ends), None)
    return Written(ids[:end], ended=end is not None)


def _guesses(row: list[int], draft: Sequence[int]) -> list[int]:
    """What follows in the draft, after the nearest place where it has the row's last token."""
    if list(draft[: len(row)]) == row:
        return list(draft[len(row) :])
    places = [at + 1 for at, id_ in enumerate(draft) if id_ == row[-1]]
    nearest = min(places, key=lambda at: abs(at - len(row)), default=len(draft))
    return list(draft[nearest : nearest + GUESSES])
