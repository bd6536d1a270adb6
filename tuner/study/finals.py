"""Measures the leaders again, interleaved on one GPU, until no lucky sample is left at the top."""

import dataclasses
import heapq
from collections.abc import Callable, Iterable, Sequence

from tuner.executors.base import Request
from tuner.measure.messages import RequestKind
from tuner.records import LEADERS, Config, Measurement, Status, Trial
from tuner.study.trial_log import TrialLog

Measure = Callable[[Sequence[Request]], dict[Request, Measurement]]

_HEAT_MS = 200
_LAUNCHES_A_VISIT = 6
"""With the warm-up, and counting the poisoning and the check as one each."""
_VISITS = 3, 7
_INCUMBENTS = 3
"""Leaders that run again beside later challengers, so that they meet under the same conditions."""


def run_finals(log: TrialLog, measure: Measure, anew: bool = True) -> None:
    """Settle the study's leaders, with and without the trials outside the space.

    Unless `anew`, earlier finals may do.
    """
    settled: dict[Config, Measurement] = {}
    # What a trial may show in the finals, which run on the fastest GPU.
    slowdowns = log.progress.slowdowns
    passed = [trial for trial in log.trials if trial.measurement.status is Status.OK]
    promise = {trial.number: trial.measurement.cost / slowdowns.get(trial.measurement.gpu, 1) for trial in passed}
    left_out = set(log.progress.outside)

    def leaders(count: int) -> list[Trial]:
        fields: list[Iterable[int]] = [
            promise.keys(),
            *([[number for number in promise if number not in left_out]] if left_out else []),
        ]
        numbers = (number for field in fields for number in heapq.nsmallest(count, field, promise.__getitem__))
        return [log.trials[number] for number in dict.fromkeys(numbers)]

    if not anew and all(trial.final for trial in leaders(LEADERS)):
        return
    former = {trial.config for trial in log.trials if trial.final}
    extra = 4
    while any(trial.config not in settled for trial in leaders(LEADERS)):
        challengers = [trial for trial in leaders(LEADERS + extra) if trial.config not in settled]
        incumbents = [trial for trial in leaders(_INCUMBENTS) if trial.config in settled]
        for config, measurement in run_heat(challengers + incumbents, measure).items():
            settled[config] = pool([settled[config], measurement]) if config in settled else measurement
            log.enter(config, settled[config], final=settled[config].status is Status.OK)
            if settled[config].status is Status.OK:
                promise[log.numbers[config]] = settled[config].cost
            else:
                del promise[log.numbers[config]]
        extra *= 2
    for config in former - settled.keys():
        log.enter(config, log.trials[log.numbers[config]].measurement)


def run_heat(entrants: Sequence[Trial], measure: Measure) -> dict[Config, Measurement]:
    configs = [trial.config for trial in entrants]
    round_ms = _LAUNCHES_A_VISIT * sum(trial.measurement.time_ms for trial in entrants)
    visits = max(_VISITS[0], min(_VISITS[1], 0 if entrants[0].measurement.joules else int(_HEAT_MS / round_ms)))
    return visit(configs, visits, measure)


def visit(configs: Sequence[Config], visits: int, measure: Measure) -> dict[Config, Measurement]:
    """Verify each config, then time those that pass in turn, `visits` times in all."""
    audits = measure([Request(config, RequestKind.AUDIT) for config in configs])
    found = {request.config: [measurement] for request, measurement in audits.items()}
    passed = [config for config in configs if found[config][0].status is Status.OK]
    # Every other round runs backwards, so that a drift favours no entrant.
    later = [
        Request(config, RequestKind.VISIT, serial)
        for serial in range(1, visits)
        for config in passed[:: (-1) ** serial]
    ]
    for request, measurement in measure(later).items():
        found[request.config].append(measurement)
    return {config: pool(measurements) for config, measurements in found.items()}


def pool(measurements: Iterable[Measurement]) -> Measurement:
    """All the samples as one measurement, unless one of them failed."""
    found = list(measurements)
    if failed := next((each for each in found if each.status.failed), None):
        return failed
    if not (passed := [each for each in found if each.status is Status.OK]):
        return found[0]
    times, joules = [t for each in passed for t in each.times], [j for each in passed for j in each.joules]
    return dataclasses.replace(passed[0], times=times, joules=joules)
