"""A device together with the kernels that fill, check and flush around a measurement."""

import struct
from collections.abc import Mapping
from typing import Any

from tuner.backends.base import Binary, Device, Shape
from tuner.files import KERNELS
from tuner.records import DeviceInfo
from tuner.spec.plan import Call, Program
from tuner.spec.source import read_source

_LAYOUTS = {
    "fill_bits": "PQI",
    "poison_guards": "PQQI",
    "check_guards": "PQQIP",
    "checksum": "PQP",
    "compare_equal": "PPQIIP",
    "compare_close<Half>": "PPQddPIP",
    "compare_close<float>": "PPQddPIP",
    "compare_close<double>": "PPQddPIP",
    "replicate": "PPQQI",
    "flush": "PQI",
    "hold": "Q",
}


def harness_program() -> Program:
    return Program(read_source(KERNELS / "harness" / "harness.hip"), list(_LAYOUTS))


class Harness:
    def __init__(self, device: Device, info: DeviceInfo, binary: Binary) -> None:
        self.device, self.info = device, info
        self._kernels = dict(zip(_LAYOUTS, device.load(binary).kernels, strict=True))

    def run(self, name: str, *arguments: float, items: int | None = None) -> None:
        """Launch a harness kernel over the whole device, or over enough of it for so many `items`."""
        blocks, threads = self.info.whole_launch
        if items is not None:
            blocks = min(blocks, -(-items // 256)) if self.info.is_gpu else 1
        shape = Shape((blocks, 1, 1), (threads, 1, 1))
        self.device.launch(self._kernels[name], shape, struct.pack(_LAYOUTS[name], *arguments))

    def call(self, kernel: Any, call: Call, addresses: Mapping[str, int], *pointers: int) -> None:
        """Launch a section's kernel, with any further `pointers` as its last arguments."""
        self.device.launch(kernel, call.shape, pack(call, addresses, *pointers))


def pack(call: Call, addresses: Mapping[str, int], *pointers: int) -> bytes:
    values = (addresses[value] if isinstance(value, str) else value for value in call.arguments)
    return struct.pack(call.layout + "P" * len(pointers), *values, *pointers)
