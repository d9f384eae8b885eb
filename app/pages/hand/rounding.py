"""Numbers rounded so that a calculator confirms each line as it is written."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...controls.results import times_ten

MOST_EXTRA = 6  # digits that an operand may gain


class Written(NamedTuple):
    text: str
    value: float  # what the text says
    unit: float  # of its last digit


def decimals(value: float, extra: int = 0) -> Written:
    """Up to two of them."""
    places = 2 + extra
    return Written(_plain(value, places), round(float(value), places), 10.0**-places)


def digits(value: float, extra: int = 0) -> Written:
    """Three significant ones, since a power may be of any size."""
    rounded = f"{value:.{2 + extra}e}"
    exponent = int(rounded.partition("e")[2])
    places = 2 + extra - exponent
    text = _plain(value, places) if -3 <= exponent < 3 else times_ten(rounded).replace(" ", "")
    return Written(text, float(rounded), 10.0**-places)


def precise_enough(
    operands: Sequence[float],
    calculate: Callable[..., float],
    result: Written,
    write: Callable[[float, int], Written] = decimals,
) -> list[Written]:
    """The operands, with the fewest digits that still give the result."""
    for extra in range(MOST_EXTRA + 1):
        written = [write(each, extra) for each in operands]
        found = calculate(*(each.value for each in written))
        if math.isclose(found, result.value, abs_tol=result.unit / 2):
            break
    return written


def factor(number: Written) -> str:
    return f"({number.text})" if number.value < 0 or "×" in number.text else number.text


def _plain(value: float, places: int) -> str:
    text = f"{value:z.{places}f}".replace("-", "−")
    return text.rstrip("0").rstrip(".") if places else text
