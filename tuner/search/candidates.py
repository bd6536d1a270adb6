"""Which untried points are worth scoring, out of a space that may be too large to score or even to list."""

import numpy as np
from numpy.typing import NDArray

from tuner.space.product import Points
from tuner.space.space import Space

Keys = NDArray[np.uint64]

_MAX_MOVES = 32
_RESERVE = 1024
_SAMPLED_A_PROPOSAL = 48
"""Sampling an unlisted space is slow, so a pool gets only this many of its points for each that will be taken."""


class Candidates:
    """Points and variants go by 64-bit hashes, which NumPy compares far faster than rows."""

    def __init__(self, space: Space, rng: np.random.Generator) -> None:
        self._space, self._rng = space, rng
        self._sizes = np.array([axis.size for axis in space.axes])
        self._compiled = np.array([axis.compiled for axis in space.axes])
        self._hash = rng.integers(2**64, size=len(space.axes), dtype=np.uint64) | np.uint64(1)
        self._taken: set[int] = set()
        self._reserve = np.zeros((0, len(space.axes)), np.int32)
        if space.points is not None:
            keys = self.keys(space.points)
            self._rows = keys.argsort()
            self._listed = keys[self._rows]
            self._untried = np.ones(len(keys), bool)

    def keys(self, points: Points) -> Keys:
        return np.asarray(points.astype(np.uint64) @ self._hash)

    def variants(self, points: Points) -> Keys:
        return self.keys(points * self._compiled)

    def take(self, points: Points) -> None:
        if self._space.points is None:
            self._taken.update(self.keys(points).tolist())
        else:
            self._untried[self._listed.searchsorted(self.keys(points))] = False

    def untried(self, points: Points) -> Points:
        """Those that are valid and not taken, once each and in their order."""
        keys, first = np.unique(self.keys(points), return_index=True)
        if self._space.points is None:
            new = np.array([key not in self._taken for key in keys.tolist()], bool)
            points = points[np.sort(first[new])]
            return np.asarray(points[self._space.valid(points)])
        at = self._listed.searchsorted(keys) % len(self._listed)
        return points.take(np.sort(first[(self._listed[at] == keys) & self._untried[at]]), axis=0)

    def scattered(self, count: int, proposals: int) -> Points:
        """Valid points from all over the space."""
        if self._space.points is not None:
            left = np.flatnonzero(self._untried)
            chosen = self._rng.choice(left, min(count, len(left)), replace=False)
            return np.asarray(self._space.points[self._rows[chosen]])
        if not len(self._reserve):
            self._reserve = self._space.sample(self._rng, _RESERVE)
        count = min(count, _SAMPLED_A_PROPOSAL * proposals)
        points, self._reserve = self._reserve[:count], self._reserve[count:]
        return points

    def neighbours(self, points: Points, count: int) -> Points:
        """What a change to one axis makes of these points, valid or not. The first points come first."""
        moves = []
        for column, size in enumerate(self._sizes.tolist()):
            moved = np.repeat(points[:, None], min(size, _MAX_MOVES), axis=1)
            if size <= _MAX_MOVES:
                moved[..., column] = np.arange(size)
            else:
                moved[..., column] = self._stepped(moved[..., column], size)
            moves.append(moved)
        # Shuffled, or the cut would always fall on the last axes.
        shuffled = self._rng.permutation(np.concatenate(moves, axis=1), axis=1)
        return shuffled.reshape(-1, len(self._sizes))[:count]

    def mutants(self, points: Points, count: int) -> Points:
        """Points a few changes away from these, valid or not. Constraints often forbid every single change."""
        parents, donors = points[self._rng.integers(len(points), size=(2, count))]
        rate = min(0.5, 2.5 / max(1, (self._sizes > 1).sum()))
        draws = self._rng.random(parents.shape)
        children = np.where(draws < rate, self._stepped(parents, self._sizes), parents)
        return np.where(draws > 1 - rate / 2, donors, children)

    def siblings(self, points: Points, count: int) -> Points:
        """Points that share a variant with one of these, valid or not."""
        if self._compiled.all() or not self._compiled.any() or not len(points):
            return points[:0]
        parents = points[self._rng.integers(len(points), size=count)]
        return np.where(self._compiled, parents, self._rng.integers(self._sizes, size=parents.shape, dtype=np.int32))

    def _stepped(self, positions: Points, sizes: NDArray[np.int64] | int) -> Points:
        """Steps of every scale are equally likely, so that a long axis is both crossed and refined."""
        draws = self._rng.uniform(-1, 1, positions.shape)
        steps = np.copysign(np.exp(np.abs(draws) * np.log(sizes)), draws).astype(np.int32)
        return np.asarray((positions + steps) % sizes, np.int32)
