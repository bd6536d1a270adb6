"""The executor of this machine's GPUs. It keeps them fed, and applies its policies' decisions."""

import collections
import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from tuner.engine.blame import FaultPolicy
from tuner.engine.child import readable
from tuner.engine.decisions import Avoid, Confirm, Decision, Hold, Inspect, Invalidate, Retire, Retry, Say
from tuner.engine.jobs import Job, Kind, Order, Result
from tuner.engine.rig import Demand
from tuner.engine.station import Contention, Event, Loss, Ready, WorkerHandle
from tuner.engine.steward import DriftPolicy
from tuner.engine.supply import Supply
from tuner.engine.worker import Throttled
from tuner.errors import TuneError
from tuner.records import Measurement, Status

_QUEUE_SECONDS = 0.03
"""The work to keep in a worker's queue, so that it outlasts the coordinator's pauses."""
_QUEUE_LENGTHS = 2, 8
_PLANNED_AHEAD = 512
_FIRST_TIMEOUT, LEAST_TIMEOUT, _TIMEOUT_FACTOR = 60.0, 10.0, 200
_ATTEMPTS = 8
"""An order spoilt this often is left for the study's next run."""
_UNCONFIRMED = Measurement(Status.RETRY, reason="the run stopped before the GPU was found to have been undisturbed")


