"""What a search has tried, and the scores that a model learns from it."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from tuner.search.features import Doubles
from tuner.search.sampler import Point
from tuner.space.product import Points

Rows = NDArray[np.intp]

_LEVELS = np.linspace(0, 1, 1025)[1:-1]
_RANK_SCORES = -(np.array([NormalDist().inv_cdf(level) for level in _LEVELS]) + np.log(_LEVELS)) / 2
_SPEED_SHARE = 0.4
_FAILURE_RANK, _FAILURE_DOUBT = 0.5, 1.0
_MAX_UNORDERED = 64
VOTERS = 8
_LUCK = 3.0
"""The most votes that a draw adds to a value's."""


def scores(costs: Doubles) -> Doubles:
    """Higher is better, and NaN stays NaN.

    Ranks tell apart the leaders on a plateau, and speeds tell a breakthrough from a small step. Neither lets
    a very slow outlier dominate. A failure scores as a middling result, and `doubts` makes it count for little.
    """
    ordered = np.sort(costs[np.isfinite(costs)])
    if not len(ordered):
        return np.where(np.isnan(costs), np.nan, 0)
    costs = np.where(np.isinf(costs), ordered[int(_FAILURE_RANK * len(ordered))], costs)
    ranks = (ordered.searchsorted(costs, "left") + ordered.searchsorted(costs, "right")) / (2 * len(ordered))
    speeds, known = 1 / np.maximum(costs, 1e-30), 1 / np.maximum(ordered, 1e-30)
    by_speed = (speeds - known.mean()) / (known.std() + 1e-6 * known[0] or 1)
    return np.asarray((1 - _SPEED_SHARE) * np.interp(ranks, _LEVELS, _RANK_SCORES) + _SPEED_SHARE * by_speed)


def doubts(costs: Doubles) -> Doubles:
    """The noise to add to each score. A failure says little about the speed of its neighbours."""
    return np.where(np.isinf(costs), _FAILURE_DOUBT, 0)


def digest(costs: Doubles, count: int, rng: np.random.Generator) -> Rows:
    """Up to `count` observed rows, best first. Of a longer history, half are the best and half random."""
    rows = np.flatnonzero(~np.isnan(costs))
    if len(rows) > count:
        half = count // 2
        rows = rows[costs[rows].argpartition(half)]
        rows = np.append(rows[:half], rng.choice(rows[half:], half, replace=False))
    return rows[costs[rows].argsort(kind="stable")]


class History:
    """One row a point. A cost is NaN while it is pending, and infinite if the point failed."""

    def __init__(self, axes: int) -> None:
        self.rows: dict[Point, int] = {}
        self._points = np.zeros((0, axes), np.int32)
        self._costs = np.zeros(0)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def points(self) -> Points:
        return self._points[: len(self)]

    @property
    def costs(self) -> Doubles:
        return self._costs[: len(self)]

    def add(self, points: Sequence[Point]) -> Points:
        """Enter as pending, and return, those that are new."""
        start, new = len(self), [point for point in dict.fromkeys(points) if point not in self.rows]
        self.rows.update(zip(new, range(start, start + len(new)), strict=True))
        if len(self) > len(self._costs):
            self._points = np.pad(self._points, ((0, len(self)), (0, 0)))
            self._costs = np.pad(self._costs, (0, len(self)), constant_values=np.nan)
        if new:
            self.points[start:] = new
        return self.points[start:]

    def pending(self) -> Rows:
        return np.flatnonzero(np.isnan(self.costs))

    def digest(self, count: int, rng: np.random.Generator) -> Rows:
        return digest(self.costs, count, rng)


class Consensus:
    """The values that the best point shares with the other leaders. A model in a wrong basin is sure of them."""

    def __init__(self, ranked: Points, pool: Points) -> None:
        self._best = ranked[0]
        self._votes = (ranked[:VOTERS] == self._best).sum(axis=0) * (pool != self._best).any(axis=0)

    def dissenters(self, points: Points, rng: np.random.Generator) -> NDArray[np.bool_]:
        """Tells the points that lack one such value, which is drawn from among the most widely shared."""
        axis = (self._votes + _LUCK * rng.random(len(self._votes))).argmax()
        return np.asarray(points[:, axis] != self._best[axis])


class Frontier:
    """Tells the points that have a value which some earlier points never reached."""

    def __init__(self, sizes: Sequence[int], earlier: Points) -> None:
        self._unseen = [np.ones(size, bool) for size in sizes]
        for unseen, positions in zip(self._unseen, earlier.T, strict=True):
            # No search visits every value of a long axis, so only those beyond its range are news.
            long = len(unseen) > _MAX_UNORDERED
            unseen[slice(positions.min(), positions.max() + 1) if long else positions] = False

    def beyond(self, points: Points) -> NDArray[np.bool_]:
        columns = [unseen[positions] for unseen, positions in zip(self._unseen, points.T, strict=True)]
        return np.asarray(np.any(columns, axis=0))
