"""The valid, distinct configurations of a problem: listed if they are few enough, and sampled if not."""

import functools
import hashlib
import itertools
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuner.errors import InputError
from tuner.records import Config, Value
from tuner.space.expression import Expression, reach
from tuner.space.product import Axis, Constraint, Points, single
from tuner.space.walk import CHUNK, LISTING_EFFORT, MAX_LISTED, Walk

_PROBES = 16
_FEW = 16
"""A space whose probes find fewer points than this is too sparse to be searched by sampling."""


class Space(Walk):
    def __init__(
        self,
        axes: Sequence[Axis],
        constraints: Sequence[Constraint] = (),
        constants: Mapping[str, Value] | None = None,
        definitions: Mapping[str, Expression] | None = None,
        distinct: Sequence[Expression] = (),
        points: Points | None = None,
    ) -> None:
        super().__init__(axes, constraints, constants or {}, definitions or {})
        self._distinct, self._given = distinct, points
        self._rules = [constraint.test for constraint in constraints]
        self._walker: Walk = self
        self.points = self._list() if points is None else points
        """Every valid point, or None where there are too many to list."""
        if self.size == 0:
            raise InputError(f"the space is empty: no configuration meets {self._walker.tightest()}")
        if self.size is None and not any(map(self._samples_with, [self, self._walker])):
            raise InputError(
                f"the space is too large to list, and too little of it meets {self.tightest()} to be sampled; "
                "narrow the ranges, or make one of those parameters a formula of the others"
            )

    @classmethod
    def from_configs(cls, names: Sequence[str], configs: Sequence[Config]) -> "Space":
        """The space of exactly these configs."""
        axes, positions = [], []
        for name, column in zip(names, zip(*configs, strict=True), strict=True):
            values = sorted(set(column), key=lambda value: (isinstance(value, str), value))
            position = {value: index for index, value in enumerate(values)}
            axes.append(Axis(name, len(values), tuple(values), compiled=False))
            positions.append(list(map(position.__getitem__, column)))
        return cls(axes, points=np.array(positions, np.int32).T.copy())

    @property
    def size(self) -> int | None:
        return None if self.points is None else len(self.points)

    @property
    def fingerprint(self) -> str:
        axes = [axis.formula.text if axis.formula else axis.values for axis in self.axes]
        facts: tuple[Any, ...] = axes, [rule.text for rule in self._rules], self.size
        expressions = [*self._rules, *self._distinct, *(axis.formula for axis in self.axes if axis.formula)]
        used = reach((name for each in expressions for name in each.names), self._definitions) & {*self._definitions}
        if used or self._distinct:
            facts += (
                sorted((name, self._definitions[name].text) for name in used),
                sorted(k.text for k in self._distinct),
            )
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def chunks(self) -> Iterator[Points]:
        """Every valid point, in order, a piece at a time. Pieces may be empty."""
        if self.points is not None:
            yield self.points
            return
        barren = 0
        for chunk, examined in self._walk(self._root()):
            barren = 0 if len(chunk) else barren + examined
            if barren > LISTING_EFFORT:
                raise InputError("the space is too large and sparse to go through in order; use another sampler")
            yield chunk

    def first(self) -> Config:
        """The first config or, in a space too large to list, always the same one."""
        return self.config(self.all_or_sample(1)[0].tolist())

    def all_or_sample(self, count: int) -> Points:
        """Every valid point or, in a space too large to list, up to `count` that are always the same."""
        return self.sample(np.random.default_rng(0), count) if self.points is None else self.points

    def sample(self, rng: np.random.Generator, count: int) -> Points:
        """Up to `count` different valid points, at random."""
        if self.points is not None:
            return self.points[rng.choice(len(self.points), min(count, len(self.points)), replace=False)]
        points = self._in_order(self._walker.probe(rng, 4 * max(count, 1024))[0])
        for probe in range(_PROBES):
            if len(points) >= (min(count, 4 * _FEW) if probe else count):
                break
            points = np.concatenate([points, self._in_order(self._walker.probe(rng, CHUNK)[0])])
            points = points[np.sort(np.unique(_keys(points), return_index=True)[1])]
        return points[:count]

    def valid(self, points: Points) -> NDArray[np.bool_]:
        """Which of these points are in the space."""
        if self.points is not None:
            listed, keys = self._sorted_keys, _keys(points)
            return np.asarray(listed[np.searchsorted(listed, keys) % len(listed)] == keys)
        keep = np.asarray(((points >= 0) & (points < [axis.size for axis in self.axes])).all(axis=1))
        for level in range(len(self.axes)):
            keep[keep] = self._admits(points[keep, : level + 1])
        return keep

    def locate(self, configs: Sequence[Config]) -> tuple[Points, NDArray[np.bool_]]:
        """The points of these configs, and which of them the axes and constraints allow."""
        points = np.zeros((len(configs), len(self.axes)), np.int32)
        found = np.ones(len(configs), bool)
        for level, axis in enumerate(self.axes):
            wanted = list(map(operator.itemgetter(level), configs))
            if axis.formula:
                rows = np.flatnonzero(found)
                matches = self.choices(axis, points[rows, :level]) == np.array(wanted)[rows]
                points[rows, level] = np.where(matches.any(axis=0), matches.argmax(axis=0), -1)
            else:
                position = {value: index for index, value in enumerate(axis.values)}
                points[:, level] = list(map(position.get, wanted, itertools.repeat(-1)))
            found &= points[:, level] >= 0
            if self._given is None:
                found[found] = self._admits(points[found, : level + 1])
        return points, found if self._given is None else found & self.valid(points)

    def _samples_with(self, walker: Walk) -> bool:
        self._walker = walker
        return len(self.sample(np.random.default_rng(0), _FEW)) == _FEW

    def _in_order(self, points: Points) -> Points:
        """The walker's points, with their axes in this space's order."""
        return points if self._walker is self else points[:, [*map(self._walker.names.index, self.names)]]

    def _list(self) -> Points | None:
        if (points := self.listing()) is None:
            self._walker = self.reordered()
            if (points := self._walker.listing()) is None:
                return None
            points = self._in_order(points)
            points = points[np.lexsort(points.T[::-1])]
        if not self._distinct or not (listed := len(points)):
            return points
        scope = self.scope(points)
        columns = [np.broadcast_to(single(key, scope), listed) for key in self._distinct]
        # Of equal launches, keep the one with the earliest values on later axes.
        preferred = _ordinals(points.T[::-1]).argsort()
        return points[np.sort(preferred[np.unique(_ordinals(columns)[preferred], return_index=True)[1]])]

    @functools.cached_property
    def _sorted_keys(self) -> NDArray[np.void]:
        assert self.points is not None
        return np.sort(_keys(self.points))


def _ordinals(columns: Iterable[NDArray[Any]]) -> NDArray[np.int64]:
    """A number for each row, which sorts as the rows do. That is several times faster than sorting them."""
    found, bound = np.zeros(1, np.int64), 1
    for column in columns:
        if column.dtype.kind not in "bi" or not 0 <= column.min() <= column.max() < MAX_LISTED:
            column = np.unique(column, return_inverse=True)[1]
        if bound * (span := int(column.max()) + 1) >= 2**63:
            found, bound = np.unique(found, return_inverse=True)[1], len(found)
        found, bound = found * span + column, bound * span
    return found


def _keys(points: NDArray[Any]) -> NDArray[np.void]:
    """Each row as one value that can be sorted and compared."""
    return np.ascontiguousarray(points, np.int32).view(f"V{4 * points.shape[1]}").ravel()