class LocalExecutor:
    def __init__(
        self,
        stations: Sequence[WorkerHandle],
        supply: Supply,
        say: Callable[[str], None],
        timeout: float | None = None,
        spare: Callable[[int, Collection[int]], WorkerHandle | None] = lambda leaving, using: None,
    ) -> None:
        """`spare` gives a worker on another GPU, in place of one of those that it is `using`."""
        self._workers = {worker.info.index: worker for worker in stations}
        self._supply, self._say, self._timeout, self._spare = supply, say, timeout, spare
        self._faults = FaultPolicy(self._workers)
        self._drift = DriftPolicy(self._workers, stations[0].info.is_gpu)  # A host's pace wanders with every process.
        self._ready: collections.deque[Job] = collections.deque()
        self._results: list[Result] = []
        self._standing: dict[Order, Result] = {}
        self._held: set[Order] = set()
        self._spoilt: collections.Counter[Order] = collections.Counter()
        self._finals_gpu: int | None = None
        self._finals: list[Order] = []
        self._last_was_compiled = False

    @property
    def busy(self) -> bool:
        unconfirmed = any(watch.unconfirmed for watch in self._drift.watches.values())
        undecided = self._faults.accused and self._drift.candidates
        return bool(self._results or not self._draining or unconfirmed or undecided)

    def demand(self, adaptive: bool) -> Demand:
        on_hand = len(self._ready) + sum(len(worker.queue) for worker in self._workers.values())
        ordered, free = on_hand + self._supply.pending + len(self._results), self._supply.free_compilers
        if not adaptive:
            return Demand.ANY if ordered < _PLANNED_AHEAD and free > -2 else Demand.NONE
        room = sum(map(_queue_length, self._workers.values()))
        if free <= 0 or self._supply.pending > room + 2 * max(free, len(self._supply.children)):
            return Demand.COMPILED if on_hand < room else Demand.NONE
        # While each order takes a compile, the compilers must start well before the GPUs run dry.
        ahead = not self._last_was_compiled and ordered < room + len(self._supply.children)
        return Demand.ANY if on_hand < room or ahead else Demand.NONE

    def submit(self, order: Order) -> None:
        if order not in self._held:
            self._last_was_compiled = self._request(order)

    def poll(self, timeout: float) -> list[Result]:
        self._feed()
        children = [worker.child for worker in self._workers.values() if worker.child]
        ready = readable([*children, *self._supply.children], 0 if self._results else timeout)
        self._take(self._supply.collect(ready))
        for gpu, worker in list(self._workers.items()):
            while worker.child in ready and worker.child and worker.child.poll():
                self._apply(self._decide(gpu, worker.receive()))
            if loss := worker.overdue(self._time_limit()):
                self._apply(self._decide(gpu, loss))
        self._feed()
        results, self._results = self._results, []
        return results

    def cancel(self) -> None:
        self._ready.clear()
        self._supply.cancel()

    def slowdowns(self) -> dict[str, float]:
        paces = {gpu: watch.pace for gpu, watch in self._drift.watches.items() if watch.pace < math.inf}
        return {self._workers[gpu].info.uuid: pace / min(paces.values()) for gpu, pace in paces.items()}

    def close(self) -> None:
        for worker in self._workers.values():
            worker.close()

    @property
    def _draining(self) -> bool:
        """Whether nothing but probes is left to run."""
        running = any(job.order.kind is not Kind.PROBE for worker in self._workers.values() for job in worker.queue)
        return not (running or self._ready or self._supply.pending)

    def _time_limit(self) -> float:
        if self._timeout or not self._drift.candidates:
            return self._timeout or _FIRST_TIMEOUT
        return max(LEAST_TIMEOUT, _TIMEOUT_FACTOR * max(time_ms for time_ms, _ in self._drift.candidates) / 1000)

    def _request(self, order: Order) -> bool:
        """Returns whether the order needs no compile."""
        self._standing.pop(order, None)
        answer = self._supply.request(order)
        self._take([answer] if answer else [])
        return answer is not None

    def _take(self, answers: Sequence[Job | Result]) -> None:
        self._ready += (answer for answer in answers if isinstance(answer, Job))
        self._results += (answer for answer in answers if isinstance(answer, Result))

    def _usable(self) -> Iterator[int]:
        return (gpu for gpu, watch in self._drift.watches.items() if watch.usable)

    def _feed(self) -> None:
        finals = self._finals_gpu
        if finals is not None and finals not in (list(self._usable()) or self._workers):
            self._apply([Invalidate(self._finals, "the finals moved to another GPU")])
            self._finals_gpu, self._finals = None, []
        draining, takers = self._draining, []
        for gpu, worker in self._workers.items():
            worker.tend(self._supply.setup, self._faults.strikes[gpu])
            if worker.ready and not any(job.order.kind is Kind.PROBE for job in worker.queue):
                doubted = gpu in self._faults.accused or self._faults.strikes[gpu] > 0
                if probe := self._drift.probe_for(gpu, time.monotonic(), draining, doubted):
                    worker.send(probe)
            if worker.ready and not self._drift.watches[gpu].disturbed and len(worker.queue) < _queue_length(worker):
                takers.append(worker)
        self._deal(collections.deque(sorted(takers, key=lambda each: (len(each.queue), each.last_sent))))

    def _deal(self, takers: collections.deque[WorkerHandle]) -> None:
        """One job each in turn, so that no job waits in a queue while another GPU is idle."""
        while takers and self._ready:
            worker = takers.popleft()
            if next_job := next((job for job in self._ready if self._may_run(job.order, worker.info.index)), None):
                self._ready.remove(next_job)
                worker.send(next_job)
                if len(worker.queue) < _queue_length(worker):
                    takers.append(worker)

    def _may_run(self, order: Order, gpu: int) -> bool:
        if not order.kind.in_finals:
            return self._faults.allows(order, gpu, self._usable())
        if self._finals_gpu is None:
            self._finals_gpu = min(self._workers, key=self._handicap)
        return gpu == self._finals_gpu

    def _handicap(self, gpu: int) -> tuple[bool, bool, bool, float]:
        watch = self._drift.watches[gpu]
        return not watch.usable, watch.disturbed, self._faults.suspects(gpu), watch.pace

    def _decide(self, gpu: int, event: Event) -> Iterator[Decision]:
        match event:
            case Loss():
                yield from self._faults.lost(gpu, event)
            case Contention():
                yield from self._drift.contended(gpu, event)
            case Throttled(causes):
                yield Say(f"GPU {gpu} is throttled by {causes}, so its figures may be below its best")
            case Ready():
                yield from self._drift.ready(gpu)
            case job, _ if job.order.kind.in_finals and gpu != self._finals_gpu:
                yield Retry(job)
            case job, measurement:
                self._finals += [job.order] if job.order.kind.in_finals else []
                yield from self._faults.measured(gpu, job, measurement)
                if measurement.status is Status.OK:
                    yield from self._drift.passed(gpu, job, measurement.time_ms, time.monotonic())

    def _apply(self, decisions: Iterable[Decision]) -> None:
        for decision in decisions:
            match decision:
                case Result(order):
                    self._standing[order] = decision
                    self._results.append(decision)
                case Hold(order) if not order.kind.in_finals:  # Nothing is kept of the finals until all is confirmed.
                    self._held.add(order)
                    self._results.append(Result(order, _UNCONFIRMED))
                case Confirm(orders):
                    self._results += [self._standing[order] for order in orders if order in self._held]
                    self._held.difference_update(orders)
                case Retry(job, reason) if reason and not self._another_attempt(job.order):
                    self._results.append(Result(job.order, Measurement(Status.RETRY, reason=reason)))
                case Retry(job) if job.order.kind is not Kind.PROBE:
                    self._ready.appendleft(job)
                case Invalidate(orders, reason):
                    self._invalidate(orders, reason)
                case Inspect(gpu):
                    self._workers[gpu].inspect()
                case Avoid():
                    self._avoid(*decision)
                case Retire(gpu, reason):
                    worker = self._dismiss(gpu)
                    if not self._workers:
                        raise TuneError(f"GPU {gpu}, {worker.info.name}, cannot be used: {reason}")
                    self._say(f"GPU {gpu} is retired, and the others go on: {reason}")
                case Say(message):
                    self._say(message)

    def _invalidate(self, orders: list[Order], reason: str) -> None:
        self._held.difference_update(orders)
        for order in orders:
            if self._standing.pop(order, None):
                self._results.append(Result(order, Measurement(Status.RETRY, reason=reason)))
                if self._another_attempt(order):
                    self._request(order)

    def _avoid(self, gpu: int, reason: str, is_news: bool) -> None:
        if spare := self._spare(gpu, self._workers):
            self._say(f"{reason}; taking GPU {spare.info.index}")
            self._dismiss(gpu)
            self._workers[spare.info.index] = spare
            self._faults.joined(spare.info.index, instead_of=gpu)
            self._drift.joined(spare.info.index)
        elif is_news:
            self._say(f"{reason}; the others go on" if list(self._usable()) else f"waiting: {reason}")

    def _dismiss(self, gpu: int) -> WorkerHandle:
        (worker := self._workers.pop(gpu)).close()
        self._apply([*map(Retry, reversed(worker.queue)), *self._drift.left(gpu)])
        return worker

    def _another_attempt(self, order: Order) -> bool:
        self._spoilt[order] += 1
        return self._spoilt[order] < _ATTEMPTS


def _queue_length(worker: WorkerHandle) -> int:
    least, most = _QUEUE_LENGTHS
    return max(least, min(most, round(_QUEUE_SECONDS / worker.seconds))) if worker.seconds else least


LocalRig = LocalExecutor
