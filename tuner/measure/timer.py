"""Times launches, keeping caches, idle clocks and the host out of the figures."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from tuner.measure.harness import Harness

Enqueue = Callable[[], None]

SHORT_MS = 0.25
"""A kernel shorter than this can end before the host has enqueued the next, and its events add over 1% to it."""
CACHES_OUTGROWN = 8
"""Buffers this many times the last cache's size leave too little in it to matter."""
_HOLD_CYCLES, _HOLD_CYCLES_A_LAUNCH = 150_000, 2_000
_IDLE_SECONDS = 0.5
_WARM_UP_SECONDS = 0.03


def nothing() -> None:
    pass


@dataclass(frozen=True)
class Span:
    """What runs between two events. One sample is its time, less that of its `overhead`, over its `launches`."""

    run: Enqueue
    restore: Enqueue = nothing
    """Runs first, untimed."""
    launches: int = 1
    overhead: Enqueue | None = None
    overhead_launches: int | None = None
    """How many launches the host enqueues for the overhead, if fewer."""


class Timer:
    """Times by the host's clock."""

    noise = 0.25
    """How far one sample can be from the median of many."""
    batch_below_ms = 0.0
    """A run shorter than this is timed many at once."""

    def __init__(self) -> None:
        self._marks: dict[int, float] = {}
        self.host_ms = 0.0
        """The longest that the host took to enqueue a sample of the last `start`, where a device runs it."""

    def warm_up(self, span: Span) -> None:
        """Leave the caches as a long run would."""

    def start(self, span: Span, count: int, short: bool = True, before_last: Enqueue = nothing) -> None:
        """Enqueue `count` samples. Unless `short`, they are taken to outlast their enqueueing."""
        self.host_ms = 0
        for index in range(count):
            if span.overhead:
                span.restore()
                self._time(4 * index + 2, span.overhead, span.overhead_launches or span.launches, short)
            span.restore()
            if index == count - 1:
                before_last()
            self._time(4 * index, span.run, span.launches, short)

    def read(self, span: Span, count: int) -> list[float]:
        """The samples of the last `start`, in milliseconds a launch."""
        times = (
            self._elapsed(4 * index) - (self._elapsed(4 * index + 2) if span.overhead else 0) for index in range(count)
        )
        return [float(f"{max(each / span.launches, 1e-6):.6g}") for each in times]

    def _time(self, event: int, run: Enqueue, launches: int, short: bool) -> None:
        self._marks[event] = time.perf_counter()
        run()
        self._marks[event + 1] = time.perf_counter()

    def _elapsed(self, event: int) -> float:
        return 1000 * (self._marks[event + 1] - self._marks[event])


class DeviceTimer(Timer):
    """Times by a device's events."""

    host_cycles = 0
    """The device's cycles that pass while the host enqueues one run, where that is more than a bare launch."""
    _last_used: ClassVar[float] = -_IDLE_SECONDS
    """Each shape has a timer, but a process has one device."""

    def __init__(self, harness: "Harness", cold: bool) -> None:
        super().__init__()
        self._harness, self._device, self._on_gpu = harness, harness.device, harness.info.is_gpu
        if self._on_gpu:
            self.noise, self.batch_below_ms = 0.01, SHORT_MS
        self._flush_below = CACHES_OUTGROWN * harness.info.last_cache if cold else 0
        self._scratch_size = (3 if self._on_gpu else 1) * harness.info.last_cache
        self.flushing, self._dirty = False, 0

    def expect(self, footprint: int, written: int) -> None:
        """Get ready for launches that use `footprint` bytes of buffers and write `written` of them."""
        self.flushing, self._dirty = footprint < self._flush_below, round(16 * written / max(1, footprint))
        if self.flushing:
            self._scratch = self._harness.flush_buffer(self._scratch_size)
        self._wake()

    def warm_up(self, span: Span) -> None:
        """A graph's first launch also uploads it."""
        if self._on_gpu and (span.overhead or not self.flushing):
            for run in filter(None, [span.overhead, span.run]):
                span.restore()
                run()

    def _time(self, event: int, run: Enqueue, launches: int, short: bool) -> None:
        if (short or self.host_cycles) and self._on_gpu:
            usual = _HOLD_CYCLES + (launches - 1) * _HOLD_CYCLES_A_LAUNCH
            self._harness.run("hold", usual + (launches + 1) * self.host_cycles, items=1)
        if self.flushing:  # Last, since an idle GPU would write back what the flush leaves dirty.
            self._harness.run("flush", self._scratch, self._scratch_size // 16, self._dirty)
        began = time.perf_counter()
        self._device.mark(event)
        run()
        self._device.mark(event + 1)
        if self._on_gpu:
            self.host_ms = max(self.host_ms, 1000 * (time.perf_counter() - began))

    def _elapsed(self, event: int) -> float:
        elapsed = self._device.elapsed(event, event + 1)
        DeviceTimer._last_used = time.monotonic()
        return elapsed

    def _wake(self) -> None:
        """Bring an idle GPU's clocks back up."""
        began = time.monotonic()
        if self._on_gpu and began - self._last_used > _IDLE_SECONDS:
            while time.monotonic() - began < _WARM_UP_SECONDS:
                self._time(0, lambda: self._harness.run("hold", 10 * _HOLD_CYCLES), 1, short=True)
                self._elapsed(0)
