"""T4, the autotuning community's format for results, in version 1.0.0."""

import datetime
import json
import statistics
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tuner.formats.json_files import Objectives, reading, recorded_time, recorded_value
from tuner.records import Header, Measurement, Metric, Record, Status, Trial, Value

_INVALIDITY = {
    Status.OK: "correct",
    Status.COMPILE: "compile",
    Status.RESOURCE: "runtime",
    Status.FAULT: "runtime",
    Status.TIMEOUT: "timeout",
    Status.WRONG: "correctness",
}
_STATUSES = {word: status for status, word in _INVALIDITY.items()}
_MILLISECONDS = {
    **dict.fromkeys(["s", "sec", "second", "seconds"], 1e3),
    # The benchmark hub's files spell it with one l.
    **dict.fromkeys(["ms", "msec", "millisecond", "milliseconds", "miliseconds"], 1.0),
    **dict.fromkeys(["us", "\u03bcs", "usec", "microsecond", "microseconds"], 1e-3),
    **dict.fromkeys(["ns", "nsec", "nanosecond", "nanoseconds"], 1e-6),
}


def read_results(path: Path, document: dict[str, Any]) -> Iterator[tuple[dict[str, Value], Measurement]]:
    with reading(path, "the file"):
        results, objectives = list(document["results"]), Objectives(path)
        stated = {_folded(key).replace("_", ""): value for key, value in document.get("metadata", {}).items()}
    for number, result in enumerate(results, 1):
        with reading(path, f"result {number}"):
            if result["invalidity"] != "constraints":
                values = {name: recorded_value(value) for name, value in result["configuration"].items()}
                yield values, _measurement(result, stated.get("timeunit") or "ms", objectives)


def _measurement(result: dict[str, Any], unit: str, objectives: Objectives) -> Measurement:
    if result["invalidity"] not in _STATUSES:
        raise ValueError(f"{result['invalidity']!r} is not an invalidity of T4")
    status = _STATUSES[result["invalidity"]]
    figures = {_folded(each.get("name")): each for each in result.get("measurements", ())}
    named = result.get("objectives") or []
    aims = {_folded(aim): aim for aim in ([named] if isinstance(named, str) else named)}
    # An objective in a unit of time is the time, whatever its name.
    clock = next((aim for aim in aims if _folded(figures.get(aim, {}).get("unit")) in _MILLISECONDS), "time")
    time = figures.get(clock, {})
    if status is Status.OK and result.get("correctness") == 0:
        status = Status.WRONG
    if status is Status.OK and isinstance(word := time.get("value"), str) and not word[:1].isdigit():
        status = Status.FAULT  # Kernel Tuner puts an error's name there.
    if status is not Status.OK:
        return Measurement(status, reason=f"it was recorded as invalid: {_INVALIDITY[status]}")
    value, unit = time["value"] if time else result["times"]["runtimes"], _folded(time.get("unit") or unit)
    if unit not in _MILLISECONDS:
        raise ValueError(f"{unit!r} is not a unit of time")
    time_ms = recorded_time(statistics.fmean(value) if isinstance(value, list) else value, _MILLISECONDS[unit])
    for aim in aims.keys() - {clock}:
        objectives.check(aims[aim], figures.get(aim, {}).get("value"), time_ms)
    return Measurement(status, [time_ms])


def _folded(word: object) -> str:
    return str(word).strip().casefold()


def render(record: Record, facts: dict[str, Any]) -> str:
    """Every trial that has a result, one a line. `facts` go into the metadata."""
    trials = [trial for trial in record.trials if trial.measurement.status in _INVALIDITY]
    return lay_out({**facts, "timeunit": "milliseconds"}, (_result(record.header, trial) for trial in trials))


def lay_out(metadata: dict[str, Any], results: Iterable[dict[str, Any]]) -> str:
    lines = ",\n".join(map(json.dumps, results))
    return f'{{"schema_version": "1.0.0", "metadata": {json.dumps(metadata)}, "results": [\n{lines}\n]}}\n'


def _result(header: Header, trial: Trial) -> dict[str, Any]:
    measurement, metric = trial.measurement, header.metric
    passed = measurement.status is Status.OK
    objective = "time" if metric is Metric.TIME else metric.value
    figures = [{"name": "time", "value": measurement.time_ms if passed else measurement.cause, "unit": "ms"}]
    if passed and metric is not Metric.TIME:
        figures.append({"name": objective, "value": metric.figure(measurement.cost), "unit": metric.value})
    return {
        "timestamp": datetime.datetime.fromtimestamp(trial.finished, datetime.UTC).isoformat(),
        "configuration": dict(zip(header.parameters, trial.config, strict=True)),
        "times": {"runtimes": list(measurement.times)},
        "invalidity": _INVALIDITY[measurement.status],
        "correctness": int(passed),
        "measurements": figures,
        "objectives": [objective],
    }
