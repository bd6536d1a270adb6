"""Goes through a product's valid points axis by axis, in full or at random."""

import dataclasses
import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuner.errors import InputError
from tuner.space.product import Constraint, Points, Product, kept, single

MAX_LISTED = 500_000
_VAST = MAX_LISTED
"""With more combinations than this, it pays to estimate the size and to prune by bounds."""
LISTING_EFFORT = 20_000_000
CHUNK = 2**17
_TRIES = 2**14
_UNKNOWN_SHARE = 0.1


class Walk(Product):
    @functools.cached_property
    def _vast(self) -> bool:
        return math.prod(axis.size for axis in self.axes) > _VAST

    def listing(self) -> Points | None:
        """Every valid point, or None if they are too many or too hard to find in this order of the axes."""
        if self._vast:
            _, size, expected_effort = self.probe(np.random.default_rng(0), _TRIES)
            if size > 1.5 * MAX_LISTED or expected_effort > 1.5 * LISTING_EFFORT:
                return None
        chunks, listed, effort = [np.zeros((0, len(self.axes)), np.int32)], 0, 0
        for chunk, examined in self._walk(self._root()):
            chunks.append(chunk)
            listed, effort = listed + len(chunk), effort + examined
            if listed > MAX_LISTED or effort > LISTING_EFFORT:
                return None
        return np.concatenate(chunks)

    def probe(self, rng: np.random.Generator, width: int) -> tuple[Points, float, float]:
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

    def reordered(self) -> "Walk":
        """The same product, with the axes in an order that prunes early and owes nothing to the present one."""
        rules = [part for constraint in self._constraints for part in constraint.parts or [constraint]]
        names = self._quickest_order(sorted(rules, key=lambda rule: rule.test.text))
        level = {self.names.index(name) + 1: place + 1 for place, name in enumerate(names)}
        moved = [dataclasses.replace(rule, levels={level[each] for each in rule.levels}) for rule in rules]
        return Walk([self.axes[self.names.index(name)] for name in names], moved, self._constants, self._definitions)

    def _quickest_order(self, rules: Sequence[Constraint]) -> list[str]:
        """As in a database's plan for a join: first the axes that multiply the points least for the work they take."""
        axes = {axis.name: axis for axis in self.axes}
        rng = np.random.default_rng(0)
        drawn = {name: rng.integers(axes[name].size, size=_TRIES, dtype=np.int32) for name in sorted(axes)}
        points = np.column_stack([drawn[name] for name in self.names])
        needs: dict[str, frozenset[str]] = {}
        for axis in self.axes:
            needs[axis.name] = frozenset([axis.name]).union(*(needs[name] for name in axis.follows))
        spans = [frozenset[str]().union(*(needs[self.names[level - 1]] for level in rule.levels)) for rule in rules]
        shares = [self._share(rule, points) for rule in rules]
        order: list[str] = []

        def rank(group: frozenset[str]) -> tuple[float, list[str]]:
            share = math.prod(each for left, each in zip(missing, shares, strict=True) if left and left <= group)
            return share - 1 / math.prod(axes[name].size for name in group), sorted(group)

        while len(order) < len(axes):
            missing = [span.difference(order) for span in spans]
            group = min(filter(None, missing), key=rank, default=frozenset(axes).difference(order))
            while within := [left for left in missing if left and left < group]:
                group = min(within, key=rank)
            order += sorted(group, key=lambda name: (len(needs[name]), axes[name].size, name))
        return order

    def _share(self, rule: Constraint, points: Points) -> float:
        """Of these points, those that pass."""
        try:
            return max(float(np.mean(np.asarray(single(rule.test, self.scope(points))).astype(bool))), 0.5 / _TRIES)
        except InputError:  # It relies on another constraint, as to rule out a zero.
            return _UNKNOWN_SHARE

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
        for start in range(0, len(points) * size, CHUNK):
            picks = np.arange(start, min(start + CHUNK, len(points) * size))
            yield np.zeros((0, len(self.axes)), np.int32), len(picks)
            yield from self._walk(self._grow(points, *np.divmod(picks, size)))
