"""Simplifies and evaluates a draft's formulas."""

import ast
import math
import re
from collections.abc import Iterator, Mapping

from tuner.errors import InputError
from tuner.records import Value
from tuner.space.expression import Expression, Scope

_CALLED = ("min", "max", "ceil", "floor", "abs", "int")
_WIDTH = re.compile(r"(?i)width|cols|^w$|(\bn|_|dim)x\b")
TYPICAL = {"WARP": 32}
_LARGE = 2**20


class Unreadable(Exception):
    """The expression does what a section's cannot."""


def names_in(*formulas: str) -> list[str]:
    words = re.findall(r"\b[^\W\d]\w*", " ".join(formulas))
    return [word for word in dict.fromkeys(words) if word not in (*_CALLED, "if", "else", "and", "or", "not")]


def tidied(text: str) -> str:
    """With no needless parentheses, and as one number if it has no names."""
    try:
        expression = Expression(ast.unparse(ast.parse(text, mode="eval")), names_in(text))
        return (
            expression.text if names_in(text) else str(expression(Scope({}))).replace("True", "1").replace("False", "0")
        )
    except (SyntaxError, ValueError, InputError):
        raise Unreadable from None


def replaced(formula: str, values: Mapping[str, Value]) -> str:
    return tidied(re.sub(r"\w+", lambda word: f"({values[word[0]]})" if word[0] in values else word[0], formula))


def evaluated(formula: str, values: Mapping[str, Value | None]) -> float:
    """A name with no number counts as large. NaN if the formula has no value."""
    values = {**TYPICAL, **values}
    numbers = {name: value if isinstance(value := values.get(name), int) else _LARGE for name in names_in(formula)}
    try:
        return float(replaced(formula, numbers))
    except (Unreadable, ValueError):
        return math.nan


def quotient(formula: str) -> tuple[str, str] | None:
    """The two sides of a formula that is a division rounded down."""
    node = ast.parse(formula, mode="eval").body
    is_division = isinstance(node, ast.BinOp) and isinstance(node.op, ast.FloorDiv)
    return (ast.unparse(node.left), ast.unparse(node.right)) if is_division and isinstance(node, ast.BinOp) else None


def shape_of(size: str, itemsize: int) -> list[str]:
    """The sides of a buffer of this many bytes. A matrix has its width last."""
    factors = [*_factors(ast.parse(size, mode="eval").body)]
    number = math.prod(int(each) for each in factors if each.isdigit())
    sides, common = [each for each in factors if not each.isdigit()], math.gcd(number, itemsize)
    if len(sides) == 2 and _WIDTH.search(sides[0]):
        sides.reverse()
    sides += [str(number // common)] * (number != common or not sides)
    return sides if common == itemsize else [tidied(f"{product(*sides)} // {itemsize // common}")]


def product(*factors: str) -> str:
    return tidied(" * ".join(f"({each})" for each in factors if each != "1") or "1")


def _factors(node: ast.expr) -> Iterator[str]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        yield from (*_factors(node.left), *_factors(node.right))
    else:
        yield ast.unparse(node)
