"""Answers as AMD SMI's Python package does, for the stand-in machine."""

import collections
import enum
import os
import re
from pathlib import Path

AmdSmiClkType = enum.IntEnum("AmdSmiClkType", "GFX")
AmdSmiTemperatureType = enum.IntEnum("AmdSmiTemperatureType", "HOTSPOT")
AmdSmiTemperatureMetric = enum.IntEnum("AmdSmiTemperatureMetric", "CURRENT")
_Handle = collections.namedtuple("_Handle", "card")
_reads = collections.Counter()
_started = []


class AmdSmiException(Exception):
    pass


class AmdSmiLibraryException(AmdSmiException):
    pass


class AmdSmiParameterException(AmdSmiException):
    pass


class AmdSmiBdfFormatException(AmdSmiException):
    pass


def _setting(handle, name, otherwise):
    if not isinstance(handle, _Handle):
        raise AmdSmiParameterException(handle)
    path = Path(os.environ["STANDIN_MACHINE"], f"{handle.card}.{name}")
    text = path.read_text() if path.exists() else ""
    return int(text) if text.isdigit() else text or otherwise


def amdsmi_init():
    if "STANDIN_MACHINE" not in os.environ:
        raise AmdSmiLibraryException("AMDSMI_STATUS_DRIVER_NOT_LOADED")
    _started.append(True)


def amdsmi_get_processor_handle_from_bdf(bdf):
    if not (place := re.fullmatch(r"(?:[0-9a-f]{4}:)?([0-9a-f]{2}):[01][0-9a-f]\.[0-7]", bdf, re.IGNORECASE)):
        raise AmdSmiBdfFormatException(bdf)
    if not _started:
        raise AmdSmiLibraryException("AMDSMI_STATUS_NOT_INIT")
    return _Handle(int(place[1], 16))


def amdsmi_get_gpu_activity(handle):
    _reads[handle] += 1
    shaders = _setting(handle, "activity", 0) if _reads[handle] <= _setting(handle, "lag_reads", 10**9) else 0
    return {"gfx_activity": shaders, "umc_activity": _setting(handle, "memory_activity", shaders), "mm_activity": "N/A"}


def amdsmi_get_gpu_process_list(handle):
    """The IDs are the host's, so in a container no name can be looked up. Compute queues add no engine time."""
    offset, names = (
        _setting(handle, "pid_offset", 0),
        {os.getpid(): "python", _setting(handle, "neighbour", 0): "train"},
    )
    return [
        {
            "name": "N/A" if offset else name,
            "pid": pid + offset,
            "mem": 2**30,
            "engine_usage": {"gfx": 0, "enc": 0},
            "memory_usage": {"gtt_mem": 0, "cpu_mem": 0, "vram_mem": 2**30},
        }
        for pid, name in names.items()
        if pid
    ]


def _release(handle):
    if release := _setting(handle, "smi_release", 0):
        return release
    raise AmdSmiLibraryException("AMDSMI_STATUS_NOT_SUPPORTED")


def amdsmi_get_energy_count(handle):
    key = "power" if _release(handle) <= 62 else "energy_accumulator"
    return {key: 10**6, "counter_resolution": 15.3, "timestamp": 0}


def amdsmi_get_clock_info(handle, kind):
    return {"cur_clk" if _release(handle) <= 61 else "clk": 2100, "max_clk": 2100, "min_clk": 500}


def amdsmi_get_power_info(handle):
    return {"current_socket_power": 0xFFFF if _release(handle) <= 60 else "N/A", "average_socket_power": 300}


def amdsmi_get_temp_metric(handle, sensor, metric):
    return _release(handle) and 60
