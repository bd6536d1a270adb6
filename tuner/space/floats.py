"""Tells a float that is meant, like `2.0` or `0.5 * N`, from one that a division leaves, like that of `N / 4`."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from tuner.records import Header, Trial, Value

LITERAL = "."
"""Among the sources of a result's floats, which are otherwise parameters: a float in the expression's own text."""
_WHOLE = ("ceil", "floor", "int", "round", "range")


def carried(node: ast.AST) -> Iterator[ast.Constant | ast.Name]:
    """The constants and names whose type can pass to the result."""
    match node:
        case ast.Constant() | ast.Name():
            yield node
            return
        case ast.Compare() | ast.UnaryOp(op=ast.Not()) | ast.BinOp(op=ast.FloorDiv()):
            return
        case ast.Call(func=ast.Name(id=function)):
            children: list[ast.AST] = [] if function in _WHOLE else [*node.args]
        case ast.IfExp():
            children = [node.body, node.orelse]
        case ast.comprehension():
            children = [node.iter]
        case _:
            children = [*ast.iter_child_nodes(node)]
    for child in children:
        yield from carried(child)


def is_whole_float(value: object) -> bool:
    return isinstance(value, float) and value.is_integer()


def typed(value: Any, sources: Collection[str], values: Mapping[str, Value]) -> Any:
    """A whole result is an integer, unless one of its `sources` is a float where the parameters have these values."""
    if is_whole_float(value) and not any(name == LITERAL or isinstance(values[name], float) for name in sources):
        return int(value)
    return value


def compiled_values(header: Header, trial: Trial) -> dict[str, Value]:
    """`header.values_of(trial)`, with each macro as the number that was compiled: 2.0 for a float, and else 2.

    A trial holds a definition as its expression left it, so that of `N / 4` may be 2.0. A meant float is held as text.
    """
    values = header.values_of(trial)
    for name in (values.keys() & header.macros).difference(header.parameters):
        is_float = isinstance(text := values[name], str) and re.fullmatch(r"-?\d(\d*\.0|[.\d]*e\+\d+)", text)
        values[name] = float(values[name]) if is_float else typed(values[name], (), {})
    return values
