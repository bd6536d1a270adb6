"""Ranges of values, as `--over` and `--set` give them."""

import itertools
import math
import re
from collections.abc import Iterator
from decimal import Decimal

from tuner.errors import InputError
from tuner.records import Value
from tuner.space.values import exact_value, parse_value

MAX_POINTS = 1000
_FORM = "--over takes the form NAME=LO:HI:STEP, NAME=LO:HI:x2 or NAME=A,B,C"


def parse_steps(text: str) -> tuple[str, list[Value]]:
    """The name, and each value once: numbers in rising order, words as given."""
    name, _, items = (part.strip() for part in text.partition("="))
    if not (name and items.strip(", ")):
        raise InputError(f"{_FORM}; not {text!r}")
    try:
        values = list(itertools.islice(expand_steps(items), MAX_POINTS + 1))
    except ValueError as error:
        raise InputError(f"--over {text}: {error}") from None
    if len(values) > MAX_POINTS:
        raise InputError(f"--over {text}: a sweep takes at most {MAX_POINTS:,} points")
    values = list(dict.fromkeys(values))
    return name, values if any(isinstance(value, str) for value in values) else sorted(values)


def expand_steps(items: str) -> Iterator[Value]:
    return (value for item in items.split(",") if item.strip() for value in _expand(item))


def _expand(item: str) -> Iterator[Value]:
    parts = [part.strip() for part in item.split(":")]
    if len(parts) == 1:
        return iter([exact_value(item)])
    if len(parts) != 3:
        raise ValueError("a range has three parts, as in 1:16:1 or 1:16:x2")
    low, high, step = map(_number, (*parts[:2], re.sub(r"^[xX*]", "", parts[2])))
    if low > high:
        raise ValueError("LO must not be above HI")
    real = isinstance(exact_value(parts[0]), float)
    if parts[2][0] not in "xX*":
        if step <= 0:
            raise ValueError("STEP must be above zero")
        exact = itertools.takewhile(lambda value: value <= high, (low + count * step for count in itertools.count()))
        return map(float if real or isinstance(exact_value(parts[2]), float) else int, exact)
    if low <= 0 or step <= 1:
        raise ValueError("to multiply, LO must be above zero and the factor above 1")
    exact = itertools.takewhile(lambda value: value <= high, (low * step**count for count in itertools.count()))
    # A factor with a fraction gives endless digits, and most parameters take only whole numbers.
    tidied = (value if step == int(step) else _tidy(value, whole=low == int(low)) for value in exact)
    return map(float if real else int, tidied)


def _number(text: str) -> Decimal:
    """Decimal, so that 0.1:0.3:0.1 ends at 0.3."""
    if not text or isinstance(number := parse_value(text), str):
        raise ValueError(f"{text!r} is not a number")
    return Decimal(str(number))


def _tidy(value: Decimal, whole: bool) -> Decimal:
    return Decimal(math.floor(value + Decimal("0.5")) if whole else f"{value:.4g}")
