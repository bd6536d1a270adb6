"""The configurations to choose among. A study holds a value as a number or as text, and a call needs the real one."""

import functools
import importlib
import inspect
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from tuner.errors import InputError, check_type, choose
from tuner.records import Config, Value
from tuner.workloads.function.fingerprint import Fingerprint, digest
from tuner.workloads.function.origin import is_triton

if TYPE_CHECKING:
    from tuner.space.space import Space

Rule = str | Callable[..., object]
_ABSENT = "default"
_CONFIG_OPTIONS = ("num_warps", "num_stages", "num_ctas", "maxnreg")
_MOST_LISTED = 10**6


class Choice(NamedTuple):
    values: dict[str, Any]
    hook: Callable[[dict[str, Any]], object] | None
    given: Any
    """As `best_config` shows it."""


def _plain(value: Any) -> Any:
    return value.item() if type(value).__module__ == "numpy" and hasattr(value, "item") else value


def label(value: Any) -> Value:
    value = value.value if is_triton(value, "constexpr") else value
    value = _plain(value)
    if type(value) in (bool, int, str) or (type(value) is float and math.isfinite(value)):
        return int(value) if isinstance(value, bool) else value
    if callable(value) or " at 0x" in str(value):
        return f"{getattr(value, '__name__', type(value).__name__)}-{digest(Fingerprint().of(value))[:6]}"
    return str(value)


def choice_of(given: Any, for_kernel: bool) -> Choice:
    if is_triton(given, "Config"):
        return Choice(given.all_kwargs() if for_kernel else dict(given.kwargs), given.pre_hook, given)
    check_type("each of configs", given, Mapping, "a triton.Config or a dict")
    if not for_kernel:
        return Choice(dict(given), None, dict(given))
    given = {name: _plain(value) for name, value in given.items()}  # Triton takes none of NumPy's numbers.
    constants = {name: value for name, value in given.items() if name not in _CONFIG_OPTIONS}
    shown = importlib.import_module("triton").Config(constants, **{name: given.get(name) for name in _CONFIG_OPTIONS})
    return Choice(dict(given), None, shown)


class ListedChoices:
    def __init__(self, choices: Sequence[Choice], names: Iterable[str]) -> None:
        """`names` are those of the whole list, of which these may be what pruning has left."""
        hooks = [label(choice.hook) for choice in choices]
        self.names = [*dict.fromkeys([*names, *(name for choice in choices for name in choice.values)])]
        rows = [[label(choice.values.get(name, _ABSENT)) for name in self.names] for choice in choices]
        if len({*hooks}) > 1:
            self.names, rows = [*self.names, "pre_hook"], [[*row, hook] for row, hook in zip(rows, hooks, strict=True)]
        self._choices = dict(zip(map(tuple, rows), choices, strict=True))
        self.code, self.facts = sorted({*hooks}, key=str), [*self._choices]

    def __getitem__(self, config: Config) -> Choice:
        return self._choices[config]

    def allows(self, config: Config, arguments: Mapping[str, Any]) -> bool:
        return config in self._choices

    def defaults(self, arguments: Mapping[str, Any], count: int) -> list[Config]:
        return [*self._choices][:count]

    def space(self, arguments: Mapping[str, Any]) -> "Space":
        from tuner.space.space import Space

        return Space.from_configs(self.names, [*self._choices])


