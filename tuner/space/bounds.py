"""Whether a constraint can still hold while some of its parameters are open, by interval arithmetic.

Without this, `A * B * C * D <= 64` would rule nothing out until all four had been multiplied together.
"""

import ast
import functools
import itertools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tuner.space.expression import Expression

Interval = tuple[Any, Any]
"""The least and the greatest value, each one float or a column of them."""

UNKNOWN: Interval = (-np.inf, np.inf)
_EXACT = 2.0**52

_ARITHMETIC = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
}
_ROUNDING = {"ceil": np.ceil, "floor": np.floor}
_EXTREMES = {"min": np.minimum, "max": np.maximum}


def interval(low: Any, high: Any) -> Interval:
    """Widened where a float would round a whole number, and where an end is a word or undefined."""
    if np.asarray(low).dtype.kind not in "bif":
        return UNKNOWN
    return (
        np.where(low > -_EXACT, np.minimum(low, _EXACT), -np.inf),
        np.where(high < _EXACT, np.maximum(high, -_EXACT), np.inf),
    )


class Bounds:
    """`given` has the interval of each name that is not one of the `definitions`."""

    def __init__(self, given: Callable[[str], Interval], definitions: Mapping[str, Expression]) -> None:
        self._given, self._definitions = given, definitions
        self._found: dict[str, Interval] = {}

    def may_hold(self, test: Expression) -> Any:
        """False only where the test fails whatever the open parameters turn out to be."""
        with np.errstate(all="ignore"):
            try:
                return self._may_hold(test.tree)
            except RecursionError:
                return True

    def _may_hold(self, node: ast.expr) -> Any:
        match node:
            case ast.BoolOp():
                either = np.logical_and if isinstance(node.op, ast.And) else np.logical_or
                return functools.reduce(either, map(self._may_hold, node.values))
            case ast.Compare():
                sides = itertools.pairwise(map(self._of, [node.left, *node.comparators]))
                return functools.reduce(np.logical_and, map(_may_compare, node.ops, sides))
        return True

    def _of(self, node: ast.expr) -> Interval:
        match node:
            case ast.Name(id=name):
                if name not in self._found:
                    definition = self._definitions.get(name)
                    self._found[name] = self._of(definition.tree) if definition else self._given(name)
                return self._found[name]
            case ast.Constant():
                return interval(node.value, node.value)
            case ast.BinOp() if operation := _ARITHMETIC.get(type(node.op)):
                left, (low, high) = self._of(node.left), self._of(node.right)
                if isinstance(node.op, ast.Div | ast.FloorDiv):
                    low = np.where(low * high > 0, low, np.nan)  # A divisor that can be zero leaves no bound.
                corners = [operation(one, other) for one in left for other in (low, high)]
                return interval(functools.reduce(np.minimum, corners), functools.reduce(np.maximum, corners))
            case ast.Call(func=ast.Name(id=name), args=[only]) if name in _ROUNDING:
                low, high = map(_ROUNDING[name], self._of(only))
                return low, high
            case ast.Call(func=ast.Name(id=name), args=[_, _, *_]) if name in _EXTREMES:
                lows, highs = zip(*map(self._of, node.args), strict=True)
                return functools.reduce(_EXTREMES[name], lows), functools.reduce(_EXTREMES[name], highs)
        return UNKNOWN


def _may_compare(comparison: ast.cmpop, sides: tuple[Interval, Interval]) -> Any:
    (low, high), (other_low, other_high) = sides
    match comparison:
        case ast.Lt() | ast.LtE():
            return low <= other_high
        case ast.Gt() | ast.GtE():
            return high >= other_low
        case ast.Eq():
            return (low <= other_high) & (high >= other_low)
    return True
