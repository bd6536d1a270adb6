"""Measures the power that a kernel draws, by running it for long enough that the sensor can tell."""

import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from tuner.backends.sensors import open_sensors
from tuner.errors import InputError, TuneError
from tuner.records import DeviceInfo

_COUNTER_SECONDS = 0.15, 0.4
"""How long to let the power settle, and then to measure, with an energy counter."""
_AVERAGE_SECONDS = 1.2, 0.4
"""The same with only a power reading, which may be an average over the last second."""
_GIVE_UP_SECONDS = 5
_POLL_SECONDS = 0.002
_BATCH_MS = 40
_MAX_BATCH = 512


class EnergyMeter:
    def __init__(self, info: DeviceInfo) -> None:
        self._sensors = open_sensors(info)
        self._has_counter = bool(self._sensors.joules())
        if not self._has_counter and not self._sensors.watts():
            library = {"cuda": " through nvidia-ml-py", "hip": " through ROCm's amd-smi-lib"}.get(info.backend, "")
            raise InputError(f"--objective energy needs a sensor, and {info.name} reports no power{library}")
        self._reader = ThreadPoolExecutor(1)

    def sustain(self, run: Callable[[int], Sequence[float]], time_ms: float) -> tuple[float, float]:
        """Call `run(count)` for more and more launches. Returns the watts drawn, and a launch's time meanwhile."""
        count = max(1, min(_MAX_BATCH, round(_BATCH_MS / time_ms)))
        power = self._reader.submit(self._from_counter if self._has_counter else self._from_average)
        times = list(run(count))
        while not power.done():
            times += run(count)
        return power.result(), statistics.median(times[len(times) // 2 :])

    def _from_counter(self) -> float:
        """From one of the counter's steps to a later one; between steps it says nothing."""
        settle, window = _COUNTER_SECONDS
        time.sleep(settle)
        steps: list[tuple[float, float]] = []
        last, deadline = self._sensors.joules(), time.monotonic() + _GIVE_UP_SECONDS
        while time.monotonic() < deadline:
            if (joules := self._sensors.joules()) and joules != last:
                steps.append((time.monotonic(), last := joules))
                if (seconds := steps[-1][0] - steps[0][0]) >= window:
                    return (joules - steps[0][1]) / seconds
            time.sleep(_POLL_SECONDS)
        raise TuneError("the GPU's energy counter has stopped")

    def _from_average(self) -> float:
        settle, window = _AVERAGE_SECONDS
        time.sleep(settle)
        readings: list[float] = []
        for _ in range(round(window / _POLL_SECONDS)):
            readings += filter(None, [self._sensors.watts()])
            time.sleep(_POLL_SECONDS)
        if not readings:
            raise TuneError("the GPU's power sensor has stopped")
        return statistics.fmean(readings)
