"""The names that a section's expressions may use, and the space that its parameters span."""

import ast
import functools
import graphlib
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from tuner.errors import InputError
from tuner.records import Config, DeviceInfo, Value
from tuner.space.expression import Expression, Scope, parse, reach
from tuner.space.floats import LITERAL, carried, typed
from tuner.space.operations import MAX_LIST
from tuner.space.product import Axis, Constraint, as_list
from tuner.space.space import Space
from tuner.space.values import exact_value, parse_value
from tuner.workloads.kernel.schema import Spec

CHECKING = "CHECKING"


def device_constants(device: DeviceInfo) -> dict[str, Value]:
    return {
        "ARCH": device.arch,
        "BACKEND": device.backend,
        "GPU": int(device.is_gpu),
        "CUS": device.cus,
        "WARP": device.warp,
        "SHARED_MEMORY": device.shared_memory,
        "CACHE": device.last_cache,
        CHECKING: 0,
    }


class Names:
    """Constants, parameters and definitions. A parameter hides a definition or a constant of its name."""

    def __init__(self, spec: Spec, device: DeviceInfo, order: Iterable[str] | None = None) -> None:
        self._spec = spec
        self.constants = device_constants(device)
        self.sizes: dict[str, Value] = {}
        for name, text in spec.sizes.items():
            size = Expression(text, self.constants)(Scope(self.constants))
            if not isinstance(size, int | float) or size <= 0:
                raise InputError(f"the size {name} must be one number above zero, not {text}")
            self.sizes[name] = self.constants[name] = parse_value(size)
        self.known = frozenset([*self.constants, *spec.parameters, *spec.define])
        self.definitions = {name: self.parse(text) for name, text in spec.define.items() if name not in spec.parameters}
        for launch, keys in zip(spec.launches, spec.overrides, strict=True):
            self.definitions |= {key: self.parse(launch.override[name]) for name, key in keys.items()}
        for name in self.constants.keys() & {*spec.parameters, *spec.define}:
            del self.constants[name]
        self._formulas = {name: self.parse(text) for name, text in spec.parameters.items() if isinstance(text, str)}
        self.expressions = {**self.definitions, **self._formulas}
        self._refuse_circles()
        self.parameters = tuple(order or self._order())
        self._float_sources: dict[str, frozenset[str]] = {}

    def parse(self, text: str) -> Expression:
        return parse(text, self.known)

    def reach(self, names: Iterable[str]) -> set[str]:
        """These names, and all that their definitions use."""
        return reach(names, self.definitions)

    def listed(self, name: str) -> tuple[Value, ...]:
        """A parameter's values. There are none for a formula, or for any other name."""
        return self._values[name] if name in self._spec.parameters and not self._follows(name) else ()

    def behind(self, names: Iterable[str]) -> set[str]:
        """These names, and all that their definitions and formulas use."""
        return reach(names, self.expressions)

    def float_sources(self, name: str) -> frozenset[str]:
        """The parameters that may make a definition's or a formula's result a float, and `LITERAL` if its text does."""
        if name not in self._float_sources:
            found: set[str] = set()
            expression = self.expressions.get(name)
            for leaf in carried(expression.tree) if expression else ():
                if isinstance(leaf, ast.Constant):
                    found.update([LITERAL] * isinstance(leaf.value, float))
                elif expression and leaf.id in expression.names:
                    found.update(
                        self.float_sources(leaf.id) if leaf.id in self.definitions else self._if_float(leaf.id)
                    )
            self._float_sources[name] = frozenset(found)
        return self._float_sources[name]

    def _if_float(self, name: str) -> list[str]:
        may_be = self.float_sources(name) if self._follows(name) else float in map(type, self.listed(name))
        return [name] if may_be else []

    def parameters_in(self, expression: Expression) -> set[str]:
        return self.reach(expression.names) & self._spec.parameters.keys()

    def scope(self, config: Config, **more: Value) -> Scope:
        return Scope({**self.constants, **dict(zip(self.parameters, config, strict=True)), **more}, self.definitions)

    def space(self, compiled: set[str], limits: Mapping[str, Expression]) -> Space:
        """`limits` are further constraints, each under the words that describe it."""
        tests = {
            f"the constraint `{text}`" if name == text else f"the constraint {name} (`{text}`)": self.parse(text)
            for name, text in self._spec.constraints.items()
        }
        constraints = [self._constraint(test, label) for label, test in {**tests, **limits}.items()]
        axes = [self._axis(name, name in compiled) for name in self.parameters]
        keys = [*map(self.parse, self._spec.distinct)]
        # A parameter that `distinct` does not speak of always makes a difference.
        unspoken = set(self.parameters).difference(*map(self.parameters_in, keys)) if keys else ()
        return Space(axes, constraints, self.constants, self.definitions, [*keys, *map(self.parse, unspoken)])

    def allows_order(self, order: Sequence[str]) -> bool:
        """Whether each parameter comes after those that its values follow from."""
        return all(self._follows(name) <= set(order[:place]) for place, name in enumerate(order))

    def _order(self) -> list[str]:
        """As written, but formulas come last, and each after those that it uses."""
        written = sorted(self._spec.parameters, key=lambda name: bool(self._follows(name)))
        order: list[str] = []
        while written:
            order.append(next(name for name in written if self._follows(name) <= set(order)))
            written.remove(order[-1])
        return order

    def _constraint(self, test: Expression, label: str) -> Constraint:
        levels = {self.parameters.index(name) + 1 for name in self.parameters_in(test)}
        return Constraint(test, levels, label, [self._constraint(part, label) for part in test.conjuncts])

    def _follows(self, parameter: str) -> set[str]:
        return self.parameters_in(self._formulas[parameter]) if parameter in self._formulas else set()

    def _axis(self, name: str, compiled: bool) -> Axis:
        values = self._values[name]
        if follows := frozenset(self._follows(name)):
            return Axis(name, len(values), (), self._formulas[name], compiled, follows, self.float_sources(name))
        return Axis(name, len(values), values, compiled=compiled)

    @functools.cached_property
    def _values(self) -> dict[str, tuple[Value, ...]]:
        """Each parameter's values; for a formula, as many placeholders as it gives."""
        found: dict[str, tuple[Value, ...]] = {}
        no_rows = {name: np.zeros(0, np.int64) for name in self.parameters}
        for name, given in self._spec.parameters.items():
            if isinstance(given, str):
                given = as_list(self._formulas[name](Scope({**self.constants, **no_rows}, self.definitions)))
                if not self._follows(name):
                    given = [typed(value, self.float_sources(name), {}) for value in given]
            if not 0 < len(given) <= MAX_LIST:
                raise InputError(f"{name} has no values: `{self._spec.parameters[name]}` is empty")
            try:
                found[name] = (0,) * len(given) if self._follows(name) else (*dict.fromkeys(map(exact_value, given)),)
            except ValueError as error:
                raise InputError(f"in the values of {name}: {error}") from None
        return found

    def _refuse_circles(self) -> None:
        uses = {name: expression.names for name, expression in self.expressions.items()}
        try:
            graphlib.TopologicalSorter(uses).prepare()
        except graphlib.CycleError as error:
            raise InputError(f"these are defined by each other: {', '.join(error.args[1][:-1])}") from None
