"""Runs a study to its end: asks the sampler, feeds the rig, enters the results, and holds the finals."""

import collections
import itertools
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tuner.engine.compiler import MISMATCH
from tuner.engine.finals import run_finals
from tuner.engine.jobs import Kind, Order, Result
from tuner.engine.ledger import Ledger
from tuner.engine.rig import POLL_SECONDS, Demand, Rig, Withdrawn, measure_all, measure_only
from tuner.errors import Cancelled, InputError, TuneError
from tuner.records import Config, Measurement, Metric, State, Status, Trial, rank
from tuner.search.search import Search
from tuner.spec.space import Space

_ASKS_A_ROUND = 4
"""Results are collected, and the GPUs fed, at least this often."""
_ALIKE = 6
"""After this many like failures and no success, as many configurations from all over the space must fail too."""


@dataclass(frozen=True)
class Budget:
    """Totals across resumes. With neither `trials` nor `seconds`, the sampler decides when to stop."""

    trials: int | None = None
    seconds: float | None = None
    most_seconds: float | None = None
    """A limit that leaves the sampler free to stop sooner, and waits for this run's first result."""


def _cost(measurement: Measurement, slowdowns: Mapping[str, float]) -> float | None:
    """What the sampler learns: a cost from which a slower GPU's handicap is taken out."""
    return measurement.cost / slowdowns.get(measurement.gpu, 1) if measurement.status is Status.OK else None


def _alike(measurements: Iterable[Measurement]) -> bool:
    """Whether all have one cause, but for numbers, which may be parameters' values."""
    return len({re.sub(r"\d+", "", cause) for cause in {each.cause for each in measurements}}) == 1


def _all_fail(example: Measurement) -> TuneError:
    kind = InputError if example.reason.startswith(MISMATCH) else TuneError
    return kind(f"every configuration tried fails alike ({example.status}):\n{example.reason}")


