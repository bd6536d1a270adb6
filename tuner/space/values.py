"""The values that a parameter can have."""

import math
import re
from typing import Any

from tuner.records import Value
from tuner.space.floats import is_whole_float
from tuner.space.operations import MAX_MAGNITUDE

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_WORD = re.compile(r"\w[\w :<>,.]*", re.ASCII)


def parse_value(value: Any) -> Value:
    """As `exact_value`, but a whole number is always an integer, as in sizes and in other tools' files."""
    exact = exact_value(value)
    return int(exact) if is_whole_float(exact) else exact


def exact_value(value: Any) -> Value:
    """A parameter's value. Text that spells a number is that number, and 2.0 is a float."""
    if isinstance(value, str):
        value = {"true": 1, "false": 0}.get(value.strip().lower(), value.strip())
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        value = int(value) if value.lstrip("+-").isdigit() else float(value)
    if isinstance(value, str):
        if not _WORD.fullmatch(value):  # It becomes a macro, and must not be able to become more.
            raise ValueError(f"{value!r} is not a number, a name or a type")
        return value
    if not isinstance(value, int | float) or math.isnan(value) or abs(value) >= MAX_MAGNITUDE:
        raise ValueError(f"{value!r} is not a string or a number below 2**62")
    return int(value) if isinstance(value, int) else float(value)
