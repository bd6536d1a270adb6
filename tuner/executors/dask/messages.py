"""What a coordinator and a node say to each other.

The node gives its `release`, and is sent a `Commission`. It makes a `NodeOffer`, and is sent `Start`. From then on
it is sent lists of requests, or `CANCEL`, and sends `Report`s. At any time it may send a message or a `TuneError`.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tuner.executors.base import Demand, Result
from tuner.files import KERNELS
from tuner.records import DeviceInfo

CANCEL = "cancel"
_PACKAGE = Path(__file__).parents[2]


def release() -> str:
    """The version, and a digest of all the code: two checkouts of one version can differ."""
    from importlib import metadata

    folders = sorted(_PACKAGE.rglob("*.py")), *(sorted(KERNELS.glob(f"{part}/**/*")) for part in ("harness", "prelude"))
    files = [path for folder in folders for path in folder if path.is_file()]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
    version = next((each.version for each in metadata.distributions(name="tune")), "source")
    return f"{version}+{digest[:8]}"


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


@dataclass(frozen=True, slots=True)
class Report:
    load: Load
    results: Sequence[Result]
    slowdowns: dict[str, float]
    """Among this node's GPUs."""
