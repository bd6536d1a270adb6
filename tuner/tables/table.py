"""A table as an application uses it. Nothing heavy is imported until a formula or a requirement must be worked out."""

import functools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tuner.errors import InputError, TuneError, choose
from tuner.records import Value
from tuner.tables.sizes import Sizes, distance, plain_size, variables

if TYPE_CHECKING:
    from tuner.space.expression import Expression

_REMEMBERED = 4096


class NoFit(TuneError, LookupError):
    """A table has no configuration for these sizes on this device."""


@dataclass(frozen=True)
class TableRow:
    """One tuned shape's choice."""

    sizes: Sizes
    values: Mapping[str, Value]
    """The parameters, and the macros that follow from them. Empty if nothing passed at this shape."""
    time_ms: float | None = None
    error_pct: float | None = None
    formulas: Mapping[str, str] = field(default_factory=dict)
    """For the values that are worked out anew at other sizes. Each may use those before it."""
    requires: str = ""
    """What other sizes must meet."""

    def at(self, sizes: Mapping[str, Value]) -> dict[str, Value] | None:
        """Its values at other sizes, which go by the names of `variables`. None if it does not fit them."""
        found = self._worked_out(sizes)
        if len(found) < len(self.formulas) or (self.requires and not _value(self.requires, {**sizes, **found})):
            return None
        return {**self.values, **found}

    def unmet(self, sizes: Mapping[str, Value]) -> str:
        """What it needs that these sizes do not give."""
        known = {**sizes, **(found := self._worked_out(sizes))}
        for name in [*self.formulas][len(found) :]:
            return f"a whole number for {name} = {self.formulas[name]}"
        parts = [each.text for each in parsed(self.requires, (*known,)).conjuncts]
        return next((part for part in parts if not _value(part, known)), self.requires)

    def _worked_out(self, sizes: Mapping[str, Value]) -> dict[str, Value]:
        """The formulas' values, up to the first that is not a number of the kind that was tuned."""
        found: dict[str, Value] = {}
        for name, text in self.formulas.items():
            value, kind = _value(text, {**sizes, **found}), type(self.values[name])
            if not isinstance(value, int | float) or kind(value) != value:
                break
            found[name] = kind(value)
        return found


@dataclass(frozen=True)
class TablePart:
    """The rows of one device, and what they were measured with."""

    rows: Sequence[TableRow]
    device: str = ""
    arch: str = ""
    cus: int = 0
    driver: str = ""
    compiler: str = ""
    source: str = ""
    space: str = ""
    types: str = ""
    macros: Sequence[str] = ()
    flags: Sequence[str] = ()
    verified: bool = False
    hidden_constraints: bool = False

    @property
    def model(self) -> str:
        return f"{self.device} ({self.arch}, {self.cus} CUs)"

    def fitting(self, names: Sequence[str], sizes: Sizes) -> Iterator[dict[str, Value]]:
        """What each row that fits gives at these sizes: the nearest first, and of equals the earlier."""
        if own := self._by_sizes.get(sizes):
            if not own.values:
                return
            yield dict(own.values)
        known = dict(zip(variables(names), sizes, strict=True))
        yield from filter(None, (row.at(known) for row in self._neighbours(sizes)))

    def select(self, names: Sequence[str], sizes: Sizes) -> dict[str, Value]:
        if self.hidden_constraints and sizes not in self._by_sizes:
            raise NoFit("it was not tuned, and only tuner.autotune(table=...) can apply constraints that are code")
        if found := next(self.fitting(names, sizes), None):
            return found
        if sizes in self._by_sizes:
            raise NoFit("no configuration passed there")
        if not (nearest := next(self._neighbours(sizes), None)):
            raise NoFit("no tuned shape is comparable with it")
        unmet = nearest.unmet(dict(zip(variables(names), sizes, strict=True)))
        raise NoFit(f"that of the nearest shape, {describe(names, nearest.sizes)}, needs {unmet}")

    def _neighbours(self, sizes: Sizes) -> Iterator[TableRow]:
        ordered = sorted((distance(sizes, row.sizes), place) for place, row in enumerate(self.rows) if row.values)
        return (self.rows[place] for apart, place in ordered if apart < math.inf)

    @functools.cached_property
    def _by_sizes(self) -> dict[Sizes, TableRow]:
        return {row.sizes: row for row in reversed(self.rows)}


