"""The toy tasks. The model reads `3 1 4 =` and must go on with the answer, then `[end]`."""

import random
import zlib
from collections.abc import Callable, Sequence

Digits = tuple[int, ...]

TASKS: dict[str, Callable[[Digits], Digits]] = {
    "copy": lambda digits: digits,
    "reverse": lambda digits: digits[::-1],
    "sort": lambda digits: tuple(sorted(digits)),
}
LABELS = (*"0123456789", "=", "[end]")
EQUALS, END = 10, 11
LENGTHS = range(3, 7)  # they vary, so that no fixed offset leads to the answer
LAYERS, HEADS = 2, 4
STEPS, FRAME = 600, 20  # of a whole training, and from one snapshot to the next


def sequence(task: str, digits: Digits) -> list[int]:
    return [*digits, EQUALS, *TASKS[task](digits), END]


def drawn(chance: random.Random, length: int, count: int, *, held_out: bool) -> list[Digits]:
    found: list[Digits] = []
    while len(found) < count:
        digits = tuple(chance.choices(range(10), k=length))
        if is_held_out(digits) == held_out:
            found.append(digits)
    return found


def is_held_out(digits: Sequence[int]) -> bool:
    """One sequence in eight is never trained on."""
    return zlib.crc32(bytes(digits)) % 8 == 0
