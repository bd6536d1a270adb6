"""What a coordinator and a node say to each other.

The node is sent the coordinator's `release`, and a `Commission`. It makes a `NodeOffer`, and is sent `Start`. From then
on it is sent lists of requests, or `CANCEL`, and sends `Report`s. At any time it may send text or a `TuneError`.
"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tuner.errors import TuneError
from tuner.executors.base import Demand, Result
from tuner.files import KERNELS, SECTIONS
from tuner.records import DeviceInfo

CANCEL = "cancel"
_PACKAGE = Path(__file__).resolve().parents[2]
_NO_CODE = re.compile(r"^data/|(^|/)(\.|__pycache__/)|~$")
"""A wheel has the kernels and the sections under `data`. The rest is what Python and editors leave about."""


def release() -> str:
    """The version, and a digest of all the code: two checkouts of one version can differ."""
    from importlib import metadata

    digest = hashlib.sha256()
    for folder in (_PACKAGE, KERNELS, SECTIONS):
        for path in sorted(folder.rglob("*")):
            if path.is_file() and not _NO_CODE.search(name := str(path.relative_to(folder))):
                digest.update(bytes(Path(folder.name, name)) + hashlib.sha256(path.read_bytes()).digest())
    version = next((each.version for each in metadata.distributions(name="tune")), "source")
    return f"{version}+{digest.hexdigest()[:8]}"


def check_release(coordinators: str) -> None:
    """Only the digests count, since a checkout that is not installed has no version."""
    if (own := release()).rpartition("+")[2] != coordinators.rpartition("+")[2]:
        raise TuneError(f"it has tune {own}, and the coordinator has {coordinators}")


@dataclass(frozen=True)
class NodeOffer:
    """What a node would measure with."""

    device: DeviceInfo
    gpus: int
    compiler: str = ""

    @property
    def kind(self) -> str:
        """Equal for nodes whose figures may share a study."""
        return f"{self.device.model} with {self.compiler}" if self.compiler else self.device.model


@dataclass(frozen=True)
class Start:
    name: str
    device: DeviceInfo
    """The study's. Cards of one model differ in their free memory, and every node must pose the same problem."""


@dataclass(frozen=True, slots=True)
class Load:
    """A node's executor, once it had `taken` so many requests in all."""

    taken: int
    busy: bool
    adaptive_demand: Demand
    planned_demand: Demand
    blocked: bool = False
    """Whether other processes are using all of its GPUs."""


@dataclass(frozen=True, slots=True)
class Report:
    load: Load
    results: Sequence[Result]
    slowdowns: dict[str, float]
    """Among this node's GPUs."""


NodeMessage = NodeOffer | Report | TuneError | str | None
"""None if its connection has closed."""
