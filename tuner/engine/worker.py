"""The process that owns one device.

It is sent a `Survey` if it was started early, then a `DeviceInfo` to open, then a `Setup`, then jobs. When another
process uses the GPU it sends `InUse`, ignores all up to the answer, `DROPPED`, and sends `READY` once the GPU is free.
"""

import importlib
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tuner import backends
from tuner.backends.base import DeviceError
from tuner.engine.child import Send
from tuner.engine.jobs import Bench, Job, Kind
from tuner.records import DeviceInfo, Measurement, Status

if TYPE_CHECKING:
    from tuner.engine.contention import Lookout

READY, DROPPED = "ready", "dropped"
INSPECT = "inspect"
"""Has the worker find out whether it is another process that slows its GPU."""
RECOVERABLE = {
    Status.RESOURCE: "the launch was refused, as it is for too many threads, blocks, registers or bytes of LDS",
    Status.COMPILE: "error: the compiled kernel cannot be loaded",
}
"""After any other error from the driver, the worker must be replaced."""


@dataclass(frozen=True)
class Survey:
    arch: str | None
    answer: bool = True
    """Without an answer, its use is to start the driver ahead of need."""


@dataclass(frozen=True)
class InUse:
    user: str = ""
    """Empty at first, when the load may yet pass in a moment."""


@dataclass(frozen=True)
class Throttled:
    causes: str


def serve(messages: Iterator[Any], send: Send) -> None:
    info = next(messages)
    if isinstance(info, Survey):
        found = backends.find_devices(info.arch)
        if info.answer:
            send(found)
        # Not sooner: NumPy loads the system's C++ library, which can be too old for ROCm's.
        threading.Thread(target=importlib.import_module, args=["tuner.engine.runner"], daemon=True).start()
        info = next(messages)
    device = None if info.backend == "replay" else backends.load(info.backend).open_device(info.index)
    setup = next(messages)
    lookout = _lookout(device, info, setup) if info.is_gpu else None

    def give_way(doubted: bool = False) -> None:
        assert lookout
        send(InUse())
        for _ in iter(messages.__next__, DROPPED):
            pass
        for user in lookout.wait(doubted):
            send(InUse(user))

    if lookout and (lookout.interrupted() or lookout.suspicious()):
        give_way()
    bench = setup.bench(device, info)
    send(READY)
    for job in messages:
        if lookout and (causes := lookout.throttled()):
            send(Throttled(causes))
        if job == INSPECT:
            if not (lookout and lookout.suspicious()):
                continue
        else:
            measurement = _measure(bench, job)
            timed = measurement.status is Status.OK  # A wrong answer must stand: the load may have exposed a race.
            if not (lookout and timed and lookout.interrupted(surely=job.order.kind is Kind.PROBE)):
                send(measurement)
                continue
        give_way(doubted=job == INSPECT)
        send(READY)


def _measure(bench: Bench, job: Job) -> Measurement:
    try:
        return bench.measure(job)
    except DeviceError as error:
        if error.status not in RECOVERABLE:
            raise
        return Measurement(error.status, reason=f"{RECOVERABLE[error.status]}: {error}")


def _lookout(device: Any, info: DeviceInfo, setup: Any) -> "Lookout":
    from tuner.engine.contention import Lookout  # These import NumPy.
    from tuner.engine.harness import Harness

    return Lookout(Harness(device, info, setup.harness))
