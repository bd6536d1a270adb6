"""Holds GPUs under a checked FMA load, and watches their speed and sensors."""

import contextlib
import statistics
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tuner.backends.sensors import open_sensors
from tuner.engine.child import readable
from tuner.engine.crew import Crew
from tuner.engine.jobs import Job, Order, Result
from tuner.engine.rig import POLL_SECONDS
from tuner.engine.station import Contention, Loss, WorkerHandle
from tuner.engine.supply import KernelSupply
from tuner.errors import TuneError
from tuner.files import SECTIONS
from tuner.options import Monitor, monitor_or_default, seconds
from tuner.records import Status
from tuner.report.rows import Row
from tuner.spec.problem import Problem
from tuner.spec.section import load_section
from tuner.tasks.conduct import stopping_on_signals

_SAMPLE_SECONDS = 1.0
_HANG_SECONDS = 60
_SLOWDOWN = 0.05
_GiveWay = Callable[["_Burner", Contention], None]


@dataclass
class _Burner:
    """One GPU's part in a burn."""

    worker: WorkerHandle
    launches: int = 0
    wrong: int = 0
    fault: str = ""
    samples: list[Row] = field(default_factory=list)
    throttles: set[str] = field(default_factory=set)
    work: float = 0
    busy_ms: float = 0

    def __post_init__(self) -> None:
        self._sensors = open_sensors(self.worker.info)

    def attend(self, job: Job, give_way: _GiveWay) -> None:
        worker = self.worker
        while not self.fault:
            event = worker.receive() if worker.child and worker.child.poll() else worker.overdue(_HANG_SECONDS)
            if isinstance(event, Loss):
                self.fault = event.reason
            elif isinstance(event, Contention):
                give_way(self, event)
                return
            elif isinstance(event, tuple) and event[1].status is Status.OK:
                self.launches += 1
                self.work, self.busy_ms = self.work + event[1].work, self.busy_ms + event[1].time_ms
            elif isinstance(event, tuple):
                self.launches, self.wrong = self.launches + 1, self.wrong + 1
            elif worker.ready and len(worker.queue) < 2:
                worker.send(job)
            else:
                return

    def sample(self, elapsed: float) -> Row:
        """The rate since the last sample, and the sensors now."""
        row: Row = {
            "seconds": round(elapsed, 1),
            "device": self.worker.info.index,
            "GFLOP/s": round(self.work / self.busy_ms / 1e6, 1) if self.busy_ms else None,
            "clock_MHz": self._sensors.clock_mhz(),
            "watts": (watts := self._sensors.watts()) and round(watts),
            "celsius": self._sensors.celsius(),
            "wrong": self.wrong,
        }
        self.throttles |= self._sensors.throttles() or set()
        self.work = self.busy_ms = 0
        self.samples.append(row)
        return row

    def summary(self) -> Row:
        def series(name: str) -> list[float]:
            return [value for row in self.samples if isinstance(value := row[name], int | float)]

        def sustained(name: str) -> float | None:
            values = series(name)
            return round(statistics.median(values[len(values) // 2 :]), 1) if values else None

        rate, peak = sustained("GFLOP/s"), max(series("GFLOP/s"), default=None)
        slowed = [f"{1 - rate / peak:.0%} below its peak"] if rate and peak and rate < (1 - _SLOWDOWN) * peak else []
        return {
            "device": self.worker.info.index,
            "name": self.worker.info.name,
            "GFLOP/s": rate,
            "peak_GFLOP/s": peak,
            "clock_MHz": sustained("clock_MHz"),
            "watts": sustained("watts"),
            "max_celsius": max(series("celsius"), default=None),
            "launches": self.launches,
            "wrong": self.wrong,
            "throttling": ", ".join([*sorted(self.throttles), *slowed]) or "none",
            "fault": self.fault or None,
        }


def burn(
    duration: str | float,
    *,
    arch: str | None = None,
    gpus: int | None = None,
    devices: Sequence[int] | None = None,
    monitor: Monitor | None = None,
    on_sample: Callable[[list[Row]], None] = lambda rows: None,
) -> list[Row]:
    """Load the GPUs for so long, and return a row for each. `on_sample` gets their readings every second.

    The sustained figures are medians over the second half. Ctrl-C or `monitor.cancel()` ends it early.
    """
    length, monitor = seconds(duration, "SECONDS"), monitor_or_default(monitor)
    with Crew(arch, gpus, devices) as crew, contextlib.ExitStack() as stack:
        problem = Problem(load_section(SECTIONS / "common" / "burn.toml"), crew.candidates[0])
        crew.compiler()
        supply = KernelSupply(problem, crew.pool)

        def burner_of(worker: WorkerHandle) -> _Burner:
            return _Burner(stack.enter_context(contextlib.closing(worker)))

        def give_way(burner: _Burner, contention: Contention) -> None:
            gpu, using = burner.worker.info.index, [each.worker.info.index for each in burners]
            if contention.user and not burner.launches and (spare := crew.spare(gpu, using)):
                monitor.say(f"GPU {gpu} is in use by {contention.user}; taking GPU {spare.info.index}")
                burner.worker.close()
                burners[using.index(gpu)] = burner_of(spare)
                spare.tend(supply.setup)
            elif contention.is_news:
                monitor.say(f"waiting: GPU {gpu} is in use by {contention.user}")

        claimed = crew.claim(monitor.say, monitor.cancelled.is_set)
        burners = [burner_of(WorkerHandle(info, crew.worker())) for info in claimed]
        job = _compiled(supply, Order(problem.baseline))
        for burner in burners:
            burner.worker.tend(supply.setup)
        with stopping_on_signals(monitor, threading.Event()):
            _hold(burners, job, length, monitor, on_sample, give_way)
    return [burner.summary() for burner in burners]


def _compiled(supply: KernelSupply, order: Order) -> Job:
    answer = supply.request(order)
    while answer is None or supply.setup is None:
        answer = next(iter(supply.collect(readable(supply.children, POLL_SECONDS))), answer)
    if isinstance(answer, Result):
        raise TuneError(f"the burn kernel does not compile:\n{answer.measurement.reason}")
    return answer


def _hold(
    burners: list[_Burner],
    job: Job,
    length: float,
    monitor: Monitor,
    on_sample: Callable[[list[Row]], None],
    give_way: _GiveWay,
) -> None:
    began, sampled = None, 0.0
    while sampled < length and not monitor.cancelled.is_set():
        if not (children := [burner.worker.child for burner in burners if burner.worker.child]):
            return
        readable(children, POLL_SECONDS)
        for burner in burners:
            burner.attend(job, give_way)
        if all(burner.launches or burner.fault for burner in burners):
            began = began or time.monotonic()
            if (elapsed := time.monotonic() - began) >= min(sampled + _SAMPLE_SECONDS, length):
                sampled = min(sampled + _SAMPLE_SECONDS, length)
                on_sample([burner.sample(elapsed) for burner in burners if not burner.fault])
