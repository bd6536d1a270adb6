"""One node as the coordinator sees it: what it holds, and whether it can take more."""

import collections
import pickle
import time
from collections.abc import Callable, Hashable, Iterable

from tuner.executors.base import Demand, Request
from tuner.executors.dask.links import Link
from tuner.executors.dask.messages import CANCEL, Load, NodeMessage, NodeOffer, Report, Start
from tuner.records import DeviceInfo, Status

_PLANNED_SECONDS = 1.0
"""The most work to plan ahead for a node. With more, one could still be at it long after the others have finished."""
_COMPILE_SECONDS = 0.3
_ROUND_TRIP_SECONDS = 0.02
_SPARE_REQUESTS = 3
_WAITING_A_GPU = 16


class NodeHandle:
    def __init__(self, link: Link, post: Callable[[bytes], None], greeting: Iterable[bytes]) -> None:
        self.link, self.name, self._post = link, link.name, post
        self.started = False
        self.offer: NodeOffer | None = None
        self.load: Load | None = None
        """None until it has its GPUs."""
        self.heard_at = time.monotonic()
        self.requests: dict[Request, None] = {}
        """Those that the others must measure if it is lost, oldest first."""
        self.variants: set[Hashable] = set()
        self._outbox: list[Request] = []
        self._given = 0
        self._lately: collections.deque[float] = collections.deque()
        """When the results of the last second came."""
        for payload in greeting:
            post(payload)

    @property
    def gpus(self) -> int:
        return self.offer.gpus if self.offer else 0

    @property
    def blocked(self) -> bool:
        return self.load is not None and self.load.blocked

    @property
    def busy(self) -> bool:
        if self.blocked:  # Its executor may be waiting to probe a GPU, and nothing else should wait for that.
            return bool(self.requests)
        return self.load is not None and (self.load.busy or self.load.taken < self._given)

    def demand(self, adaptive: bool) -> Demand:
        """That of its executor, which is a round trip old and so is good for only a few requests."""
        if not self.load or self.blocked:
            return Demand.NONE
        if not adaptive and len(self.requests) < self._work_of(_PLANNED_SECONDS):
            return self.load.planned_demand
        if self._given - self.load.taken >= self.gpus + _SPARE_REQUESTS + self._work_of(_ROUND_TRIP_SECONDS):
            return Demand.NONE
        if adaptive:
            return self.load.adaptive_demand
        return self.load.planned_demand if self.load.adaptive_demand is Demand.ANY else Demand.NONE

    def beats_a_compile(self) -> bool:
        """Whether a request for one of its variants is done sooner here than on a node that must compile it first."""
        if self.load and self.load.adaptive_demand is not Demand.NONE:
            return len(self.requests) < _WAITING_A_GPU * self.gpus
        return len(self.requests) < self._work_of(_COMPILE_SECONDS)

    def start(self, device: DeviceInfo) -> None:
        self.started = True
        self._post(pickle.dumps(Start(self.name, device)))

    def give(self, request: Request) -> None:
        self.requests[request] = None
        self._outbox.append(request)
        self._given += 1

    def flush(self) -> None:
        if self._outbox:
            self._post(pickle.dumps(self._outbox))
            self._outbox = []

    def cancel(self) -> None:
        self.flush()
        self._post(pickle.dumps(CANCEL))
        self.requests.clear()

    def take(self, message: NodeMessage) -> None:
        self.heard_at = time.monotonic()
        if isinstance(message, NodeOffer):
            self.offer = message
        elif isinstance(message, Report):
            self._take_report(message, self.heard_at)

    def _take_report(self, report: Report, now: float) -> None:
        self.load = report.load
        for result in report.results:
            if result.measurement.status is Status.RETRY:
                self.requests[result.request] = None
            else:
                self.requests.pop(result.request, None)
                self._lately.append(now)
        while self._lately and self._lately[0] < now - 1:
            self._lately.popleft()
        if not self.busy:
            self.requests.clear()

    def _work_of(self, seconds: float) -> float:
        return len(self._lately) * seconds
