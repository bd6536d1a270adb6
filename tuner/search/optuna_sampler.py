"""Any Optuna sampler, asked and told in the parameters' own values, and held to the valid points still untried."""

import collections
import contextlib
import math
import threading
from collections.abc import Iterator, Sequence

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution

from tuner.errors import InputError
from tuner.records import Value
from tuner.search.sampler import Point, RandomSampler
from tuner.space.space import Space

_REFUSALS = 4
"""After so many suggestions in a row that cannot be measured, the nearest untried point is."""


def _distribution(values: Sequence[Value]) -> BaseDistribution:
    whole = sorted(value for value in values if isinstance(value, int))
    if len(whole) == len(values) and len(steps := set(np.diff(whole).tolist())) == 1:
        return IntDistribution(whole[0], whole[-1], step=steps.pop())
    return CategoricalDistribution(values)


class OptunaSampler(RandomSampler):
    adaptive = True

    def __init__(self, space: Space, seed: int, sampler: optuna.samplers.BaseSampler | None = None) -> None:
        super().__init__(space, seed)
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._study = optuna.create_study(sampler=sampler or optuna.samplers.TPESampler(seed=seed % 2**32))
        optuna.logging.set_verbosity(verbosity)
        self._stopped = threading.Event()
        self._study.stop = self._stopped.set  # type: ignore[method-assign]  # Optuna's raises outside `optimize`.
        columns = zip(*space.configs(space.sample(np.random.default_rng(0), 2**15)), strict=True)
        self._distributions = {
            axis.name: _distribution(axis.values or sorted(set(column), key=lambda v: (isinstance(v, str), v)))
            for axis, column in zip(space.axes, columns, strict=True)
            if axis.values or axis.size > 1
        }
        self._running: dict[Point, optuna.Trial] = {}
        self._suggested: set[tuple[str, Value]] = set()

    def propose(self, compiling: bool) -> Point | None:
        refusals, params = 0, dict[str, Value]()
        while not self._stopped.is_set() and len(self.taken) != self.space.size:
            # Optuna's grid ends by itself, and nothing outside it is wanted.
            if refusals == _REFUSALS and not isinstance(self._study.sampler, optuna.samplers.GridSampler):
                return self._nearest(params) or super().propose(compiling)
            with self._blaming():
                params = (trial := self._study.ask(self._distributions)).params
                self._suggested.update(params.items())
                if (point := self._locate(params)) and point not in self.taken:
                    self._running[point] = trial
                    return point
                # Samplers learn nothing from a FAIL, which suits a repeat, but keep away from an infinite cost.
                self._study.tell(trial, *((None, optuna.trial.TrialState.FAIL) if point else (math.inf, None)))
            refusals += 1
        if refusals and not self.taken:
            raise InputError(f"the sampler has ended, and all that it suggested is outside the space, as {params} is")
        return None

    def observe(self, point: Point, cost: float | None) -> None:
        cost = math.inf if cost is None or math.isnan(cost) else cost
        if trial := self._running.pop(point, None):
            with self._blaming():
                self._study.tell(trial, cost)
            return
        values = dict(zip(self.space.names, self.space.config(point), strict=True))
        params = {name: values[name] for name in self._distributions}
        with contextlib.suppress(ValueError):  # The sample of a large space may have missed this value of a formula.
            self._study.add_trial(optuna.create_trial(params=params, distributions=self._distributions, value=cost))

    def _locate(self, params: dict[str, Value]) -> Point | None:
        config = [params.get(name, 0) for name in self.space.names]
        for place, name in enumerate(self.space.names):
            if name not in params:  # A formula gives its one value, unless a forbidden value makes it divide by zero.
                with contextlib.suppress(InputError):
                    config[place] = self.space.scope(self.space.locate([(*config,)])[0])[name][0]
        points, inside = self.space.locate([(*config,)])
        return tuple(points[0].tolist()) if inside[0] else None

    def _nearest(self, params: dict[str, Value]) -> Point | None:
        """A parameter that the sampler has never varied may be fixed, so it outweighs the others."""
        scope = self.space.scope(some := self.space.sample(self.rng, 4096))
        choices = collections.Counter(name for name, _ in self._suggested)
        misses = ((len(params) if choices[name] == 1 else 1) * (scope[name] != params[name]) for name in params)
        order = np.argsort(sum(misses), kind="stable")
        return next((point for point in map(tuple, some[order].tolist()) if point not in self.taken), None)

    @contextlib.contextmanager
    def _blaming(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise InputError(f"the sampler {type(self._study.sampler).__name__} raised {error!r}") from error
