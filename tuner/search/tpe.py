"""Optuna's TPE, held to the valid points that are still untried."""

import numpy as np
import optuna

from tuner.search.plain import RandomSampler
from tuner.search.sampler import Point
from tuner.space.space import Space

_MEMORY = 1000
"""TPE's cost grows with its history, so it is shown only this many results."""
_NEIGHBOURHOOD = 4096


class TpeSampler(RandomSampler):
    adaptive = True

    def __init__(self, space: Space, seed: int) -> None:
        super().__init__(space, seed)
        self._tpe = optuna.samplers.TPESampler(seed=seed % 2**32, multivariate=True, constant_liar=False)
        self._history = optuna.create_study(sampler=self._tpe)
        self._shown = 0

    def propose(self, compiling: bool) -> Point | None:
        trial = self._history.ask(self.distributions)
        self._history.tell(trial, state=optuna.trial.TrialState.FAIL)
        wish = np.array([self.point_of(trial.params)], np.int32)
        # TPE knows neither the constraints nor what it has tried: take the nearest point that is allowed.
        nearby = self.space.sample(self.rng, _NEIGHBOURHOOD)
        candidates = np.concatenate([wish[self.space.valid(wish)], nearby])
        distances = (np.abs(candidates - wish) / [axis.size for axis in self.space.axes]).sum(axis=1)
        nearest = (tuple(candidates[index].tolist()) for index in np.argsort(distances, kind="stable"))
        return next((point for point in nearest if point not in self.taken), None) or super().propose(compiling)

    def observe(self, point: Point, cost: float | None) -> None:
        if self._shown < _MEMORY:
            self._shown += 1
            self._history.add_trial(
                optuna.trial.create_trial(
                    params=dict(zip(self.space.names, point, strict=True)),
                    distributions=self.distributions,
                    value=np.inf if cost is None else cost,
                )
            )