@dataclass(frozen=True, repr=False)
class ConfigTable:
    section: str
    sizes: Sequence[str]
    parts: Sequence[TablePart]
    _known: dict[Any, dict[str, Value]] = field(default_factory=dict, init=False, compare=False)

    def __repr__(self) -> str:
        parts = "; ".join(f"{len(part.rows):,} on {part.model}" for part in self.parts)
        return f"<table of {self.section} by {', '.join(self.sizes) or 'device'}; shapes: {parts}>"

    @property
    def names(self) -> list[str]:
        """Those of a configuration's values."""
        return next(([*row.values] for part in self.parts for row in part.rows if row.values), [])

    def select(
        self, sizes: Mapping[str, Any] | None = None, /, *, device: str | None = None, **named: Any
    ) -> dict[str, Value]:
        """The configuration of these sizes, or else of the nearest tuned shape whose configuration fits them.

        `device` is a device's name or its arch, and is needed where the table has several.
        """
        if sizes is not None and not isinstance(sizes, Mapping):
            raise InputError(f"select takes the sizes by name, like select({'=..., '.join(self.sizes)}=...)")
        given = {**sizes, **named} if sizes else named
        try:
            return self._known[device, *given.items()].copy()
        except KeyError:
            if len(self._known) >= _REMEMBERED:
                self._known.clear()
            found = self._known[device, *given.items()] = self._select(given, device)
            return found.copy()
        except TypeError:  # A list cannot be a key.
            return self._select(given, device)

    def parts_for(self, *spellings: str) -> list[TablePart]:
        """Those that the first of these matches that does at all: as a whole model, or else a name, or else an arch."""
        tiers: Iterable[list[TablePart]] = (
            [part for part in self.parts if getattr(part, fact) == (each.partition(":")[0] if fact == "arch" else each)]
            for each in filter(None, spellings)
            for fact in ("model", "device", "arch")
        )
        return next(filter(None, tiers), [])

    def compiled(self, row: TableRow) -> dict[str, Value]:
        """Those of a row's values that no formula gives, here or in any other row."""
        return {name: value for name, value in row.values.items() if name not in self._following}

    def config_numbers(self) -> list[list[int | None]]:
        """For each part's rows: a number that is shared by those which one build can serve."""
        known: dict[str, int] = {}

        def number(part: TablePart, row: TableRow) -> int | None:
            build = part.arch, part.flags, part.macros, sorted(self.compiled(row).items())
            return known.setdefault(repr(build), len(known)) if row.values else None

        return [[number(part, row) for row in part.rows] for part in self.parts]

    @functools.cached_property
    def _following(self) -> set[str]:
        return {name for part in self.parts for row in part.rows for name in row.formulas}

    def _select(self, given: Mapping[str, Any], device: str | None) -> dict[str, Value]:
        parts = self.parts if device is None else self.parts_for(str(device))
        if len(parts) != 1:
            models = "; ".join(part.model for part in parts or self.parts)
            if parts:
                raise InputError(f"the table of {self.section} has several devices, so give select one of: {models}")
            raise NoFit(f"the table of {self.section} has no device {device!r}; it has: {models}")
        named = {choose(name, self.sizes, "size"): size for name, size in given.items()}
        if missing := [name for name in self.sizes if name not in named]:
            raise InputError(f"select needs every size of {self.section}, and lacks {', '.join(missing)}")
        sizes = tuple(_size(name, named[name]) for name in self.sizes)
        try:
            return parts[0].select(self.sizes, sizes)
        except NoFit as error:
            raise NoFit(f"no configuration of {self.section} fits {describe(self.sizes, sizes)}: {error}") from None


def describe(names: Sequence[str], sizes: Sizes) -> str:
    return ", ".join(f"{name} = {size}" for name, size in zip(names, sizes, strict=True))


def parsed(text: str, names: tuple[str, ...]) -> "Expression":
    from tuner.space.expression import parse

    return parse(text, names)


def _value(text: str, known: Mapping[str, Value]) -> Any:
    """None where it is undefined, as after a division by zero."""
    from tuner.space.expression import Scope

    expression = parsed(text, (*known,))
    try:
        return expression(Scope(known))
    except InputError:
        return None


def _size(name: str, size: Any) -> Value:
    try:
        return plain_size(size)
    except (ValueError, TypeError):
        raise InputError(f"the size {name} must be a number below 2**62, a word or a shape; not {size!r}") from None
