"""The executor of a cluster. It shares requests out among the nodes, and gives those of a lost node to the others."""

import collections
import time
from typing import Self

from tuner.errors import Cancelled, InputError, TuneError
from tuner.executors.base import POLL_SECONDS, Demand, Request, Result
from tuner.executors.dask.calibration import Calibration
from tuner.executors.dask.membership import Membership
from tuner.executors.dask.messages import NodeOffer
from tuner.executors.dask.node_handle import NodeHandle
from tuner.records import Measurement, Status
from tuner.workloads.base import Workload

_BATCH_SECONDS = 0.02
_LOSSES = 4
"""A request that has gone down with this many nodes may be what brings them down."""


class DaskExecutor:
    def __init__(self, membership: Membership) -> None:
        self._membership, self._calibration = membership, Calibration()
        self._waiting: collections.deque[Request] = collections.deque()
        self._results: list[Result] = []
        self._losses: collections.Counter[Request] = collections.Counter()
        self._host: NodeHandle | None = None
        """The node that holds the finals."""
        self._finals: dict[Request, None] = {}
        """All that it has been given of them."""
        self._adaptive, self._flushed_at = True, 0.0

    def elect(self) -> NodeOffer:
        """The device and the compiler that the study is on."""
        try:
            return self._membership.elect()
        except Cancelled:
            raise TuneError("cancelled before any node had joined") from None

    def start(self, workload: Workload) -> Self:
        """Wait for the first node to take its GPUs."""
        self._workload = workload
        self._membership.recruit()
        return self

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._results) or any(node.busy for node in self._membership.working)

    def demand(self, adaptive: bool) -> Demand:
        self._adaptive = adaptive
        demands = set() if self._waiting else {node.demand(adaptive) for node in self._membership.working}
        return next((each for each in (Demand.ANY, Demand.COMPILED) if each in demands), Demand.NONE)

    def submit(self, request: Request) -> None:
        self._waiting.append(request)
        self._share_out()

    def poll(self, timeout: float) -> list[Result]:
        if timeout or time.monotonic() - self._flushed_at > _BATCH_SECONDS:  # With no timeout, more requests follow.
            self._flush()
        # With no node, there is nothing to be busy with, and the coordinator would spin.
        for node, report in self._membership.poll(timeout if self._membership.working else POLL_SECONDS):
            if report:
                self._calibration.take(node, report)
                self._results += (result for result in report.results if not Calibration.owns(result.request))
            else:
                self._bury(node)
        self._calibration.ask(self._membership.working)
        self._share_out()
        results, self._results = self._results, []
        return results

    def cancel(self) -> None:
        self._waiting.clear()
        for node in self._membership.working:
            node.cancel()

    def slowdowns(self) -> dict[str, float]:
        return self._calibration.slowdowns

    def close(self) -> None:
        self._membership.close()

    def _flush(self) -> None:
        self._flushed_at = time.monotonic()
        for node in self._membership.working:
            node.flush()

    def _share_out(self) -> None:
        while self._waiting and (node := self._place(self._waiting[0])):
            node.give(self._waiting.popleft())

    def _place(self, request: Request) -> NodeHandle | None:
        nodes = self._membership.working
        if request.kind.in_finals:
            self._host = self._host or min(nodes, key=self._calibration.of, default=None)
            if self._host:
                self._finals[request] = None
            return self._host
        demands = {node: node.demand(self._adaptive) for node in nodes}
        if not (hungry := [node for node in nodes if demands[node] is not Demand.NONE]):
            return None
        try:
            variant = self._workload.variant(request.config)
        except InputError:  # Any node will give that as the config's result.
            variant = None
        homes = [node for node in nodes if variant and variant in node.variants]
        choices = (
            [node for node in homes if node in hungry]
            or [node for node in homes if node.beats_a_compile()]
            or [node for node in hungry if demands[node] is Demand.ANY]
            or hungry
        )
        chosen = min(choices, key=lambda node: len(node.requests) / node.gpus)
        chosen.variants.add(variant)
        return chosen

    def _bury(self, node: NodeHandle) -> None:
        self._calibration.forget(node)
        requests = [request for request in node.requests if not Calibration.owns(request)]
        if node is self._host:  # Times from two GPUs must not meet in the finals, so all of those are withdrawn.
            requests = [*dict.fromkeys([*self._finals, *requests])]
            self._host, self._finals = None, {}
        for request in reversed(requests):
            self._losses[request] += 1
            if self._losses[request] < _LOSSES:
                self._waiting.appendleft(request)
            else:
                reason = f"{_LOSSES} nodes were lost while they held it"
                self._results.append(Result(request, Measurement(Status.RETRY, reason=reason)))
