"""Decides which nodes take part in a study. It admits those that match, and gives up those that go."""

import collections
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tuner.errors import InputError, TuneError
from tuner.executors.dask.links import Census, HangUp
from tuner.executors.dask.messages import NodeMessage, NodeOffer, Report
from tuner.executors.dask.node_handle import NodeHandle
from tuner.executors.local.decisions import Say
from tuner.records import DeviceInfo

SILENCE_SECONDS = 30.0
"""A node at work reports every second."""
_PREPARING_SECONDS = 600.0


class Admit(NamedTuple):
    node: NodeHandle
    device: DeviceInfo


class Drop(NamedTuple):
    node: NodeHandle
    hang_up: HangUp
    fate: str


NodeDecision = Admit | Drop | Say


class Membership:
    def __init__(self, address: str) -> None:
        self._address = address
        self._refusals: list[TuneError] = []
        self._reached = self._recruiting = self._any_lost = self._said_waiting = self._said_trouble = False

    def elect(self, offers: Sequence[NodeOffer]) -> NodeOffer:
        """The kind of which there are most GPUs, so that the same cluster resumes the same study."""
        gpus: collections.Counter[str] = collections.Counter()
        for offer in offers:
            gpus[offer.kind] += offer.gpus
        self._elected = max(offers, key=lambda offer: (offer.device.is_gpu, gpus[offer.kind], offer.kind))
        return self._elected

    def recruit(self, nodes: Iterable[NodeHandle]) -> list[NodeDecision]:
        """Have the nodes of the elected kind take their GPUs, now and whenever they join."""
        self._recruiting = True
        return [self._vet(node, node.offer) for node in nodes if node.offer]

    def counted(self, census: Census, nodes: Sequence[NodeHandle]) -> Iterator[NodeDecision]:
        if census.trouble and not self._reached:
            raise TuneError(f"cannot reach a Dask scheduler at {self._address}: {census.trouble}")
        if census.trouble and not self._said_trouble:
            yield Say(f"no node can join until the scheduler answers again: {census.trouble}")
        self._reached, self._said_trouble = True, bool(census.trouble)
        for node in nodes:
            limit = SILENCE_SECONDS if node.load else _PREPARING_SECONDS
            waits = node.offer and not node.load  # For GPUs, which another study may hold for any time.
            if not waits and census.taken_at - node.heard_at > limit:
                yield self._lose(node, f"it has been silent for {limit:g} s")
        if not nodes and self._refusals and not self._any_lost:  # Whatever joins next is likely to be set up alike.
            kind = InputError if all(isinstance(each, InputError) for each in self._refusals) else TuneError
            raise kind(f"no node of {self._address} can be used: {self._refusals[-1]}")
        if not nodes and not self._said_waiting:
            yield Say(f"waiting for a node to join {self._address}")
        self._said_waiting = not nodes

    def heard(self, node: NodeHandle, message: NodeMessage) -> Iterator[NodeDecision]:
        """`node` has yet to take the message."""
        match message:
            case Report() if node.offer and not node.load:
                yield Say(f"node {node.name} joins with {node.gpus} x {node.offer.device.name}")
            case NodeOffer() if self._recruiting:
                yield self._vet(node, message)
            case InputError() if node.started:  # The section is at fault, or a file that it needs.
                raise InputError(f"on node {node.name}: {message}")
            case TuneError():
                yield self._refuse(node, message)
            case str():
                yield Say(f"node {node.name}: {message}")
            case None:
                yield self._lose(node, "its connection closed")

    def _vet(self, node: NodeHandle, offer: NodeOffer) -> Admit | Drop:
        if offer.kind == self._elected.kind:
            return Admit(node, self._elected.device)
        return self._refuse(node, TuneError(f"it has {offer.kind}, and the study is on {self._elected.kind}"))

    def _refuse(self, node: NodeHandle, reason: TuneError) -> Drop:
        self._refusals.append(reason)
        return Drop(node, HangUp.FOR_GOOD, f"is {'retired' if node.load else 'refused'}: {reason}")

    def _lose(self, node: NodeHandle, reason: str) -> Drop:
        self._any_lost = True
        return Drop(node, HangUp.FOR_NOW, f"is lost: {reason}")
