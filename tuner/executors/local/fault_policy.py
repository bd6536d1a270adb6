"""Decides whether a failure is the configuration's fault or the GPU's, and retires GPUs that keep failing."""

import collections
import dataclasses
from collections.abc import Iterable, Iterator

from tuner.executors.base import Request, Result, Task
from tuner.executors.local.decisions import Decision, Invalidate, Retire, Retry
from tuner.executors.local.worker_handle import Loss
from tuner.measure.messages import RequestKind
from tuner.records import Measurement, Status

_STRIKES = 5
_FALSE_FAULTS = 3
_DISPUTES = 6
"""A race spoils so many configurations in a row on one GPU, and none on another, in under one case in 4,000."""
_MEMORY_HINT = "another process may hold its memory"


class FaultPolicy:
    def __init__(self, gpus: Iterable[int]) -> None:
        self._gpus = set(gpus)
        self._first_fault: dict[Request, int] = {}
        self.accused: dict[int, list[Request]] = {}
        """What has failed on a GPU since anything passed there. If a probe fails too, these were not at fault."""
        self.strikes: collections.Counter[int] = collections.Counter()
        """Losses in a row that no configuration explains."""
        self._false_faults: collections.Counter[int] = collections.Counter()
        """Configurations that failed on a GPU and passed on another."""
        self._wrong: dict[Request, Measurement] = {}
        """Wrong once is wrong for good, since it may be a race, unless the GPU is shown to be at fault."""
        self._wrong_lately: dict[int, set[Request]] = {}
        """Since the GPU last gave a right answer."""
        self._disputes: dict[int, list[Request]] = {}
        """What was wrong on a GPU and right on another."""

    def joined(self, gpu: int, instead_of: int) -> None:
        self._gpus ^= {gpu, instead_of}
        self.accused.pop(instead_of, None)

    def suspects(self, gpu: int) -> bool:
        return gpu in self._disputes or self._false_faults[gpu] > 0

    def allows(self, request: Request, gpu: int, usable: Iterable[int]) -> bool:
        """A configuration that has failed gets its second try on another GPU, while there is one."""
        return self._first_fault.get(request) != gpu or all(other == gpu for other in usable)

    def measured(self, gpu: int, task: Task, measurement: Measurement) -> Iterator[Decision]:
        request, self.strikes[gpu] = task.request, 0
        if measurement.status is Status.OK:
            self.accused.pop(gpu, None)
            if request.kind is not RequestKind.PROBE:
                yield from self._passed(gpu, request, measurement)
        elif measurement.status is Status.WRONG and self._second_try(gpu, request):
            hint = f"\nThat was on GPU {gpu}, and it passed when tried again: a race, or a faulty GPU."
            self._wrong[request] = dataclasses.replace(measurement, reason=measurement.reason + hint)
            self._wrong_lately.setdefault(gpu, set()).add(request)
            yield Retry(task)
        else:
            self._first_fault.pop(request, None)
            yield Result(request, measurement)

    def lost(self, gpu: int, loss: Loss) -> Iterator[Decision]:
        yield from map(Retry, reversed(loss.behind))
        task, starved = loss.running, loss.status is Status.RETRY and not loss.killed
        reason = f"{loss.reason}; {_MEMORY_HINT}" if starved else loss.reason
        if task is None or task.request.kind is RequestKind.PROBE:
            if loss.status.failed:
                yield self._pardon(gpu)
            yield from self._strike(gpu, reason)
        elif loss.status is Status.RETRY:
            yield Retry(task, reason)
            if starved:
                yield from self._strike(gpu, reason)
        elif self._second_try(gpu, task.request):
            yield Retry(task)
        else:
            self._first_fault.pop(task.request, None)
            self.accused.setdefault(gpu, []).append(task.request)
            yield Result(task.request, Measurement(loss.status, reason=reason, gpu=loss.uuid))

    def _second_try(self, gpu: int, request: Request) -> bool:
        if granted := len(self._gpus) > 1 and request.kind is RequestKind.SEARCH and request not in self._first_fault:
            self._first_fault[request] = gpu
        return granted

    def _passed(self, gpu: int, request: Request, measurement: Measurement) -> Iterator[Decision]:
        self._wrong_lately.pop(gpu, None)
        yield Result(request, self._wrong.get(request, measurement))
        if (faulty := self._first_fault.pop(request, gpu)) == gpu:
            return
        if request in self._wrong:
            yield from self._dispute(faulty, request)
        else:
            self._false_faults[faulty] += 1
            if self._false_faults[faulty] == _FALSE_FAULTS:
                yield from self._retire(faulty, "configurations keep failing there that pass elsewhere")

    def _dispute(self, gpu: int, request: Request) -> Iterator[Decision]:
        """A race shows on every GPU, and not every time."""
        disputes = self._disputes.setdefault(gpu, [])
        disputes.append(request)
        if len(disputes) == _DISPUTES and self._disputes.keys() & self._gpus == {gpu}:
            yield from self._retire(gpu, "it gives wrong answers where other GPUs give right ones")
            if (lately := self._wrong_lately.get(gpu, set())).issuperset(disputes):
                self._wrong = {each: found for each, found in self._wrong.items() if each not in lately}
                yield Invalidate(disputes[:], f"GPU {gpu} gave wrong answers")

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
