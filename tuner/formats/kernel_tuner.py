"""Kernel Tuner's cache files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tuner.formats.json_files import Objectives, reading, recorded_time, recorded_value
from tuner.records import Measurement, Status, Value

_FAILURES = {
    "CompilationFailedConfig": Status.COMPILE,
    "RuntimeFailedConfig": Status.FAULT,
    "ErrorConfig": Status.FAULT,
}
_FORBIDDEN = "InvalidConfig"
_NO_TIME = 1e20
"""What early versions record for a failure."""


def read_entries(path: Path, cache: dict[str, Any]) -> Iterator[tuple[dict[str, Value], Measurement]]:
    """Each configuration that its restrictions allow, with the mean time that Kernel Tuner ranks by."""
    with reading(path, "the cache"):
        names, entries = list(cache["tune_params_keys"]), cache["cache"].items()
        objective, objectives = cache.get("objective") or "time", Objectives(path)
    for key, entry in entries:
        with reading(path, f"the entry {key}"):
            # Before 1.5 the error's name took the place of the objective, which need not be the time.
            named = (value for value in entry.values() if isinstance(value, str) and value in (*_FAILURES, _FORBIDDEN))
            error = next(named, "ErrorConfig" if "__error__" in entry or entry.get("time") == _NO_TIME else None)
            values = {name: recorded_value(entry[name]) for name in names}
            if error is None:
                time_ms = recorded_time(entry["time"])
                if objective != "time":
                    objectives.check(objective, entry.get(objective), time_ms)
                yield values, Measurement(Status.OK, [time_ms])
            elif error != _FORBIDDEN:
                yield values, Measurement(_FAILURES[error], reason=f"Kernel Tuner recorded {error}")
