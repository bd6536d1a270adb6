"""Decides whether a failure is the configuration's fault or the GPU's, and retires GPUs that keep failing."""

import collections
from collections.abc import Iterable, Iterator

from tuner.engine.decisions import Decision, Invalidate, Retire, Retry
from tuner.engine.jobs import Job, Kind, Order, Result
from tuner.engine.station import Loss
from tuner.records import Measurement, Status

_STRIKES = 5
_FALSE_FAULTS = 3
_MEMORY_HINT = "another process may hold its memory"


class FaultPolicy:
    def __init__(self, gpus: Iterable[int]) -> None:
        self._gpus = set(gpus)
        self._first_fault: dict[Order, int] = {}
        self.accused: dict[int, list[Order]] = {}
        """What has failed on a GPU since anything passed there. If a probe fails too, these were not at fault."""
        self.strikes: collections.Counter[int] = collections.Counter()
        """Losses in a row that no configuration explains."""
        self.false_faults: collections.Counter[int] = collections.Counter()
        """Configurations that failed on a GPU and passed on another."""

    def allows(self, order: Order, gpu: int, usable: Iterable[int]) -> bool:
        """A configuration that has failed gets its second try on another GPU, while there is one."""
        return self._first_fault.get(order) != gpu or all(other == gpu for other in usable)

    def measured(self, gpu: int, job: Job, measurement: Measurement) -> Iterator[Decision]:
        self.strikes[gpu] = 0
        if job.order.kind is not Kind.PROBE:
            yield Result(job.order, measurement)
        if measurement.status is Status.OK:
            self.accused.pop(gpu, None)
            if (faulty := self._first_fault.pop(job.order, gpu)) != gpu:
                self.false_faults[faulty] += 1
                if self.false_faults[faulty] == _FALSE_FAULTS:
                    yield from self._retire(faulty, "configurations keep failing there that pass elsewhere")

    def lost(self, gpu: int, loss: Loss) -> Iterator[Decision]:
        yield from map(Retry, reversed(loss.behind))
        job, starved = loss.running, loss.status is Status.RETRY and not loss.killed
        reason = f"{loss.reason}; {_MEMORY_HINT}" if starved else loss.reason
        if job is None or job.order.kind is Kind.PROBE:
            if loss.status.failed:
                yield self._pardon(gpu)
            yield from self._strike(gpu, reason)
        elif loss.status is Status.RETRY:
            yield Retry(job, reason)
            if starved:
                yield from self._strike(gpu, reason)
        elif len(self._gpus) > 1 and job.order.kind is Kind.SEARCH and job.order not in self._first_fault:
            self._first_fault[job.order] = gpu
            yield Retry(job)
        else:
            self._first_fault.pop(job.order, None)
            self.accused.setdefault(gpu, []).append(job.order)
            yield Result(job.order, Measurement(loss.status, reason=reason, gpu=loss.uuid))

    def _pardon(self, gpu: int) -> Invalidate:
        return Invalidate(self.accused.pop(gpu, []), f"GPU {gpu} was failing")

    def _strike(self, gpu: int, reason: str) -> list[Decision]:
        self.strikes[gpu] += 1
        return self._retire(gpu, reason) if self.strikes[gpu] == _STRIKES else []

    def _retire(self, gpu: int, reason: str) -> list[Decision]:
        if gpu not in self._gpus:
            return []
        self._gpus.remove(gpu)
        return [Retire(gpu, reason), self._pardon(gpu)]