class ProductChoices:
    code = ()

    def __init__(self, parameters: Mapping[str, Iterable[Any]], rules: Sequence[Rule], for_kernel: bool) -> None:
        check_type("parameters", parameters, Mapping, 'a dict like {"BLOCK": [64, 128]}')
        self.names, self._rules, self._for_kernel = [*parameters], rules, for_kernel
        self._values: list[dict[Value, Any]] = []
        for name, values in parameters.items():
            listed = [*values] if isinstance(values, Iterable) and not isinstance(values, str) else [values]
            if not listed:
                raise InputError(f"the parameter {name} has no values")
            self._values.append({label(value): value for value in listed})
        for rule in rules:
            if not (isinstance(rule, str) or callable(rule)):
                raise InputError(f'a constraint must be text like "BM * BN <= 4096", or a function; not {rule!r}')

    def __getitem__(self, config: Config) -> Choice:
        values = {name: known[each] for name, known, each in zip(self.names, self._values, config, strict=True)}
        return choice_of(values, self._for_kernel)

    @property
    def facts(self) -> object:
        return [[*each] for each in self._values], Fingerprint().of(tuple(self._rules))

    def mentions(self, names: Iterable[str]) -> list[str]:
        """Those of these arguments that a constraint uses."""
        words = {word for rule in self._rules for word in self._other_words(rule)}
        return [name for name in names if name.casefold() in words]

    def rules_about(self, names: Iterable[str]) -> tuple[list[str], list[Rule]]:
        """The constraints that use any of these arguments: those that are text, and those that are functions."""
        folded = {name.casefold() for name in names}
        rules = [rule for rule in self._rules if folded & self._other_words(rule)]
        return [rule for rule in rules if isinstance(rule, str)], [rule for rule in rules if callable(rule)]

    def _other_words(self, rule: Rule) -> set[str]:
        words = re.findall(r"\w+", rule) if isinstance(rule, str) else _wanted(rule)
        return {word.casefold() for word in words if word not in self.names}

    def allows(self, config: Config, arguments: Mapping[str, Any]) -> bool:
        """Whether the space has it, without listing the space."""
        from tuner.space.expression import Expression, Scope

        if not all(each in known for each, known in zip(config, self._values, strict=True)):
            return False
        values = {**_constants(arguments), **dict(zip(self.names, config, strict=True))}
        tests = [Expression(rule, values) for rule in self._rules if isinstance(rule, str)]
        try:
            if not all(test(Scope(values)) for test in tests):
                return False
        except InputError:  # It divides by zero.
            return False
        return all(self._holds(rule, _wanted(rule), arguments, config) for rule in self._rules if callable(rule))

    def defaults(self, arguments: Mapping[str, Any], count: int) -> list[Config]:
        space = self.space(arguments)
        return space.configs(space.all_or_sample(count)[:count])

    def space(self, arguments: Mapping[str, Any]) -> "Space":
        from tuner.space.expression import Expression
        from tuner.space.product import Axis, Constraint
        from tuner.space.space import Space

        axes = [Axis(name, len(values), tuple(values)) for name, values in zip(self.names, self._values, strict=True)]
        constants = _constants(arguments)

        def constraint(test: Expression, text: str) -> Constraint:
            levels = {self.names.index(name) + 1 for name in test.names if name in self.names}
            return Constraint(test, levels, text, [constraint(part, text) for part in test.conjuncts])

        texts = [rule for rule in self._rules if isinstance(rule, str)]
        known = [*self.names, *constants]
        space = Space(axes, [constraint(Expression(t, known), f"the constraint `{t}`") for t in texts], constants)
        if not (functions := [rule for rule in self._rules if callable(rule)]):
            return space
        if space.points is None or len(space.points) > _MOST_LISTED:
            raise InputError("the space is too large for a constraint that is a function; write it as text")
        points = space.points
        for function in functions:
            test = functools.partial(self._holds, function, _wanted(function), arguments)
            if not len(points := points[[*map(test, space.configs(points))]]):
                raise InputError(f"the space is empty: no configuration meets the constraint {function.__name__}")
        return Space(axes, points=points)

    def _holds(
        self, rule: Callable[..., object], wanted: list[str], arguments: Mapping[str, Any], config: Config
    ) -> bool:
        known = {**arguments, **{name: v[each] for name, v, each in zip(self.names, self._values, config, strict=True)}}
        return bool(rule(**{name: known[choose(name, known, "name in a constraint")] for name in wanted}))


def _constants(arguments: Mapping[str, Any]) -> dict[str, Value]:
    return {name: label(each) for name, each in arguments.items() if isinstance(each, int | float | str)}


def _wanted(function: Callable[..., object]) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.default is each.empty and each.kind is not each.VAR_KEYWORD]


Choices = ListedChoices | ProductChoices
