"""The backends, and which of them an arch or a machine calls for. Each is imported only when needed."""

import contextlib
import functools
import importlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from tuner.backends.base import Backend, Compiler, DeviceError
from tuner.errors import InputError, TuneError
from tuner.records import DeviceInfo

_ARCHS = {"hip": r"gfx[0-9a-f]{3,4}", "cuda": r"sm_[0-9]{2,3}[af]?", "cpu": r"cpu"}
DRIVER_NODES = {"hip": Path("/dev/kfd"), "cuda": Path("/dev/nvidiactl")}
_VENDORS = {"hip": "AMD", "cuda": "NVIDIA"}
_FILTERS = ("ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")


def normal_arch(arch: str) -> str:
    """`GFX942:sramecc+:xnack-` is `gfx942`: code built for that runs with any of its features."""
    return re.sub(r"^sm_?", "sm_", arch.strip().lower().partition(":")[0])


def backend_for(arch: str) -> str:
    for name, pattern in _ARCHS.items():
        if re.fullmatch(pattern, arch):
            return name
    raise InputError(f"unknown arch {arch!r}; give one like gfx942, sm_90 or cpu")


def load(name: str) -> Backend:
    try:
        return cast(Backend, importlib.import_module(f"tuner.backends.{name}"))
    except ImportError as error:
        remedy = "install tune with its [cuda] or [cuda12] extra" if name == "cuda" else "install hip-python"
        raise TuneError(f"the {name} backend cannot import {error.name}; {remedy}") from None


@functools.cache
def compiler_for(arch: str) -> Compiler:
    return load(backend_for(arch)).open_compiler(arch)


def card_of(device: DeviceInfo) -> str:
    """Names a card, alike in every container. An AMD card's partitions differ only in the PCI function."""
    return device.uuid.rpartition("-")[2].partition(".")[0] if device.backend == "hip" else device.uuid


def one_for_each_card(devices: Sequence[DeviceInfo]) -> list[DeviceInfo]:
    """A card's partitions share its memory, so only one of them can time at once."""
    cards = [*map(card_of, devices)]
    return [devices[cards.index(card)] for card in dict.fromkeys(cards)]


def preload() -> None:
    """Import the backend that this machine is likely to need."""
    for name, node in DRIVER_NODES.items():
        with contextlib.suppress(TuneError):
            if node.exists():
                load(name)


def find_devices(arch: str | None) -> list[DeviceInfo]:
    """The devices of an arch. With none named: this machine's GPUs, or else the host."""
    if arch:
        return _devices_of(arch)
    broken = None
    for name in sorted(DRIVER_NODES, key=lambda name: not DRIVER_NODES[name].exists()):
        try:
            if found := load(name).devices():
                return found
        except TuneError as error:
            # Without a driver, a missing library only means that there is no such GPU.
            if DRIVER_NODES[name].exists() or isinstance(error, DeviceError):
                broken = f"there is an {_VENDORS[name]} GPU, but {error}. To tune on the host, give --arch cpu"
    if broken:
        raise TuneError(broken)
    return load("cpu").devices()


def _devices_of(arch: str) -> list[DeviceInfo]:
    name = backend_for(arch)
    try:
        found = load(name).devices()
    except TuneError as error:
        raise TuneError(f"no {arch} GPU can be used: {error}") from None
    base = arch.rstrip("af") if name == "cuda" else arch
    if matching := [device for device in found if device.arch == base]:
        return matching
    if found:
        raise TuneError(f"no {arch} GPU here: there is {', '.join(sorted({device.model for device in found}))}")
    filters = ", ".join(f"{variable}={os.environ[variable]}" for variable in _FILTERS if variable in os.environ)
    raise TuneError(f"no {arch} GPU here: no {_VENDORS[name]} GPU is visible" + (f" ({filters})" if filters else ""))
