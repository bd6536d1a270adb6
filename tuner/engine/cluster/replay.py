"""Nodes whose workers look results up in a recording."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from tuner.backends import replay
from tuner.engine.child import Child
from tuner.engine.cluster.messages import Offer, OpenRig
from tuner.engine.local import LocalRig
from tuner.engine.replay import ReplaySupply
from tuner.engine.station import Station


@dataclass(frozen=True)
class ReplayCommission:
    recording: replay.Recording
    workers: int
    delay: float
    timeout: float | None

    def rig(self, say: Callable[[str], None], early: Sequence[Child] = ()) -> LocalRig:
        children = iter(early)
        stations = [Station(replay.device(index), next(children, None)) for index in range(self.workers)]
        return LocalRig(stations, ReplaySupply(self.recording, self.delay), say, self.timeout)

    @contextlib.contextmanager
    def prepare(self) -> Iterator[tuple[Offer, OpenRig]]:
        yield Offer(replay.device(), self.workers), lambda device, say: self.rig(say)
