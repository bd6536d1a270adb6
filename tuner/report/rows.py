"""The ranked table's rows, which every format shares."""

import collections
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tuner.records import Header, Metric, Status, Trial, Value
from tuner.space.floats import compiled_values

Row = dict[str, Value | None]

_RESOURCES = ("registers", "lds", "scratch")


def headings(header: Header, results: Collection[str] | None = None) -> dict[str, str]:
    """The column of each parameter, definition or macro: its name, after `param_` if one of the `results` has that."""
    names = dict.fromkeys([*header.parameters, *header.columns, *header.macros])
    taken = {"trial", header.metric.value, *_details(header)} if results is None else {*results}
    found: dict[str, str] = {}
    for name in names:
        heading = name
        while heading in taken or (heading != name and heading in names):
            heading = f"param_{heading}"
        taken.add(found.setdefault(name, heading))
    return found


def _details(header: Header) -> list[str]:
    if header.device.backend == "replay":
        return []
    return ["time_ms", "error_pct", "tie", "stage", *(_RESOURCES if header.device.is_gpu else ())]


def column_names(header: Header) -> list[str]:
    heading = headings(header)
    columns, parameters = ([heading[name] for name in names] for names in (header.columns, header.parameters))
    return list(dict.fromkeys(["trial", *columns, header.metric.value, *parameters, *_details(header)]))


def make_rows(header: Header, trials: Sequence[Trial], winner: Trial | None) -> list[Row]:
    names, heading = column_names(header), headings(header)
    rows = []
    for trial in trials:
        measurement, uncertainty = trial.measurement, trial.measurement.uncertainty
        figure = header.metric.figure(measurement.cost)
        known: Row = {
            "time_ms": measurement.time_ms if len(measurement.times) == 1 else _significant(measurement.time_ms),
            "error_pct": None if uncertainty is None else round(100 * uncertainty, 2),
            "tie": int(winner is not None and ties(trial, winner)),
            "stage": "finals" if trial.final else "search",
            **measurement.resources,
            **{heading.get(name, ""): value for name, value in compiled_values(header, trial).items()},
            "trial": trial.number,
        }
        if header.metric is not Metric.TIME:
            known[header.metric.value] = round(figure, 3) if figure >= 1 else _significant(figure)
        rows.append({name: known.get(name) for name in names})
    return rows


def ties(trial: Trial, winner: Trial) -> bool:
    """Whether the finals could not tell the two apart."""
    if not (trial.final and winner.final):
        return False
    margin = math.hypot(trial.measurement.uncertainty or 0, winner.measurement.uncertainty or 0)
    return trial.measurement.cost <= winner.measurement.cost * (1 + margin)


def _significant(number: float) -> float:
    return float(f"{number:.9g}")


@dataclass(frozen=True)
class Failure:
    """The trials that failed for one cause."""

    status: Status
    cause: str
    trials: Sequence[Trial]


def failure_rows(header: Header, failures: Sequence[Failure]) -> tuple[list[str], list[Row]]:
    """The columns, and a row for each trial."""
    heading = headings(header, ("trial", "status", "reason"))
    names = ["trial", *(heading[name] for name in header.parameters), "status", "reason"]
    cells = (
        (trial.number, *trial.config, each.status, trial.measurement.reason)
        for each in failures
        for trial in each.trials
    )
    return names, [dict(zip(names, row, strict=True)) for row in cells]


def group_failures(trials: Sequence[Trial]) -> list[Failure]:
    """The commonest cause first."""
    groups = collections.defaultdict(list)
    for trial in trials:
        if trial.measurement.status is not Status.OK:
            groups[trial.measurement.status, trial.measurement.cause].append(trial)
    return sorted((Failure(*key, found) for key, found in groups.items()), key=lambda each: -len(each.trials))
