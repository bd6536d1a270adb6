"""The valid, distinct configurations of a problem: listed if they are few enough, and sampled if not."""

import functools
import hashlib
import itertools
import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuner.errors import InputError
from tuner.records import Config, Value
from tuner.spec.expression import Expression
from tuner.spec.product import Axis, Constraint, Points, Product, kept, single

MAX_LISTED = 500_000
_VAST = MAX_LISTED
"""With more combinations than this, it pays to estimate the size and to prune by bounds."""
_LISTING_EFFORT = 20_000_000
_CHUNK = 2**17
_PROBES = 16
_FEW = 16
"""A space whose probes find fewer points than this is too sparse to be searched by sampling."""


class Space(Product):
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
        self._vast = math.prod(axis.size for axis in axes) > _VAST
        self.points = self._list() if points is None else points
        """Every valid point, or None where there are too many to list."""
        if self.size == 0:
            raise InputError(f"the space is empty: no configuration meets {self._tightest()}")
        if self.size is None and len(self.sample(np.random.default_rng(0), _FEW)) < _FEW:
            raise InputError(
                f"the space is too large to list, and too little of it meets {self._tightest()} to be sampled; "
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
        rules = [constraint.test.text for constraint in self._constraints]
        return hashlib.sha256(repr((axes, rules, self.size)).encode()).hexdigest()[:16]

    def chunks(self) -> Iterator[Points]:
        """Every valid point, in order, a piece at a time. Pieces may be empty."""
        if self.points is not None:
            yield self.points
            return
        barren = 0
        for chunk, examined in self._walk(self._root()):
            barren = 0 if len(chunk) else barren + examined
            if barren > _LISTING_EFFORT:
                raise InputError("the space is too large and sparse to go through in order; use another sampler")
            yield chunk

    def first(self) -> Config:
        """The first config or, in a space too large to list, always the same one."""
        points = self.sample(np.random.default_rng(0), 1) if self.points is None else self.points
        return self.config(points[0].tolist())

    def sample(self, rng: np.random.Generator, count: int) -> Points:
        """Up to `count` different valid points, at random."""
        if self.points is not None:
            return self.points[rng.choice(len(self.points), min(count, len(self.points)), replace=False)]
        points = self._probe(rng, 4 * max(count, 1024))[0]
        for probe in range(_PROBES):
            if len(points) >= (min(count, 4 * _FEW) if probe else count):
                break
            points = np.concatenate([points, self._probe(rng, _CHUNK)[0]])
            points = points[np.sort(np.unique(_keys(points), return_index=True)[1])]
        return points[:count]

    def _probe(self, rng: np.random.Generator, width: int) -> tuple[Points, float, float]:
        """Random valid points, and estimates of how many there are and of the effort to list them.

        Each axis is pruned as it is added, so tight constraints do not starve the sample.
        """
        points, size, effort = self._root(), 1.0, 0.0
        for axis in self.axes:
            total = len(points) * axis.size
            picks = rng.choice(total, min(total, width), replace=False)
            points = self._grow(points, *np.divmod(picks, axis.size))
            effort += size * axis.size
            size *= axis.size * len(points) / max(1, len(picks))
        return points, size, effort

    def valid(self, points: Points) -> NDArray[np.bool_]:
        """Which of these points are in the space."""
        if self.points is not None:
            listed, keys = self._sorted_keys, _keys(points)
            return np.asarray(listed[np.searchsorted(listed, keys) % len(listed)] == keys)
        return self._allowed(points)

    def locate(self, configs: Sequence[Config]) -> tuple[Points, NDArray[np.bool_]]:
        """The points of these configs, and which of them the axes and constraints allow."""
        points = np.zeros((len(configs), len(self.axes)), np.int32)
        found = np.ones(len(configs), bool)
        for level, axis in enumerate(self.axes):
            wanted = list(map(operator.itemgetter(level), configs))
            if axis.formula:
                rows = np.flatnonzero(found)
                matches = self._choices(axis, points[rows, :level]) == np.array(wanted)[rows]
                points[rows, level] = np.where(matches.any(axis=0), matches.argmax(axis=0), -1)
            else:
                position = {value: index for index, value in enumerate(axis.values)}
                points[:, level] = list(map(position.get, wanted, itertools.repeat(-1)))
            found &= points[:, level] >= 0
            if self._given is None:
                found[found] = self._admits(points[found, : level + 1])
        return points, found if self._given is None else found & self.valid(points)

    def _root(self) -> Points:
        root = np.zeros((1, 0), np.int32)
        return root[self._admits(root)]

    def _grow(self, points: Points, rows: NDArray[Any], positions: NDArray[Any]) -> Points:
        grown = np.column_stack([points.take(rows, axis=0), positions.astype(np.int32)])
        grown = kept(grown, self._admits(grown))
        return kept(grown, self._hopeful(grown)) if self._vast else grown

    def _walk(self, points: Points) -> Iterator[tuple[Points, int]]:
        """The valid points that begin with these, depth first, and how many were examined on the way."""
        if points.shape[1] == len(self.axes):
            yield points, 0
            return
        size = self.axes[points.shape[1]].size
        for start in range(0, len(points) * size, _CHUNK):
            picks = np.arange(start, min(start + _CHUNK, len(points) * size))
            yield np.zeros((0, len(self.axes)), np.int32), len(picks)
            yield from self._walk(self._grow(points, *np.divmod(picks, size)))

    def _list(self) -> Points | None:
        if self._vast:
            _, size, expected_effort = self._probe(np.random.default_rng(0), 2**14)
            if size > 1.5 * MAX_LISTED or expected_effort > 1.5 * _LISTING_EFFORT:
                return None
        chunks, listed, effort = [np.zeros((0, len(self.axes)), np.int32)], 0, 0
        for chunk, examined in self._walk(self._root()):
            chunks.append(chunk)
            listed, effort = listed + len(chunk), effort + examined
            if listed > MAX_LISTED or effort > _LISTING_EFFORT:
                return None
        points = np.concatenate(chunks)
        if not self._distinct or not listed:
            return points
        scope = self.scope(points)
        columns = [np.broadcast_to(single(key, scope), listed) for key in self._distinct]
        launches = np.column_stack([np.unique(column, return_inverse=True)[1] for column in columns])
        preferred = np.lexsort(points.T)  # Of equal launches, keep the one with the earliest values on later axes.
        return points[np.sort(preferred[np.unique(_keys(launches[preferred]), return_index=True)[1]])]

    @functools.cached_property
    def _sorted_keys(self) -> NDArray[np.void]:
        assert self.points is not None
        return np.sort(_keys(self.points))


def _keys(points: NDArray[Any]) -> NDArray[np.void]:
    """Each row as one value that can be sorted and compared."""
    return np.ascontiguousarray(points, np.int32).view(f"V{4 * points.shape[1]}").ravel()
