"""Tells, in a worker, whether another process is running work on its GPU.

Where processes take turns, as on NVIDIA, a kernel that fits in one turn is not slowed and the driver's utilisation
lags and misses bursts, so the turns themselves are timed. Where they run side by side, the driver is asked too.
"""

import math
import os
import random
import time
from collections.abc import Iterator

from tuner.backends.sensors import open_sensors, runs_side_by_side
from tuner.measure.harness import Harness

_INTERVAL = 0.005
_COST_SHARE = 0.05
_ROUND_TRIP_MS = 0.15
"""An empty kernel comes back sooner, unless the GPU has to switch processes or the host has stalled."""
_LINKS, _LINK_MS = 40, 0.1
"""A chain of spinning kernels that outlasts a turn, which is about 2 ms."""
_CHAINS, _LOST_SHARE = 6, 0.05
"""Another process counts if it takes this share of so many chains' time. A desktop's redraws take less."""
_ACTIVE_PERCENT = 10
_LAG_SECONDS = 1.0
"""How long the driver's utilisation may go on showing work that has ended."""
_PAUSE, _SIGHTINGS = 0.1, 3
"""Fewer sightings, this far apart, are no lasting load and not worth a message."""
_LEAST_QUIET, _DOUBTED_QUIET, _MOST_QUIET = 0.02, 0.5, 1.0


class Lookout:
    def __init__(self, harness: Harness) -> None:
        self._harness, self._device, self._info = harness, harness.device, harness.info
        self._sensors = open_sensors(self._info) if runs_side_by_side(self._info) else None
        self._next_look = self._first_seen = -math.inf
        self._sightings = 0

    def interrupted(self, surely: bool = True) -> bool:
        """Whether another process is taking turns now. Unless `surely`, it looks only as often as is cheap."""
        began = time.perf_counter()
        if not surely and began < self._next_look:
            return False
        self._device.mark(0)
        self._harness.run("hold", 0, items=1)
        self._device.mark(1)
        self._device.elapsed(0, 1)
        found = 1000 * (time.perf_counter() - began) > _ROUND_TRIP_MS and self._loses_time()
        self._next_look = began + max(_INTERVAL, (time.perf_counter() - began) / _COST_SHARE)
        return found

    def suspicious(self) -> bool:
        """Whether the driver shows work that may be another process's. Its IDs may not be ours, so they are counted."""
        if not self._sensors or (self._sensors.busy_percent() or 0) < _ACTIVE_PERCENT:
            return False
        return len(self._sensors.processes() or ()) != 1

    def wait(self, doubted: bool = False) -> Iterator[str]:
        """Until the GPU has been quiet for long enough. While a load lasts, yields again and again who causes it."""
        began = time.perf_counter()
        if began - self._first_seen > _MOST_QUIET:  # Otherwise this is the next burst of the same load.
            self._first_seen, self._sightings = began, 0
        self._sightings += 1
        lasted = began - self._first_seen
        while self.suspicious() and time.perf_counter() - began < _LAG_SECONDS:
            time.sleep(_INTERVAL)
        # The longer a load has lasted, the longer the lull that may be only a gap between its bursts.
        while not self._quiet_for(min(max(2 * lasted, _DOUBTED_QUIET if doubted else _LEAST_QUIET), _MOST_QUIET)):
            self._sightings, lasted = self._sightings + 1, time.perf_counter() - self._first_seen
            if self._sightings >= _SIGHTINGS:
                yield self._user()
            # At random, or two tuners that cannot see each other's locks would keep giving way to each other.
            time.sleep(random.uniform(1, 2) * min(max(lasted / 2, _PAUSE), _MOST_QUIET))

    def _quiet_for(self, seconds: float) -> bool:
        end = time.perf_counter() + seconds
        while not (self.suspicious() or self.interrupted()):
            if time.perf_counter() >= end:
                return True
            time.sleep(_INTERVAL)
        return False

    def _loses_time(self) -> bool:
        lost = 0.0
        for _ in range(_CHAINS):
            if not (lost := lost + self._chain()):
                break
            if lost > _LOST_SHARE * _CHAINS * _LINKS * _LINK_MS:
                return True
        return False

    def _chain(self) -> float:
        """The milliseconds by which links stand out from both neighbours, as none does when only the clock changes."""
        stamps = []
        for link in range(_LINKS + 1):
            before = time.perf_counter()
            self._device.mark(link)
            stamps.append((before, time.perf_counter()))
            self._harness.run("hold", round(1000 * _LINK_MS * self._info.clock_mhz), items=1)
        times = [self._device.elapsed(link, link + 1) for link in range(_LINKS)]
        # The host can have held up a link by as long as it took between the two events.
        spikes = (
            times[link] - max(times[link - 1], times[link + 1]) - 1000 * (stamps[link + 1][1] - stamps[link][0])
            for link in range(1, _LINKS - 1)
        )
        return sum(spike for spike in spikes if spike > _LINK_MS / 2)

    def _user(self) -> str:
        processes = open_sensors(self._info).processes() or {}
        if os.getpid() not in processes:  # In a container the IDs are the host's, and one of them is this process.
            listed = f" (the driver lists {', '.join(map(str, processes))})" if len(processes) > 1 else ""
            return f"another process{listed}"
        others = [f"{pid} ({name})" if name else str(pid) for pid, name in processes.items() if pid != os.getpid()]
        return f"process {' or '.join(others)}" if others else "another process"
