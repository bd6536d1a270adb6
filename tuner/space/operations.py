"""The operators and functions of expressions. Each takes single values or whole NumPy columns."""

import ast
import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

MAX_MAGNITUDE = 2**62
MAX_LIST = 65_536

Operation = Callable[..., Any]


def is_column(value: Any) -> bool:
    return isinstance(value, np.ndarray)


def _number(value: Any) -> Any:
    if is_column(value) and value.dtype.kind in "bif":
        return value.astype(np.int64) if value.dtype.kind == "b" else value
    if isinstance(value, int | float):
        return value
    raise ValueError("arithmetic needs numbers")


def bounded(value: Any) -> Any:
    """Refuse what a column of 64-bit integers would silently wrap."""
    if not (np.abs(value).max(initial=0) if is_column(value) else abs(value)) < MAX_MAGNITUDE:
        raise ValueError("a number is undefined or beyond 2**62")
    return value


def _short(items: Any) -> list[Any]:
    if len(items) > MAX_LIST:
        raise ValueError(f"a list is longer than {MAX_LIST:,}")
    return list(items)


def _arithmetic(operation: Operation) -> Operation:
    return lambda *operands: bounded(operation(*map(_number, operands)))


def _division(operation: Operation) -> Operation:
    def divide(left: Any, right: Any) -> Any:
        if not (right.all() if is_column(right) else right):
            raise ValueError("division by zero")
        return operation(left, right)

    return _arithmetic(divide)


def _add(left: Any, right: Any) -> Any:
    if isinstance(left, list) and isinstance(right, list):
        return _short(left + right)
    return bounded(_number(left) + _number(right))


def _multiply(left: Any, right: Any) -> Any:
    bounded(left * 1.0 * right)
    return left * right


def _power(base: Any, exponent: Any) -> Any:
    with np.errstate(all="ignore"):
        estimate = bounded(np.float_power(base, exponent))
    if np.all(exponent >= 0):
        return base**exponent
    return estimate if is_column(estimate) else float(estimate)


def _either(single: Operation, column: Operation) -> Operation:
    def apply(*operands: Any) -> Any:
        if any(map(is_column, operands)):
            with np.errstate(all="ignore"):
                return column(*operands)
        return single(*operands)

    return _arithmetic(apply)


def _rounding(single: Operation, column: Operation) -> Operation:
    return _either(single, lambda value: column(value).astype(np.int64))


def _fold(pair: Operation) -> Operation:
    return lambda *items: functools.reduce(pair, items[0] if len(items) == 1 else items)


def _contains(item: Any, items: Any) -> Any:
    if not isinstance(items, list):
        raise ValueError("'in' needs a list")
    return functools.reduce(operator.or_, (item == other for other in items), False)


def negate(value: Any) -> Any:
    return ~value.astype(bool) if is_column(value) else not value


OPERATORS: dict[type[ast.AST], Operation] = {
    ast.Add: _add,
    ast.Sub: _arithmetic(operator.sub),
    ast.Mult: _arithmetic(_multiply),
    ast.Div: _division(operator.truediv),
    ast.FloorDiv: _division(operator.floordiv),
    ast.Mod: _division(operator.mod),
    ast.Pow: _arithmetic(_power),
    ast.LShift: _arithmetic(lambda left, right: _multiply(left, _power(2, right))),
    ast.RShift: _arithmetic(operator.rshift),
    ast.BitAnd: _arithmetic(operator.and_),
    ast.BitOr: _arithmetic(operator.or_),
    ast.BitXor: _arithmetic(operator.xor),
    ast.USub: _arithmetic(operator.neg),
    ast.UAdd: _arithmetic(operator.pos),
    ast.Not: negate,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: _contains,
    ast.NotIn: lambda item, items: negate(_contains(item, items)),
}

FUNCTIONS: dict[str, Operation] = {
    "abs": _arithmetic(abs),
    "ceil": _rounding(math.ceil, np.ceil),
    "floor": _rounding(math.floor, np.floor),
    "int": _rounding(int, np.trunc),
    "round": _rounding(round, np.round),
    "log2": _either(math.log2, np.log2),
    "sqrt": _either(math.sqrt, np.sqrt),
    "min": _fold(_either(min, np.minimum)),
    "max": _fold(_either(max, np.maximum)),
    "range": lambda *bounds: _short(range(*bounds)),
    "list": _short,
}
