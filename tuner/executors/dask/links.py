"""The coordinator's end of its connections to the nodes, which the switchboard keeps for it."""

import enum
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from tuner.child import Child, Died
from tuner.errors import TuneError
from tuner.executors.dask.address import scheduler_address


@dataclass(frozen=True, slots=True)
class Link:
    name: str
    address: str
    attempt: int
    """Tells apart the connections to one worker."""


class HangUp(enum.Enum):
    FOR_NOW = enum.auto()
    FOR_GOOD = enum.auto()


@dataclass(frozen=True)
class Census:
    """The scheduler has answered, or has not. Each worker that is new to us has a new link."""

    links: list[Link]
    trouble: str = ""
    taken_at: float = field(default_factory=time.monotonic)


@dataclass(frozen=True, slots=True)
class Heard:
    link: Link
    payload: bytes | None
    """None if the connection has closed."""


class Links:
    def __init__(self, cluster: str) -> None:
        self.address = scheduler_address(cluster)
        self._switchboard = Child("tuner.executors.dask.switchboard")
        # A script may have changed Dask's settings. The switchboard reads those in files and variables itself.
        self._switchboard.send((cluster, getattr(sys.modules.get("dask.config"), "config", {})))

    def send(self, link: Link, message: bytes | HangUp) -> None:
        self._switchboard.send((link, message))

    def events(self, timeout: float) -> Iterator[Census | Heard]:
        while self._switchboard.poll(timeout):
            try:
                event, timeout = self._switchboard.receive(), 0
            except Died as death:
                raise TuneError(f"the process that speaks to the cluster ended in: {death}") from None
            if isinstance(event, TuneError):
                raise event
            yield event

    def close(self) -> None:
        self._switchboard.close()
