"""The default sampler: a Gaussian process picks from a pool of candidates, which is renewed every round."""

import functools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from tuner.search.candidates import Candidates
from tuner.search.features import Features
from tuner.search.gaussian_process import Covariance, Posterior
from tuner.search.history import Frontier, History, scores
from tuner.search.sampler import Point, RandomSampler
from tuner.search.stopping import Patience
from tuner.space.product import Points
from tuner.space.space import Space

_OPENING = 12
"""Points are random until this many results are in."""
_SHORTEST_ROUND, _LONGEST_ROUND = 4, 24
_RESULTS_A_PROPOSAL = 12
"""A round has one proposal for so many results: each result tells less, and a renewal costs more, as they add up."""
_POOL = 2560
_MAX_MODELLED = 256
_MAX_FITTED = 160
_MAX_PENDING = 64
_BOLDNESS = (2.0, 3.0, 4.0, 5.0)
"""Proposals take turns to hope for this many deviations above the mean."""

_FILLER_REACH = 4.0
"""A filler, proposed to keep a GPU busy during compiles, must be within this many deviations of the best."""
_FILLER_EFFORT = 0.5
_FILLERS_IN_A_ROW = 4

_SCOUTS = 24
"""How many proposals go to the new region of a space that has grown."""
_REOPENED = 0.5
"""The least share of its patience that a search gets back when its space grows."""


@functools.cache
def _thread_pools() -> ThreadpoolController:
    """Finding the libraries takes milliseconds, but limiting them afterwards only microseconds."""
    return ThreadpoolController()


class _Round:
    """A pool of candidates, and the model's view of it as proposals are made and results come in."""

    def __init__(self, kernel: Covariance, history: History, rows: list[int], pool: Points, length: int) -> None:
        self.pool = pool
        self.open = np.ones(len(pool), bool)
        self._history, self._rows = history, rows
        self._posterior = Posterior(kernel, history.points[rows], pool, min(length, len(pool)))
        self.predict()

    @property
    def over(self) -> bool:
        return self._posterior.full

    def predict(self) -> None:
        known = scores(self._history.costs[self._rows])
        self.best = np.nanmax(known)
        self._mean, self._deviation = self._posterior.predict(known)

    def hope(self, boldness: float) -> NDArray[np.floating]:
        return self._mean + boldness * self._deviation

    def take(self, allowed: NDArray[np.bool_], boldness: float) -> Point:
        """The best allowed candidate, which must become the history's next row."""
        candidate = int(np.where(allowed, self.hope(boldness), -np.inf).argmax())
        self.open[candidate] = False
        self._posterior.add(candidate)
        self._rows.append(len(self._history))
        return tuple(self.pool[candidate].tolist())


