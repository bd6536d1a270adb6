"""Expressions in Python's syntax that can compute and do nothing else.

A name may stand for one value or for a column with a value for each configuration, so one walk of the
tree judges a million configurations. Either way the result is what Python would give.
"""

import ast
import functools
import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from tuner.errors import InputError, choose
from tuner.space.operations import FUNCTIONS, OPERATORS, bounded, is_column, negate

MAX_LENGTH = 65_536
MAX_STEPS = 500_000

_SYNTAX = (
    *(ast.Constant, ast.Name, ast.List, ast.Tuple, ast.ListComp, ast.comprehension, ast.Call),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.And, ast.Or, ast.Load, ast.Store),
    *OPERATORS,
)
_SPELLINGS = {
    "&&": "`and` for `&&`",
    r"\|\|": "`or` for `||`",
    "!(?!=)": "`not` for `!`",
    "(?<![=!<>])=(?![=<>])": "`==` to compare",
}


class Expression:
    """A checked expression. `names` are those of `known` that it uses."""

    def __init__(self, source: str | float, known: Collection[str]) -> None:
        self.text = " ".join(str(source).split())
        try:
            if len(self.text) > MAX_LENGTH:
                raise ValueError(f"it is longer than {MAX_LENGTH:,} characters")
            self.tree = ast.parse(self.text, mode="eval").body
            self.names = _resolve_names(self.tree, known)
        except SyntaxError as error:
            hints = [f"; write {ours}" for theirs, ours in _SPELLINGS.items() if re.search(theirs, self.text)]
            raise self._error(error.msg + "".join(hints)) from None
        except (RecursionError, MemoryError):
            raise self._error("it is nested too deeply") from None
        except (ValueError, InputError) as error:
            raise self._error(error) from None

    def __call__(self, scope: "Scope") -> Any:
        try:
            return _evaluate(self.tree, scope)
        except RecursionError:
            raise self._error("it is nested too deeply") from None
        except (ValueError, TypeError, OverflowError) as error:
            raise self._error(error) from None

    @functools.cached_property
    def conjuncts(self) -> list["Expression"]:
        """The operands, if it is an `and`."""
        if not (isinstance(self.tree, ast.BoolOp) and isinstance(self.tree.op, ast.And)):
            return []
        return [Expression(ast.get_source_segment(self.text, part) or "", self.names) for part in self.tree.values]

    def _error(self, cause: object) -> InputError:
        shown = self.text if len(self.text) <= 200 else f"{self.text[:200]}..."
        return InputError(f"in `{shown}`: {cause}")


parse = functools.lru_cache(4096)(Expression)
"""For `known` names that can be hashed. Each shape of a study has the same expressions."""


