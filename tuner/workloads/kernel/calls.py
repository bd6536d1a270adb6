"""Turns a kernel's launch and arguments, as its section gives them, into one configuration's call."""

import struct
from collections.abc import Sequence
from typing import Any

from tuner.backends.base import Dimensions, Shape
from tuner.errors import InputError
from tuner.measure.dtypes import TYPES
from tuner.measure.plan import Call
from tuner.records import Value
from tuner.space.expression import Expression, Scope
from tuner.workloads.kernel.names import Names
from tuner.workloads.kernel.schema import Argument


def whole(expression: Expression, scope: Scope, least: int = 0, limit: int = 2**62) -> int:
    value = expression(scope)
    if not isinstance(value, int | float) or value != int(value) or not least <= value < limit:
        raise InputError(f"`{expression.text}` gives {value!r}, not a whole number from {least} to {limit - 1}")
    return int(value)


class CallTemplate:
    def __init__(
        self, names: Names, grid: Sequence[str], block: Sequence[str], shared: str, arguments: Sequence[Argument]
    ) -> None:
        self._grid, self._block = [*map(names.parse, grid)], [*map(names.parse, block)]
        self._shared = names.parse(shared)
        self._arguments = [(each, None if each.value is None else names.parse(each.value)) for each in arguments]
        self._layout = "".join("P" if each.length else TYPES[each.type].code for each in arguments)
        self.signature = [(each.name, each.type, each.length is not None) for each in arguments]
        self.expressions = [*self._grid, *self._block, self._shared, *(v for _, v in self._arguments if v)]

    def __call__(self, scope: Scope) -> Call:
        shape = Shape(
            _dimensions(self._grid, scope), _dimensions(self._block, scope), whole(self._shared, scope, 0, 2**31)
        )
        values = (
            argument.name if value is None else _scalar(argument, code, value(scope))
            for (argument, value), code in zip(self._arguments, self._layout, strict=True)
        )
        return Call(shape, self._layout, tuple(values))


def _dimensions(expressions: Sequence[Expression], scope: Scope) -> Dimensions:
    x, y, z = [*(whole(expression, scope, 1, 2**31) for expression in expressions), 1, 1][:3]
    return x, y, z


def _scalar(argument: Argument, code: str, value: Any) -> Value:
    number: Value = int(value) if isinstance(value, float) and value.is_integer() else value
    try:
        struct.pack(code, number)
    except (struct.error, OverflowError):
        raise InputError(f"the argument {argument.name} is {argument.type}, which cannot hold {value!r}") from None
    return number
