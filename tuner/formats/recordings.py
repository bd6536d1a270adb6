"""Reads a recorded space from any of the forms that it comes in. The content decides which, not the name."""

import re
from collections.abc import Iterable
from pathlib import Path

from tuner.backends.replay import Recording
from tuner.errors import InputError
from tuner.formats import kernel_tuner, t4
from tuner.formats.json_files import looks_like_json, read_json
from tuner.formats.recorded_csv import read_csv
from tuner.records import Config, Measurement, Status, Value
from tuner.workloads.kernel.schema import MAX_PARAMETERS


def read_recording(path: Path) -> Recording:
    if not looks_like_json(path):
        return read_csv(path)
    document = read_json(path)
    if "cache" in document:
        return _collect(path, kernel_tuner.read_entries(path, document))
    if "results" in document:
        return _collect(path, t4.read_results(path, document))
    if "ConfigurationSpace" in document:
        raise InputError(f"{path} is a T1 file, which has a space but no results; give it to --space")
    raise InputError(f"{path} is neither a Kernel Tuner cache nor a T4 file of results")


def _collect(path: Path, rows: Iterable[tuple[dict[str, Value], Measurement]]) -> Recording:
    names: list[str] = []
    measurements: dict[Config, Measurement] = {}
    for values, measurement in rows:
        names = names or list(values)
        if not 0 < len(names) <= MAX_PARAMETERS or values.keys() != set(names):
            raise InputError(f"{path}: every result must have the same 1 to {MAX_PARAMETERS} parameters")
        # A search may come back to a configuration. Its first time stands, as the best of many would flatter it.
        config = tuple(values[name] for name in names)
        if measurements.setdefault(config, measurement).status is not Status.OK:
            measurements[config] = measurement
    if not measurements:
        raise InputError(f"{path} has no results")
    return Recording(re.sub(r"(?<=.)(\.t4)?(\.json)?(\.gz)?$", "", path.name, flags=re.IGNORECASE), names, measurements)
