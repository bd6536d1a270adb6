"""Holds GPUs under a checked FMA load, and watches their speed and sensors."""

import contextlib
import statistics
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tuner.backends.sensors import open_sensors
from tuner.errors import TuneError
from tuner.executors.base import POLL_SECONDS, Demand, Request
from tuner.executors.local.devices import LocalMachine
from tuner.files import SECTIONS
from tuner.measure.messages import RequestKind
from tuner.monitor import Monitor, monitor_or_default
from tuner.options import MachineOptions, seconds
from tuner.records import DeviceInfo, Measurement, Status
from tuner.report.rows import Row
from tuner.study.lifecycle import stopping_on_signals
from tuner.workloads.kernel.section import load_section
from tuner.workloads.kernel.workload import KernelWorkload

_SAMPLE_SECONDS = 1.0
_HANG_SECONDS = 60
_SLOWDOWN = 0.05


@dataclass
class _Burner:
    """One GPU's part in a burn."""

    info: DeviceInfo
    launches: int = 0
    wrong: int = 0
    fault: str = ""
    samples: list[Row] = field(default_factory=list)
    throttles: set[str] = field(default_factory=set)
    work: float = 0
    busy_ms: float = 0

    def __post_init__(self) -> None:
        self._sensors = open_sensors(self.info)

    def take(self, found: Measurement) -> None:
        if found.status in (Status.OK, Status.WRONG):
            self.launches, self.wrong = self.launches + 1, self.wrong + (found.status is Status.WRONG)
            self.work, self.busy_ms = self.work + found.work, self.busy_ms + found.time_ms
        else:
            self.fault = found.reason

    def sample(self, elapsed: float) -> Row:
        """The rate since the last sample, and the sensors now."""
        row: Row = {
            "seconds": round(elapsed, 1),
            "device": self.info.index,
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
            "device": self.info.index,
            "name": self.info.name,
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
    monitor: Monitor | None = None,
    on_sample: Callable[[list[Row]], None] = lambda rows: None,
    **options: Any,
) -> list[Row]:
    """Load the GPUs for so long, and return a row for each. `on_sample` gets their readings every second.

    The sustained figures are medians over the second half. Ctrl-C or `monitor.cancel()` ends it early.
    """
    chosen, length, monitor = (
        MachineOptions.of(options, "burn"),
        seconds(duration, "SECONDS"),
        monitor_or_default(monitor),
    )
    burners: dict[str, _Burner] = {}
    with LocalMachine(chosen) as machine:
        workload = KernelWorkload(load_section(SECTIONS / "common" / "burn.toml"), machine.candidates[0])
        machine.compiler()
        executor = machine.executor(workload, monitor, _HANG_SECONDS, watched=False)
        request, began, sampled = Request(workload.baseline, RequestKind.BURN), 0.0, 0.0
        with contextlib.closing(executor), stopping_on_signals(monitor, threading.Event()):
            while sampled < length and not monitor.cancelled.is_set():
                while executor.demand(adaptive=True) is Demand.ANY:
                    executor.submit(request)
                for found in (result.measurement for result in executor.poll(POLL_SECONDS)):
                    if found.status is Status.COMPILE:
                        raise TuneError(f"the burn kernel does not compile:\n{found.reason}")
                    for info in (each for each in machine.candidates if each.uuid == found.gpu):
                        (burners.get(info.uuid) or burners.setdefault(info.uuid, _Burner(info))).take(found)
                if len(burners) < (chosen.count or 1):
                    continue
                if not (sound := [burner for burner in burners.values() if not burner.fault]):
                    break
                began = began or time.monotonic()
                if (elapsed := time.monotonic() - began) >= min(sampled + _SAMPLE_SECONDS, length):
                    sampled = min(sampled + _SAMPLE_SECONDS, length)
                    on_sample([burner.sample(elapsed) for burner in sorted(sound, key=lambda each: each.info.index)])
    return [burner.summary() for burner in sorted(burners.values(), key=lambda each: each.info.index)]
