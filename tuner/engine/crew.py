"""The processes and GPUs of one run. The processes start first, while the caller is still importing."""

import contextlib
import math
import re
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from types import TracebackType
from typing import Self

from tuner import backends
from tuner.engine.child import Child, Died
from tuner.engine.pool import CompilePool
from tuner.engine.station import WorkerHandle
from tuner.engine.worker import Survey
from tuner.errors import Cancelled, InputError, TuneError
from tuner.locks import Lock
from tuner.records import DeviceInfo

_SURVEY_TIMEOUT = 120
_MOST_EARLY = 16
_AVOID_SECONDS = 30
_LOCK_FOLDER = Path("/tmp")
"""Not TMPDIR, which schedulers make different for each job."""


@contextlib.contextmanager
def early_workers(count: int) -> Iterator[list[Child]]:
    """For a replay, which needs no survey, no compilers and no locks."""
    with contextlib.ExitStack() as stack:
        started = (contextlib.closing(Child("tuner.engine.worker")) for _ in range(min(count, _MOST_EARLY)))
        yield [*map(stack.enter_context, started)]


class Crew:
    def __init__(self, arch: str | None, gpus: int | None = None, indices: Sequence[int] | None = None) -> None:
        self._arch = backends.normal_arch(arch) if arch else None
        if self._arch:
            backends.backend_for(self._arch)
        if indices is not None and (len(set(indices)) < len(indices) or gpus not in (None, len(indices))):
            raise InputError("--devices must name each GPU once, and as many as --gpus if both are given")
        self._count, self._indices = len(indices) if indices else gpus or 1, indices
        self._found: list[DeviceInfo] = []
        self._locks: dict[int, Lock] = {}
        self._claimed: list[DeviceInfo] = []
        self._left_at: dict[int, float] = {}
        self._early = [self._scout(answer=True)]
        self.pool = CompilePool()
        self.start_workers(spare=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        for child in self._early:
            child.close()
        self.pool.close()
        self.release()

    def survey(self) -> list[DeviceInfo]:
        """Every device of the arch."""
        if not self._found:
            if not self._early[0].poll(_SURVEY_TIMEOUT):
                raise TuneError(f"the GPU driver has not answered in {_SURVEY_TIMEOUT} s")
            try:
                answer = self._early[0].receive()
            except Died as death:
                raise TuneError(f"looking for GPUs ended in: {death}") from None
            if isinstance(answer, TuneError):
                raise answer
            self._found = answer
        return self._found

    @property
    def candidates(self) -> list[DeviceInfo]:
        """The devices that would do, all of one model."""
        found = self.survey()
        if self._indices:
            by_index = {device.index: device for device in found}
            if absent := [index for index in self._indices if index not in by_index]:
                raise InputError(f"there is no device {absent[0]}; there are: {', '.join(map(str, by_index))}")
            found = [by_index[index] for index in self._indices]
        # A card's partitions can share its identity. They share its memory too, so only one can time at once.
        found = [device for device in found if device is next(each for each in found if each.uuid == device.uuid)]
        groups = [[device for device in found if device.model == first.model] for first in found]
        if enough := next((group for group in groups if len(group) >= self._count), None):
            return enough
        present = ", ".join(dict.fromkeys(f"{len(group)} x {group[0].model}" for group in groups))
        raise InputError(f"{self._count} GPUs of one model were asked for, but there are: {present}")

    def compiler(self) -> str:
        """Start compiling for the devices, and return the compiler's version."""
        return self.pool.aim(self._arch or self.candidates[0].arch)

    def claim(self, say: Callable[[str], None], cancelled: Callable[[], bool], every: bool = False) -> list[DeviceInfo]:
        """Take enough GPUs, or `every` candidate, waiting while another study times on them or until `cancelled`."""
        count, told = len(self.candidates) if every else self._count, False
        while not (told and cancelled()):
            self.release()
            taken, holders = [], []
            for device in self.candidates:
                if self._take(device):
                    taken.append(device)
                else:
                    holders.append(f"GPU {device.index} is in use by {_lock(device).holder()}")
                if len(taken) == count:
                    self._claimed = taken
                    return taken
            self.release()  # Holding some while waiting for the rest could deadlock.
            if not told:
                say(f"waiting: {'; '.join(holders)}")
            told = True
            time.sleep(0.1)
        raise Cancelled

    def spare(self, leaving: int, using: Collection[int]) -> WorkerHandle | None:
        """A worker on another GPU, in place of one that is busy. What was claimed stays locked, for later rigs."""
        now = self._left_at[leaving] = time.monotonic()
        for device in self.candidates:
            avoided = now - self._left_at.get(device.index, -math.inf) < _AVOID_SECONDS
            if device.index not in using and not avoided and self._take(device):
                if all(each.index != leaving for each in self._claimed):
                    self._locks.pop(leaving).release()
                return WorkerHandle(device, self.worker())
        return None

    def release(self) -> None:
        while self._locks:
            self._locks.popitem()[1].release()

    def worker(self) -> Child:
        """A worker that has no device yet."""
        self.survey()
        return self._early.pop(0) if self._early else Child("tuner.engine.worker")

    def start_workers(self, spare: int) -> None:
        """Have workers start the driver now, for the next rig and for so many `spare` rigs after it."""
        while len(self._early) < min(self._count * (1 + spare), _MOST_EARLY):
            self._early.append(self._scout(answer=False))

    def _take(self, device: DeviceInfo) -> bool:
        if device.is_gpu and device.index not in self._locks:
            if not (lock := _lock(device)).acquire():
                return False
            self._locks[device.index] = lock
        return True

    def _scout(self, answer: bool) -> Child:
        child = Child("tuner.engine.worker")
        child.send(Survey(self._arch, answer))
        return child


def _lock(device: DeviceInfo) -> Lock:
    return Lock(_LOCK_FOLDER / f"tune-{re.sub(r'[^0-9A-Za-z.-]', '_', device.uuid)}.lock")