class Coordinator:
    def __init__(
        self, ledger: Ledger, rig: Rig, space: Space, search: Search, budget: Budget, tick: Callable[[str], bool]
    ) -> None:
        """`tick` is told the stage many times a second, and returns whether to stop."""
        self._ledger, self._rig, self._space, self._search = ledger, rig, space, search
        self._budget, self._tick = budget, tick
        self._untried: set[Config] = set()
        """Submitted, and not yet in the ledger."""
        self._owed: set[Config] = set()
        """In the ledger, and to be measured again even if the search ends."""
        self._told: dict[Config, Measurement] = {}
        self._has_measured = False
        self._failures: list[Measurement] = []

    def run(self, outside: Collection[Config], yardstick: str | None) -> None:
        """`outside` are the stored configs that the space no longer holds."""

        def inside() -> Iterable[Trial]:
            return (trial for trial in self._ledger.trials if trial.config not in outside)

        self._explore(self._resume(inside()))
        if self._failures and _alike(trial.measurement for trial in inside()):
            raise _all_fail(self._failures[0])
        while True:
            try:
                self._conclude(outside, yardstick)
                break
            except Withdrawn as withdrawal:  # The finals rest on spoilt figures, and start anew.
                for order, measurement in withdrawal.earlier.items():
                    if order.kind in (Kind.SEARCH, Kind.AUDIT):
                        self._ledger.enter(order.config, measurement)
        statuses = collections.Counter(trial.measurement.status for trial in inside())
        if statuses[Status.OK] and not statuses[Status.RETRY]:
            self._ledger.update(state=State.FINISHED, weak_check=False)

    def _conclude(self, outside: Collection[Config], yardstick: str | None) -> None:
        self._ledger.update(slowdowns={**self._ledger.progress.slowdowns, **self._rig.slowdowns()})
        run_finals(self._ledger, self._measure_finalists, outside, anew=self._has_measured)
        wanted = self._has_measured or not self._ledger.progress.yardstick
        if yardstick and wanted and (leaders := rank([trial for trial in self._ledger.trials if trial.final])):
            order = Order(leaders[0].config, Kind.YARDSTICK)
            if (driver := self._measure_finalists([order])[order]).status is Status.OK:
                self._ledger.update(yardstick=(yardstick, Metric.BANDWIDTH.figure(driver.time_ms / driver.work)))

    def _measure_finalists(self, orders: Sequence[Order]) -> dict[Order, Measurement]:
        self._has_measured = True
        return measure_only(self._rig, orders, lambda: self._tick("finals"))

    def _resume(self, inside: Iterable[Trial]) -> collections.deque[Config]:
        """Teach the sampler what is known. Returns what must be measured again."""
        trials = self._ledger.trials
        if trials:
            costs = [_cost(trial.measurement, self._ledger.progress.slowdowns) for trial in trials]
            self._search.recall([trial.config for trial in trials], costs, self._ledger.progress.grown_at)
        # Where nothing has ever passed, the cause may lie in the machine and have been put right since.
        doubted = set(Status) if self._ledger.best_cost is None else {Status.RETRY}
        return collections.deque(trial.config for trial in inside if trial.measurement.status in doubted)

    def _explore(self, again: collections.deque[Config]) -> None:
        asking = True
        while asking or self._rig.busy:
            if self._tick("searching"):
                raise Cancelled
            if asking and not again and self._enough():
                asking = False
                self._rig.cancel()  # The slowest compiles could take longer than the whole search has.
                for owed in self._owed:
                    self._submit(owed)
            asked = 0
            while asking and asked < _ASKS_A_ROUND:
                demand = self._rig.demand(self._search.sampler.adaptive)
                if demand is Demand.NONE:
                    break
                config = again.popleft() if again else self._ask(demand)
                if config is None:
                    asking = self._rig.busy or demand is Demand.COMPILED
                    break
                asked += 1
                self._submit(config)
            for result in self._rig.poll(0 if asked == _ASKS_A_ROUND else POLL_SECONDS if self._rig.busy else 0):
                self._enter(result)
            if self._ledger.best_cost is None and self._all_alike():
                self._give_up_unless_some_pass()

    def _enough(self) -> bool:
        budget = self._budget
        if budget.trials is None and budget.seconds is None and self._search.sampler.converged():
            return True
        limit = budget.seconds or (budget.most_seconds if self._has_measured else None)
        return limit is not None and self._ledger.elapsed >= limit and bool(self._ledger.trials)

    def _room(self) -> float:
        return (self._budget.trials or np.inf) - len(self._ledger.trials) - len(self._untried)

    def _ask(self, demand: Demand) -> Config | None:
        return self._search.ask(compiling=demand is Demand.COMPILED) if self._room() > 0 else None

    def _submit(self, config: Config) -> None:
        (self._owed if config in self._ledger.numbers else self._untried).add(config)
        self._rig.submit(Order(config))

    def _enter(self, result: Result) -> None:
        config, measurement = result.order.config, result.measurement
        self._has_measured = True
        self._untried.discard(config)
        self._ledger.enter(config, measurement)
        if measurement.status is Status.RETRY:
            self._owed.add(config)
        else:
            self._owed.discard(config)
            if self._told.get(config) != measurement:  # A result comes a second time when it is confirmed.
                self._told[config] = measurement
                self._search.tell(config, _cost(measurement, self._rig.slowdowns()))
        if measurement.status.failed and len(self._failures) < _ALIKE:
            self._failures.append(measurement)

    def _all_alike(self) -> bool:
        return len(self._failures) == _ALIKE and _alike(self._failures)

    def _give_up_unless_some_pass(self) -> None:
        """Neighbours in a grid often fail alike, so that alone does not condemn the kernel."""
        first = self._failures[0]
        sample = self._space.configs(self._space.sample(np.random.default_rng(0), 64 * _ALIKE))
        fresh = (config for config in sample if config not in self._ledger.numbers and config not in self._untried)
        chosen = list(itertools.islice(fresh, int(min(_ALIKE, max(0, self._room())))))
        self._rig.cancel()
        dropped = set(self._untried)
        found = measure_all(self._rig, map(Order, chosen), lambda: self._tick("searching"))
        for order, measurement in found.items():
            self._enter(Result(order, measurement))
        if chosen:
            self._search.recall(chosen, [_cost(found[Order(config)], {}) for config in chosen])
        if _alike([first, *found.values()]) and (chosen or not dropped):
            raise _all_fail(first)
        self._failures.append(first)  # One more than `_ALIKE`, so this is not asked again.
        for config in dropped - self._ledger.numbers.keys():
            self._submit(config)
