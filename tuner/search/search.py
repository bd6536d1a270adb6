"""Ask and tell in terms of configs, over an Optuna study in memory."""

from collections.abc import Sequence

import numpy as np
import optuna

from tuner.records import Config
from tuner.search.model import ModelSampler
from tuner.search.plain import GridSampler, RandomSampler
from tuner.search.sampler import Point, SpaceSampler
from tuner.search.tpe import TpeSampler
from tuner.space.space import Space

SAMPLERS: dict[str, type[SpaceSampler]] = {
    "auto": ModelSampler,
    "grid": GridSampler,
    "random": RandomSampler,
    "tpe": TpeSampler,
}


class Search:
    """Optuna's own SQLite storage manages some fifty trials a second, so the store persists them instead."""

    def __init__(self, space: Space, sampler: str, seed: int) -> None:
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        try:
            self.sampler = SAMPLERS[sampler](space, seed)
            self._study = optuna.create_study(sampler=self.sampler)
        finally:
            optuna.logging.set_verbosity(verbosity)
        self._space = space
        self._running: dict[Config, optuna.Trial] = {}
        self._points: dict[Config, Point] = {}

    def recall(self, configs: Sequence[Config], costs: Sequence[float | None], grown_at: int = 0) -> None:
        """Take in what earlier runs measured. Configs outside the space teach nothing.

        The first `grown_at` of them were chosen from a smaller space, so their lack of progress ends no search.
        """
        if grown_at:
            self.recall(configs[:grown_at], costs[:grown_at])
            self.sampler.reopen()
            configs, costs = configs[grown_at:], costs[grown_at:]
        points, inside = self._space.locate(configs)
        rows = np.flatnonzero(inside).tolist()
        known = list(map(tuple, points[inside].tolist()))
        self._points.update(zip((configs[row] for row in rows), known, strict=True))
        self.sampler.recall(known, [costs[row] for row in rows])

    def ask(self, compiling: bool = False) -> Config | None:
        if not self.sampler.prepare(compiling):
            return None
        trial = self._study.ask(self.sampler.distributions)
        point = self.sampler.point_of(trial.params)
        config = self._space.config(point)
        self._running[config], self._points[config] = trial, point
        return config

    def tell(self, config: Config, cost: float | None) -> None:
        """Report a config's cost, or None if it failed. Telling again corrects the first report."""
        if trial := self._running.pop(config, None):
            self._study.tell(trial, cost, optuna.trial.TrialState.FAIL if cost is None else None)
        elif config in self._points:
            self.sampler.observe(self._points[config], cost)
