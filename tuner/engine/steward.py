"""Probes the GPUs with a sound configuration, and invalidates what was measured while one was disturbed."""

import dataclasses
import math
from collections.abc import Iterable, Iterator

from tuner.engine.decisions import Avoid, Confirm, Decision, Hold, Inspect, Invalidate, Retry, Say
from tuner.engine.jobs import Job, Kind, Order
from tuner.engine.station import Contention
from tuner.engine.watch import Watch

_CANDIDATES = 8
"""The reference is the fastest of the first configurations to pass, so that probes cost little."""
_INSPECTION_SECONDS = 1.0
_ROUGHLY = 1.25


class DriftPolicy:
    def __init__(self, gpus: Iterable[int], watched: bool = True) -> None:
        self.watches, self._watched = {gpu: Watch() for gpu in gpus}, watched
        self._reference: Job | None = None
        self._openings: dict[int, tuple[float, Job]] = {}
        self._reported: set[int] = set()
        self._inspected: dict[int, float] = {}
        self.candidates: list[tuple[float, Job]] = []
        """Probes of the first configurations to pass, each with its time."""

    def probe_for(self, gpu: int, now: float, draining: bool, doubted: bool) -> Job | None:
        """The probe that is due there, if any. A GPU is `doubted` from a failure until the next pass."""
        if not self.candidates:
            return None
        if not self._reference and (draining or len(self.candidates) >= _CANDIDATES):
            self._reference = self._fastest()
        if self._reference and gpu in self._openings:
            return self._openings[gpu][1]
        due = self.watches[gpu].due(now) or (draining and self.watches[gpu].unconfirmed)
        return self._fastest() if doubted or (self._watched and self._reference and due) else None

    def passed(self, gpu: int, job: Job, time_ms: float, now: float) -> Iterator[Decision]:
        if job.order.kind is not Kind.PROBE:
            if not self._reference and job.order.kind is not Kind.YARDSTICK:
                self.candidates.append((time_ms, _probe_of(job)))
                if self._watched:
                    self._openings.setdefault(gpu, (time_ms, _probe_of(job)))
            if self._watched and self.candidates:
                self.watches[gpu].unconfirmed.append(job.order)
                yield Hold(job.order)
        elif gpu in self._openings and job is self._openings[gpu][1]:
            yield _invalidate(self.watches[gpu].repeated(self._openings.pop(gpu)[0], time_ms), gpu)
        elif self._watched and job is self._reference:
            yield from self._paced(gpu, time_ms, now)

    def contended(self, gpu: int, contention: Contention) -> Iterator[Decision]:
        watch = self.watches[gpu]
        suspects, watch.unconfirmed = watch.unconfirmed, []
        yield from map(Retry, reversed(contention.dropped))
        yield _invalidate(suspects, gpu)
        if contention.user:
            watch.in_use, watch.disturbed_since = True, None  # Time spent waiting must not count as throttled.
            yield Avoid(gpu, f"GPU {gpu} is in use by {contention.user}", contention.is_news)

    def ready(self, gpu: int) -> Iterator[Decision]:
        watch = self.watches[gpu]
        if watch.in_use:
            watch.in_use = watch.sidelined = False
            yield Say(f"GPU {gpu} is free again")

    def joined(self, gpu: int) -> None:
        self.watches[gpu] = Watch()

    def left(self, gpu: int) -> Iterator[Decision]:
        self._openings.pop(gpu, None)
        yield Invalidate(self.watches.pop(gpu).unconfirmed, f"GPU {gpu} was failing")

    def _fastest(self) -> Job:
        return min(self.candidates, key=lambda each: each[0])[1]

    def _paced(self, gpu: int, time_ms: float, now: float) -> Iterator[Decision]:
        watch, usual = self.watches[gpu], self.watches[gpu].pace
        recent, suspects = watch.unconfirmed, watch.probed(time_ms, now, self._rival(gpu))
        # The first probe has no pace to go by, only the reference's time in the search, which is a rough one.
        late = usual == math.inf and time_ms > _ROUGHLY * min(first_ms for first_ms, _ in self.candidates)
        yield _invalidate(suspects := [*suspects, *recent] if late else suspects, gpu)
        yield Confirm([order for order in recent if order not in suspects])
        if (late or watch.disturbed) and now - self._inspected.get(gpu, -math.inf) >= _INSPECTION_SECONDS:
            self._inspected[gpu] = now
            yield Inspect(gpu)
        if watch.pace > usual:
            yield Say(f"GPU {gpu} has stayed {watch.pace / usual - 1:.0%} slower than it was; going on at that pace")
        for each, watch in self.watches.items():
            yield _invalidate(watch.compared(self._rival(each), now), each)
            if watch.sidelined and each not in self._reported:
                self._reported.add(each)
                yield Say(f"GPU {each} is busy or throttled, and is left out while it is slower than others")

    def _rival(self, gpu: int) -> float:
        others = (watch for each, watch in self.watches.items() if each != gpu)
        return min((watch.pace for watch in others if not (watch.disturbed or watch.in_use)), default=math.inf)


def _invalidate(orders: list[Order], gpu: int) -> Invalidate:
    return Invalidate(orders, f"GPU {gpu} was busy or throttled")


def _probe_of(job: Job) -> Job:
    return dataclasses.replace(job, order=Order(job.order.config, Kind.PROBE))
