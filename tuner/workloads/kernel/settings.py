"""Reads the text of a `--set` as the value that a section file would give."""

import ast
import contextlib
import itertools
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from tuner.errors import InputError
from tuner.records import Value
from tuner.space.expression import Expression
from tuner.space.floats import carried
from tuner.space.operations import MAX_LIST
from tuner.space.steps import expand_steps
from tuner.space.values import exact_value
from tuner.workloads.kernel.schema import Spec

_QUOTED = r"\"[^\"]*\"|'[^']*'"
_GROUP = rf"{_QUOTED}|\([^()]*\)|\[[^][]*\]"
_TEMPLATE = r"(?<=\w)\s*<[^<>]*>"
_C_NUMBER = re.compile(r"(\d+\.?\d*(e\d+)?f|(0x[\da-f]+|\d+)(ul{0,2}|l{1,2}u?))", re.IGNORECASE)


class _Formula(str):
    """An item that is an expression, and not a word."""


def takes_words(spec: Spec, name: str) -> bool:
    given = spec.parameters[name]
    if not isinstance(given, str):
        return any(isinstance(value, str) for value in given)
    texts, seen = [given], set[str]()
    for text in texts:
        with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            for leaf in carried(ast.parse(" ".join(text.split()), mode="eval")):
                if isinstance(leaf, ast.Constant) and isinstance(leaf.value, str):
                    return True
                if isinstance(leaf, ast.Name) and leaf.id in spec.define.keys() - seen:
                    seen.add(leaf.id)
                    texts.append(spec.define[leaf.id])
    return False


def unquoted(text: str) -> str:
    return text.strip()[1:-1] if re.fullmatch(_QUOTED, text.strip()) else text


def split_values(text: str, words: bool) -> Any:
    """A list, a range's table, or an expression. A bare name is a word only if the parameter takes `words`."""
    try:
        if text.lstrip().startswith("{"):
            return tomllib.loads(f"values = {text}")["values"]
        items = list(itertools.islice(_items(unquoted(text), words), MAX_LIST + 1))
    except (ValueError, RecursionError) as error:
        raise InputError(f"--set {text}: {error}") from None
    if not any(isinstance(item, _Formula) for item in items):
        return items
    return ", ".join(item if isinstance(item, _Formula) else repr(item) for item in items)


def _items(text: str, words: bool) -> Iterator[Value]:
    for piece in re.finditer(r"[^,;]+", _masked(text, words)):
        item = text[piece.start() : piece.end()].strip()
        is_list = item[:1] + item[-1:] == "[]" and not re.search(r"[][]|\bfor\b", _masked(item[1:-1], words))
        if is_list:
            yield from _items(item[1:-1], words)
        elif re.match(r"[-+.\d][-+.\de\s]*:", item):
            yield from expand_steps(item)
        elif item:
            yield from _values(item, words)


def _masked(text: str, words: bool) -> str:
    """With what is in quotes or brackets made plain, so that its commas separate nothing."""
    for pattern in (_QUOTED, f"{_GROUP}|{_TEMPLATE}" if words else _GROUP):
        count = 1
        while count:
            text, count = re.subn(pattern, lambda group: "_" * len(group[0]), text)
    return text


def _values(item: str, words: bool) -> list[Value]:
    if unquoted(item) != item:
        return [unquoted(item)]
    value = _value(item)
    if isinstance(value, int | float) or _C_NUMBER.fullmatch(item):
        return [item if value is None else value]
    if _parses(item):
        return [item if words and value and not re.search(r"\sif\s", item) else _Formula(item)]
    if words:
        return [item]
    numbers = [number for each in item.split() if isinstance(number := _value(each), int | float)]
    return [*numbers] if len(numbers) == len(item.split()) else [_Formula(item)]


def _value(text: str) -> Value | None:
    try:
        return exact_value(text)
    except ValueError:
        return None


def _parses(text: str) -> bool:
    try:
        Expression(text, re.findall(r"\w+", text))
    except InputError:
        return False
    return True
