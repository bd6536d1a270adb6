"""Which nodes take part in a study. It admits those that match, and notices those that go."""

import collections
import functools
import pickle
import time
from collections.abc import Callable
from typing import Any

from tuner.errors import Cancelled, InputError, TuneError
from tuner.executors.base import POLL_SECONDS
from tuner.executors.dask import Commission
from tuner.executors.dask.links import Census, HangUp, Link, Links
from tuner.executors.dask.messages import NodeOffer, Report, Start, release
from tuner.executors.dask.node_handle import NodeHandle
from tuner.monitor import Monitor

SILENCE_SECONDS = 30.0
"""A node at work reports every second."""
_PREPARING_SECONDS = 600.0
_ELECTION_SECONDS = 5.0
"""How long after the first offer to wait for those of the other nodes."""

News = tuple[NodeHandle, Report | None]
"""A node's report, or None if it has gone."""


class Membership:
    def __init__(self, cluster: str, commission: Commission, monitor: Monitor) -> None:
        self._links, self._commission = Links(cluster), commission
        self._say, self._cancelled = monitor.say, monitor.cancelled.is_set
        self._standard: NodeOffer | None = None
        """Every node must offer this kind."""
        self._release = release()
        self._nodes: dict[Link, NodeHandle] = {}
        self._refusals: list[TuneError] = []
        self._news: list[News] = []
        self._reached = self._recruiting = self._any_lost = self._said_waiting = self._said_trouble = False

    @property
    def working(self) -> list[NodeHandle]:
        return [node for node in self._nodes.values() if node.load]

    def elect(self) -> NodeOffer:
        """The kind of which there are most GPUs, so that the same cluster resumes the same study."""
        if self._standard:
            return self._standard
        while not (offers := self._offers()):
            self._wait(lambda: bool(self._offers()))
            deadline = time.monotonic() + _ELECTION_SECONDS
            while len(self._offers()) < len(self._nodes) and time.monotonic() < deadline:
                self._listen(POLL_SECONDS)
        gpus: collections.Counter[str] = collections.Counter()
        for offer in offers:
            gpus[offer.kind] += offer.gpus
        self._standard = max(offers, key=lambda offer: (offer.device.is_gpu, gpus[offer.kind], offer.kind))
        return self._standard

    def recruit(self) -> None:
        """Have the nodes take their GPUs, now and whenever they join. Returns once the first has."""
        self.elect()
        self._recruiting = True
        for link in list(self._nodes):
            self._admit(link)
        self._wait(lambda: bool(self.working))

    def poll(self, timeout: float) -> list[News]:
        self._listen(0 if self._news else timeout)
        news, self._news = self._news, []
        return news

    def close(self) -> None:
        self._links.close()

    @functools.cached_property
    def _pickled_commission(self) -> bytes:
        return pickle.dumps(self._commission)

    def _offers(self) -> list[NodeOffer]:
        return [node.offer for node in self._nodes.values() if node.offer]

    def _wait(self, done: Callable[[], bool]) -> None:
        while not done():
            if self._cancelled():
                raise Cancelled
            self._listen(POLL_SECONDS)

    def _listen(self, timeout: float) -> None:
        for event in self._links.events(timeout):
            if isinstance(event, Census):
                self._count(event)
            elif event.link in self._nodes:
                self._hear(event.link, event.payload and pickle.loads(event.payload))
        if self._nodes or not self._reached:
            self._said_waiting = False
        elif self._refusals and not self._any_lost:  # Whatever joins next is likely to be set up as these were.
            kind = InputError if all(isinstance(each, InputError) for each in self._refusals) else TuneError
            raise kind(f"no node of {self._links.address} can be used: {self._refusals[-1]}")
        elif not self._said_waiting:
            self._said_waiting = True
            self._say(f"waiting for a node to join {self._links.address}")

    def _count(self, census: Census) -> None:
        if census.trouble and not self._reached:
            raise TuneError(f"cannot reach a Dask scheduler at {self._links.address}: {census.trouble}")
        if census.trouble and not self._said_trouble:
            self._say(f"no node can join until the scheduler answers again: {census.trouble}")
        self._reached, self._said_trouble = True, bool(census.trouble)
        self._nodes.update(
            {link: NodeHandle(link.name, functools.partial(self._links.send, link)) for link in census.links}
        )
        for link, node in list(self._nodes.items()):
            limit = SILENCE_SECONDS if node.load else _PREPARING_SECONDS
            waits = node.offer and not node.load  # For GPUs, which another study may hold for any time.
            if not waits and census.taken_at - node.heard_at > limit:
                self._lose(link, f"it has been silent for {limit:g} s")

    def _hear(self, link: Link, message: Any) -> None:
        node = self._nodes[link]
        node.heard_at = time.monotonic()
        if isinstance(message, Report):
            if not node.load:
                assert node.offer
                self._say(f"node {node.name} joins with {node.gpus} x {node.offer.device.name}")
            node.take(message)
            self._news.append((node, message))
        elif message is None:
            self._lose(link, "its connection closed")
        elif isinstance(message, InputError) and node.started:
            raise InputError(f"on node {node.name}: {message}")  # The section is at fault, or a file that it needs.
        elif isinstance(message, TuneError):
            self._refuse(link, message)
        elif isinstance(message, NodeOffer):
            node.offer = message
            self._admit(link)
        elif node.commissioned:
            self._say(f"node {node.name}: {message}")
        elif message == self._release:
            node.commissioned = True
            node.post(self._pickled_commission)
        else:
            self._refuse(link, TuneError(f"it has tune {message}, and this is {self._release}"))

    def _admit(self, link: Link) -> None:
        node = self._nodes[link]
        if not (self._recruiting and self._standard and node.offer):
            return
        if node.offer.kind == self._standard.kind:
            node.started = True
            node.send(Start(node.name, self._standard.device))
        else:
            self._refuse(link, TuneError(f"it has {node.offer.kind}, and the study is on {self._standard.kind}"))

    def _refuse(self, link: Link, reason: TuneError) -> None:
        self._refusals.append(reason)
        self._remove(link, HangUp.FOR_GOOD, f"is {'retired' if self._nodes[link].load else 'refused'}: {reason}")

    def _lose(self, link: Link, reason: str) -> None:
        self._any_lost = True
        self._remove(link, HangUp.FOR_NOW, f"is lost: {reason}")

    def _remove(self, link: Link, hang_up: HangUp, fate: str) -> None:
        self._links.send(link, hang_up)
        self._news.append((self._nodes.pop(link), None))
        self._say(f"node {link.name} {fate}")
