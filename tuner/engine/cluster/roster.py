"""Which nodes take part in a study. It admits those that match, and notices those that go."""

import collections
import functools
import pickle
import time
from collections.abc import Callable
from typing import Any

from tuner.engine.cluster.links import Census, HangUp, Link, Links
from tuner.engine.cluster.member import Member
from tuner.engine.cluster.messages import Commission, Offer, Report, Start, release
from tuner.engine.rig import POLL_SECONDS
from tuner.errors import Cancelled, InputError, TuneError
from tuner.options import Monitor

SILENCE_SECONDS = 30.0
"""A node at work reports every second."""
_PREPARING_SECONDS = 600.0
_ELECTION_SECONDS = 5.0
"""How long after the first offer to wait for those of the other nodes."""

News = tuple[Member, Report | None]
"""A node's report, or None if it has gone."""


class Roster:
    def __init__(self, cluster: str, commission: Commission, monitor: Monitor) -> None:
        self._links, self._commission = Links(cluster), commission
        self._say, self._cancelled = monitor.say, monitor.cancelled.is_set
        self._standard: Offer | None = None
        """Every node must offer this kind."""
        self._release = release()
        self._members: dict[Link, Member] = {}
        self._refusals: list[TuneError] = []
        self._news: list[News] = []
        self._reached = self._recruiting = self._any_lost = self._said_waiting = self._said_trouble = False

    @property
    def working(self) -> list[Member]:
        return [member for member in self._members.values() if member.load]

    def elect(self) -> Offer:
        """The kind of which there are most GPUs, so that the same cluster resumes the same study."""
        if self._standard:
            return self._standard
        while not (offers := self._offers()):
            self._wait(lambda: bool(self._offers()))
            deadline = time.monotonic() + _ELECTION_SECONDS
            while len(self._offers()) < len(self._members) and time.monotonic() < deadline:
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
        for link in list(self._members):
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

    def _offers(self) -> list[Offer]:
        return [member.offer for member in self._members.values() if member.offer]

    def _wait(self, done: Callable[[], bool]) -> None:
        while not done():
            if self._cancelled():
                raise Cancelled
            self._listen(POLL_SECONDS)

    def _listen(self, timeout: float) -> None:
        for event in self._links.events(timeout):
            if isinstance(event, Census):
                self._count(event)
            elif event.link in self._members:
                self._hear(event.link, event.payload and pickle.loads(event.payload))
        if self._members or not self._reached:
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
        self._members.update(
            {link: Member(link.name, functools.partial(self._links.send, link)) for link in census.links}
        )
        for link, member in list(self._members.items()):
            limit = SILENCE_SECONDS if member.load else _PREPARING_SECONDS
            waits = member.offer and not member.load  # For GPUs, which another study may hold for any time.
            if not waits and census.taken_at - member.heard_at > limit:
                self._lose(link, f"it has been silent for {limit:g} s")

    def _hear(self, link: Link, message: Any) -> None:
        member = self._members[link]
        member.heard_at = time.monotonic()
        if isinstance(message, Report):
            if not member.load:
                assert member.offer
                self._say(f"node {member.name} joins with {member.gpus} x {member.offer.device.name}")
            member.take(message)
            self._news.append((member, message))
        elif message is None:
            self._lose(link, "its connection closed")
        elif isinstance(message, InputError) and member.started:
            raise InputError(f"on node {member.name}: {message}")  # The section is at fault, or a file that it needs.
        elif isinstance(message, TuneError):
            self._refuse(link, message)
        elif isinstance(message, Offer):
            member.offer = message
            self._admit(link)
        elif member.commissioned:
            self._say(f"node {member.name}: {message}")
        elif message == self._release:
            member.commissioned = True
            member.post(self._pickled_commission)
        else:
            self._refuse(link, TuneError(f"it has tune {message}, and this is {self._release}"))

    def _admit(self, link: Link) -> None:
        member = self._members[link]
        if not (self._recruiting and self._standard and member.offer):
            return
        if member.offer.kind == self._standard.kind:
            member.started = True
            member.send(Start(member.name, self._standard.device))
        else:
            self._refuse(link, TuneError(f"it has {member.offer.kind}, and the study is on {self._standard.kind}"))

    def _refuse(self, link: Link, reason: TuneError) -> None:
        self._refusals.append(reason)
        self._remove(link, HangUp.FOR_GOOD, f"is {'retired' if self._members[link].load else 'refused'}: {reason}")

    def _lose(self, link: Link, reason: str) -> None:
        self._any_lost = True
        self._remove(link, HangUp.FOR_NOW, f"is lost: {reason}")

    def _remove(self, link: Link, hang_up: HangUp, fate: str) -> None:
        self._links.send(link, hang_up)
        self._news.append((self._members.pop(link), None))
        self._say(f"node {link.name} {fate}")