def reach(names: Iterable[str], definitions: Mapping[str, Expression]) -> set[str]:
    """These names, and all that their definitions use."""
    found, waiting = set(), list(names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += definitions[name].names if name in definitions else ()
    return found


class Scope:
    """The values of names, with definitions worked out when first needed."""

    def __init__(self, values: Mapping[str, Any], definitions: Mapping[str, Expression] | None = None) -> None:
        self._given, self._values = values, dict[str, Any]()
        self._definitions = definitions or {}
        self.steps: Iterator[int] = itertools.count()

    def __getitem__(self, name: str) -> Any:
        if name not in self._values:
            defined = name in self._definitions and name not in self._given
            self._values[name] = self._definitions[name](self) if defined else self._given[name]
        return self._values[name]


class _Inner(Scope):
    """A scope with a loop variable bound, or with only some of the rows."""

    def __init__(self, outer: Scope, values: Mapping[str, Any], mask: Any) -> None:
        super().__init__(values, outer._definitions)
        self._outer, self._mask, self.steps = outer, mask, outer.steps

    def __getitem__(self, name: str) -> Any:
        # A definition may divide by zero on the rows that are masked out, so it is worked out anew.
        if name in self._given or (self._mask is not None and name in self._definitions):
            return super().__getitem__(name)
        return self._outer[name] if self._mask is None else _take(self._outer[name], self._mask)


def _take(value: Any, mask: Any) -> Any:
    if isinstance(value, list):
        return [_take(item, mask) for item in value]
    return value[mask] if is_column(value) else value


def _resolve_names(tree: ast.expr, known: Collection[str]) -> frozenset[str]:
    """Refuse all syntax but `_SYNTAX`, and spell each name as `known` does."""
    used = set()

    def visit(node: ast.AST, local: frozenset[str]) -> None:
        if not isinstance(node, _SYNTAX):
            raise ValueError(f"{type(node).__name__} is not allowed in an expression")
        children = list(ast.iter_child_nodes(node))
        match node:
            case ast.Constant(value=int() | float() as number):
                bounded(number)
            case ast.Constant(value=value) if not isinstance(value, str):
                raise ValueError(f"{value!r} is neither a number nor a string")
            case ast.Call(func=ast.Name() as function):
                function.id = choose(function.id, FUNCTIONS, "function")
                children.remove(function)
            case ast.Call():
                raise ValueError(f"only these can be called: {', '.join(FUNCTIONS)}")
            case ast.ListComp(generators=loops):
                children = [node.elt]
                for loop in loops:
                    if not isinstance(loop.target, ast.Name):
                        raise ValueError("a loop takes one name")
                    visit(loop.iter, local)
                    local |= {loop.target.id}
                    children += loop.ifs
            case ast.Name() if node.id not in local:
                node.id = choose(node.id, known, "name")
                used.add(node.id)
        for child in children:
            visit(child, local)

    visit(tree, frozenset())
    return frozenset(used)


def _evaluate(node: ast.expr, scope: Scope) -> Any:
    if next(scope.steps) > MAX_STEPS:
        raise ValueError(f"it takes more than {MAX_STEPS:,} steps")
    match node:
        case ast.Name():
            return scope[node.id]
        case ast.Constant():
            return node.value
        case ast.BinOp():
            return OPERATORS[type(node.op)](_evaluate(node.left, scope), _evaluate(node.right, scope))
        case ast.Call(func=ast.Name(id=function)):
            result = FUNCTIONS[function](*(_evaluate(argument, scope) for argument in node.args))
            if isinstance(result, list):  # Building a list is as many steps as it has items.
                next(itertools.islice(scope.steps, len(result), None))
            return result
        case ast.UnaryOp():
            return OPERATORS[type(node.op)](_evaluate(node.operand, scope))
        case ast.Compare(ops=[comparison, *further], comparators=[right, *others]):
            holds = OPERATORS[type(comparison)](_evaluate(node.left, scope), _evaluate(right, scope))
            if not further:
                return holds
            return _branch(holds, ast.Compare(right, further, others), ast.Constant(False), scope)
        case ast.BoolOp(values=[first, *rest]):
            left = _evaluate(first, scope)
            if not rest:
                return left
            right = ast.BoolOp(node.op, rest)
            if isinstance(node.op, ast.And):
                return _branch(left, right, left, scope)
            return _branch(left, left, right, scope)
        case ast.IfExp():
            return _branch(_evaluate(node.test, scope), node.body, node.orelse, scope)
        case ast.List() | ast.Tuple():
            return [_evaluate(item, scope) for item in node.elts]
        case ast.ListComp():
            return [_evaluate(node.elt, inner) for inner in _loop(node.generators, scope)]
    raise AssertionError(node)


def _branch(test: Any, chosen: Any, other: Any, scope: Scope) -> Any:
    """`chosen if test else other`. A side that is still a tree runs only on the rows that take it."""
    if not is_column(test):
        side = chosen if test else other
        return _evaluate(side, scope) if isinstance(side, ast.expr) else side
    parts = [
        (mask, _evaluate(side, _Inner(scope, {}, mask)) if isinstance(side, ast.expr) else _take(side, mask))
        for side, mask in ((chosen, test.astype(bool)), (other, negate(test)))
        if mask.any()
    ]
    if any(isinstance(part, list) for _, part in parts):
        raise ValueError("a parameter cannot choose between lists; put the condition on each item")
    types = [np.asarray(part).dtype for _, part in parts]
    numeric = all(dtype.kind in "bif" for dtype in types)
    result = np.empty(len(test), np.result_type(bool, *types) if numeric else object)
    for mask, part in parts:
        result[mask] = part
    return result


def _loop(loops: list[ast.comprehension], scope: Scope) -> Iterator[Scope]:
    if not loops:
        yield scope
        return
    loop = loops[0]
    items = _evaluate(loop.iter, scope)
    if not isinstance(items, list) or not isinstance(loop.target, ast.Name):
        raise ValueError("a loop needs a list")
    for item in items:
        inner = _Inner(scope, {loop.target.id: item}, None)
        tests = [_evaluate(test, inner) for test in loop.ifs]
        if any(map(is_column, tests)):
            raise ValueError("a loop's condition cannot use a parameter; make it a constraint")
        if all(tests):
            yield from _loop(loops[1:], inner)
