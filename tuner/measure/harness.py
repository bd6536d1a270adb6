"""A device together with the kernels that fill, check and flush around a measurement."""

import struct
import weakref
from typing import ClassVar

from tuner.backends.base import Binary, Device, Shape
from tuner.measure.dtypes import TYPES
from tuner.measure.plan import CheckKind, Plan
from tuner.records import DeviceInfo

_LAYOUTS = {
    "fill_bits": "PQI",
    "poison_guards": "PQQI",
    "check_guards": "PQQIP",
    "checksum": "PQP",
    "replicate": "PPQQI",
    "flush": "PQI",
    "hold": "Q",
    "compare_equal": "PPQP",
    "compare_close": "PPQddPIP",
}


def comparer(type_name: str) -> str:
    """The kernel that compares outputs of this type."""
    real = TYPES[type_name].in_harness
    return f"compare_close<{real}>" if real else f"compare_equal<{type_name}_t>"


def entries(plan: Plan | None) -> list[str]:
    """Only the comparisons that the plan needs, since a search waits for this compile."""
    compared = plan.buffers if plan and plan.check not in (CheckKind.NONE, CheckKind.KERNEL) else ()
    types = sorted({buffer.type for buffer in compared if buffer.role in ("out", "inout")})
    return [*(name for name in _LAYOUTS if not name.startswith("compare")), *map(comparer, types)]


class Harness:
    _flush_buffers: ClassVar = weakref.WeakKeyDictionary[Device, int]()

    def __init__(self, device: Device, info: DeviceInfo, binary: Binary, plan: Plan | None = None) -> None:
        self.device, self.info = device, info
        self._kernels = dict(zip(entries(plan), device.load(binary).kernels, strict=bool(plan)))

    def flush_buffer(self, size: int) -> int:
        """The address of what a flush reads. It outlasts a shape's loan, and serves all the shapes of a device."""
        device = getattr(self.device, "lender", self.device)
        if device not in self._flush_buffers:
            self._flush_buffers[device] = device.allocate(size)
            self.run("fill_bits", self._flush_buffers[device], size // 16, 0)
        return self._flush_buffers[device]

    def run(self, name: str, *arguments: float, items: int | None = None) -> None:
        """Launch a harness kernel over the whole device, or over enough of it for so many `items`."""
        blocks, threads = self.info.whole_launch
        if items is not None:
            blocks = min(blocks, -(-items // 256)) if self.info.is_gpu else 1
        shape = Shape((blocks, 1, 1), (threads, 1, 1))
        self.device.launch(self._kernels[name], shape, struct.pack(_LAYOUTS[name.partition("<")[0]], *arguments))
