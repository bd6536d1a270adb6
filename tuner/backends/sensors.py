"""A GPU's clock, power, energy, temperature and users, from NVML or AMD SMI."""

import contextlib
import functools
import importlib
import os
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuner.records import DeviceInfo

_NVML_THROTTLES = {0x04: "power cap", 0x08: "hardware slowdown", 0x20: "heat", 0x40: "heat", 0x80: "power brake"}
_BUS_ID_LENGTH = len("0000:00:00.0")
_ABSENT = ("N/A", 0xFFFF)
_INSTINCT = ("gfx908", "gfx90a", "gfx94", "gfx95")


@dataclass(frozen=True)
class Sensors:
    """Each gives None where the card does not report it."""

    joules: Callable[[], float | None] = lambda: None
    """A counter that only rises, in steps some tens of milliseconds apart."""
    watts: Callable[[], float | None] = lambda: None
    clock_mhz: Callable[[], float | None] = lambda: None
    celsius: Callable[[], float | None] = lambda: None
    throttles: Callable[[], set[str] | None] = lambda: None
    busy_percent: Callable[[], float | None] = lambda: None
    """Of a recent stretch of time, by any process."""
    processes: Callable[[], dict[int, str] | None] = lambda: None
    """The ID and the name of each that has the card open, idle or not."""


def runs_side_by_side(info: DeviceInfo) -> bool:
    """Whether two processes' kernels can run at once. On NVIDIA they take turns, except under MPS."""
    return info.backend == "hip" or Path(os.environ.get("CUDA_MPS_PIPE_DIRECTORY", "/tmp/nvidia-mps")).exists()


def open_sensors(info: DeviceInfo) -> Sensors:
    """They read nothing if the vendor's library is absent."""
    # amdsmi raises KeyError when it has no library, and AttributeError when it has another release's.
    with contextlib.suppress(ImportError, OSError, KeyError, AttributeError):
        if info.is_gpu:
            return _nvml(info) if info.backend == "cuda" else _amd_smi(info)
    return Sensors()


def report_throttling(info: DeviceInfo, report: Callable[[str], None], seconds: float = 1) -> None:
    """Wait until the driver slows the GPU, which no comparison shows if it lasts. The power cap is the usual state."""
    time.sleep(seconds)  # Starting the library would delay the first result.
    sensors = open_sensors(info)
    while not (causes := (sensors.throttles() or set()) - {"power cap"}):
        time.sleep(seconds)
    report(" and ".join(sorted(causes)))


def _tolerating(errors: tuple[type[Exception], ...], read: Callable[[], Any]) -> Callable[[], Any]:
    def attempt() -> Any:
        try:
            return read()
        except errors:
            return None

    return attempt


def _nvml(info: DeviceInfo) -> Sensors:
    import pynvml as nvml

    optional = functools.partial(_tolerating, (nvml.NVMLError,))
    optional(nvml.nvmlInit)()
    if (card := optional(lambda: nvml.nvmlDeviceGetHandleByUUID(info.uuid))()) is None:
        return Sensors()

    def throttles() -> set[str]:
        reasons = nvml.nvmlDeviceGetCurrentClocksThrottleReasons(card)
        return {name for bit, name in _NVML_THROTTLES.items() if reasons & bit}

    def name(pid: int) -> str:
        with contextlib.suppress(nvml.NVMLError, UnicodeError):
            return _program(nvml.nvmlSystemGetProcessName(pid))
        return ""

    def processes() -> dict[int, str]:
        lists = nvml.nvmlDeviceGetComputeRunningProcesses, nvml.nvmlDeviceGetMPSComputeRunningProcesses
        found = [each for ask in lists for each in optional(functools.partial(ask, card))() or ()]
        return {each.pid: name(each.pid) for each in found}

    return Sensors(
        joules=optional(lambda: nvml.nvmlDeviceGetTotalEnergyConsumption(card) / 1000),
        watts=optional(lambda: nvml.nvmlDeviceGetPowerUsage(card) / 1000),
        clock_mhz=optional(lambda: nvml.nvmlDeviceGetClockInfo(card, nvml.NVML_CLOCK_SM)),
        celsius=optional(lambda: nvml.nvmlDeviceGetTemperature(card, nvml.NVML_TEMPERATURE_GPU)),
        throttles=optional(throttles),
        busy_percent=optional(lambda: nvml.nvmlDeviceGetUtilizationRates(card).gpu),
        processes=processes,
    )


def _import_amd_smi() -> Any:
    """ROCm's own copy comes first, since it is sure to match ROCm's library."""
    folder = str(Path(os.environ.get("ROCM_PATH") or os.environ.get("ROCM_HOME") or "/opt/rocm", "share", "amd_smi"))
    sys.path.insert(0, folder)
    try:
        return importlib.import_module("amdsmi")
    finally:
        sys.path.remove(folder)


def _reading(table: Mapping[str, Any], *keys: str) -> float:
    """The first of these that the card reports. They differ between cards, and between ROCm's releases."""
    return float(next((table[key] for key in keys if table.get(key, "N/A") not in _ABSENT), "N/A"))


def _amd_smi(info: DeviceInfo) -> Sensors:
    smi = _import_amd_smi()

    # A reading that the card lacks comes back as the text "N/A", or in ROCm 6.0 as a number with every bit set.
    optional = functools.partial(_tolerating, (smi.AmdSmiException, AttributeError, KeyError, TypeError, ValueError))
    optional(smi.amdsmi_init)()
    if (card := optional(lambda: smi.amdsmi_get_processor_handle_from_bdf(info.uuid[-_BUS_ID_LENGTH:]))()) is None:
        return Sensors()

    def joules() -> float:
        count = smi.amdsmi_get_energy_count(card)
        return _reading(count, "energy_accumulator", "power") * float(count["counter_resolution"]) / 1e6

    def watts() -> float:
        return _reading(smi.amdsmi_get_power_info(card), "current_socket_power", "average_socket_power")

    def busy_percent() -> float:
        activity = smi.amdsmi_get_gpu_activity(card)
        # Other cards can show their shaders as fully busy for as long as a process has an idle queue.
        engines = ["gfx_activity"] if info.arch.startswith(_INSTINCT) else ["gfx_activity", "umc_activity"]
        return min(float(activity[engine]) for engine in engines)

    def processes() -> dict[int, str]:
        listed = smi.amdsmi_get_gpu_process_list(card)  # Early releases list handles, hence the TypeError above.
        return {each["pid"]: "" if each["name"] == "N/A" else _program(each["name"]) for each in listed}

    hotspot = smi.AmdSmiTemperatureType.HOTSPOT, smi.AmdSmiTemperatureMetric.CURRENT
    return Sensors(
        joules=optional(joules),
        watts=optional(watts),
        clock_mhz=optional(lambda: _reading(smi.amdsmi_get_clock_info(card, smi.AmdSmiClkType.GFX), "clk", "cur_clk")),
        celsius=optional(lambda: float(smi.amdsmi_get_temp_metric(card, *hotspot))),
        busy_percent=optional(busy_percent),
        processes=optional(processes),
    )


def _program(command: str) -> str:
    """Another user chose this text, and it goes to a terminal."""
    return "".join(filter(str.isprintable, Path(command).name))[:40]