class ModelSampler(RandomSampler):
    adaptive = True

    def __init__(self, space: Space, seed: int) -> None:
        super().__init__(space, seed)
        self._candidates = Candidates(space, self.rng)
        self._kernel = Covariance(Features(space.axes))
        self._history = History(len(space.axes))
        self._patience = Patience(space)
        self._round: _Round | None = None
        self._observed = 0
        self._built: set[int] = set()
        """The variants that have run."""
        self._fillers: set[Point] = set()
        self._fillers_left = _FILLERS_IN_A_ROW
        self._nothing_to_fill = False
        self._frontier: Frontier | None = None
        self._scouts_left = 0

    def propose(self, compiling: bool) -> Point | None:
        if self._observed < _OPENING or len(self._history) == self.space.size:
            point = None if compiling else super().propose(compiling)
        elif compiling and (self._nothing_to_fill or not self._fillers_left):
            point = None
        else:
            # More threads only slow these small products down, and take cores from the compilers.
            with _thread_pools().limit(limits=1, user_api="blas"):
                point = self._filler() if compiling else self._favourite()
        if point is not None:
            self._enter([point])
        return point

    def observe(self, point: Point, cost: float | None) -> None:
        if point not in self._history.rows:
            self.recall([point], [cost])
            return
        self._record(point, cost)
        if cost is not None:
            self._mark_built([point])

    def recall(self, points: Sequence[Point], costs: Sequence[float | None]) -> None:
        if not points:
            return
        self.taken.update(points)
        self._enter(points)
        for point, cost in zip(points, costs, strict=True):
            self._record(point, cost)
        self._mark_built([point for point, cost in zip(points, costs, strict=True) if cost is not None])
        self._round = None
        if self._observed >= _OPENING:
            self._look_for_growth()

    def converged(self) -> bool:
        return self._patience.spent

    def reopen(self) -> None:
        self._patience.extend(_REOPENED)

    def _enter(self, points: Sequence[Point]) -> None:
        self._candidates.take(self._history.add(points))

    def _record(self, point: Point, cost: float | None) -> None:
        costs, row = self._history.costs, self._history.rows[point]
        cost = math.inf if cost is None or math.isnan(cost) else cost
        earlier, costs[row] = costs[row], cost
        self._nothing_to_fill = False
        if math.isnan(earlier):
            self._observed += 1
            # Fillers come from few variants, so their lack of progress says less about the space.
            self._patience.record(cost, _FILLER_EFFORT if point in self._fillers else 1)
            self._fillers.discard(point)
        else:
            self._patience.revise(float(np.nanmin(costs)))

    def _mark_built(self, points: Sequence[Point]) -> None:
        if points:
            self._built.update(self._candidates.variants(np.array(points, np.int32)).tolist())

    def _look_for_growth(self) -> None:
        """Much of the space having values that were never tried means that it has been widened."""
        frontier = Frontier([axis.size for axis in self.space.axes], self._history.points)
        share = float(frontier.beyond(self.space.sample(self.rng, 2048)).mean())
        if share * self._observed >= _OPENING:
            self._frontier, self._scouts_left = frontier, _SCOUTS
            self._patience.extend(max(share, _REOPENED))

    def _favourite(self) -> Point | None:
        self._fillers_left, self._nothing_to_fill = _FILLERS_IN_A_ROW, False
        current = self._current_round()
        allowed = current.open
        if not allowed.any():
            self._round = None
            return super().propose(compiling=False)
        if self._frontier and self._scouts_left:
            self._scouts_left -= 1
            if (new := allowed & self._frontier.beyond(current.pool)).any():
                allowed = new
        return current.take(allowed, _BOLDNESS[len(self._history) % len(_BOLDNESS)])

    def _filler(self) -> Point | None:
        current = self._current_round()
        allowed = current.open & (current.hope(_FILLER_REACH) > current.best)
        variants = self._candidates.variants(current.pool[allowed]).tolist()
        allowed[allowed] = [variant in self._built for variant in variants]
        if not allowed.any():
            self._nothing_to_fill = True
            return None
        point = current.take(allowed, boldness=2)
        self._fillers.add(point)
        self._fillers_left -= 1
        return point

    def _current_round(self) -> _Round:
        if self._round and not self._round.over:
            self._round.predict()
            return self._round
        history = self._history
        fitted = history.digest(_MAX_FITTED, self.rng)
        # Early results move the weights most, and a step costs least then.
        steps = 8 if len(fitted) < _MAX_FITTED // 2 or not self._round else 3
        self._kernel.fit(history.points[fitted], scores(history.costs[fitted]), steps)
        pending = history.pending()[-_MAX_PENDING:]
        rows = [*history.digest(_MAX_MODELLED, self.rng), *pending]
        length = min(max(self._observed // _RESULTS_A_PROPOSAL, len(pending), _SHORTEST_ROUND), _LONGEST_ROUND)
        self._round = _Round(self._kernel, history, rows, self._next_pool(history.points[fitted], length), length)
        return self._round

    def _next_pool(self, ranked: Points, proposals: int) -> Points:
        """The last pool's most hopeful, the surroundings of the leaders, and fresh points from anywhere."""
        last, candidates = self._round, self._candidates
        sources = [
            last.pool[np.argsort(-last.hope(2))[: _POOL // 8]] if last else ranked[:0],
            candidates.siblings(ranked[:64], _POOL // 8),
            candidates.neighbours(ranked[:8], _POOL // 3),
            candidates.mutants(ranked[:24], _POOL // 3),
            candidates.scattered(_POOL * 3 // 4, proposals),
        ]
        return candidates.untried(np.concatenate(sources))[:_POOL]
