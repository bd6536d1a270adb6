"""What the report says of a study, worked out for its templates."""

import datetime
import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tuner.files import MB
from tuner.records import Metric, Record, Trial, Value
from tuner.report import charts, summary
from tuner.report.effects import Effect, effects, heat_data
from tuner.report.rows import Failure, Row, column_names, group_failures, headings, make_rows, ties

MAX_ROWS = 1000
_RESOURCES = {"registers": "registers a thread", "lds": "bytes of LDS a block", "scratch": "bytes of scratch a thread"}


def number(value: float) -> str:
    """Five digits, which is finer than a GPU repeats itself."""
    return f"{value:,.0f}" if value >= 1e4 else f"{value:#,.5g}"


@dataclass(frozen=True)
class View:
    record: Record
    ranked: Sequence[Trial]

    @property
    def metric(self) -> Metric:
        return self.record.header.metric

    @property
    def unit(self) -> str:
        return "ms" if self.metric is Metric.TIME else self.metric.value

    @functools.cached_property
    def figures(self) -> charts.Numbers:
        return np.array([self.metric.figure(trial.measurement.cost) for trial in self.ranked])

    @functools.cached_property
    def heading(self) -> list[str]:
        return summary.heading(self.record)

    @property
    def winner(self) -> dict[str, Value]:
        return dict(zip(self.record.header.parameters, self.ranked[0].config, strict=True))

    @property
    def tied(self) -> int:
        return sum(ties(trial, self.ranked[0]) for trial in self.ranked[1:])

    def uncertainty(self, place: int) -> str:
        """A replay has none: it repeats one recorded time, which says nothing of its spread."""
        share = None if self.record.header.device.backend == "replay" else self.ranked[place].measurement.uncertainty
        return "" if share is None else f"{share:.{2 if share >= 5e-5 else 3}%}"

    @property
    def references(self) -> dict[str, float]:
        return summary.references(self.record)

    @property
    def median(self) -> float:
        return float(np.median(self.figures))

    def speed(self, figure: float, over: float) -> float:
        """How many times better one figure is than another."""
        return figure / over if self.metric.maximize else over / figure

    @property
    def columns(self) -> list[str]:
        """The parameters come first. The columns that only the text table needs are left out."""
        header, heading = self.record.header, headings(self.record.header)
        constant = {
            name for name in map(heading.__getitem__, header.columns) if len({row[name] for row in self.rows}) == 1
        }
        hidden = constant | {"trial", "error_pct", "tie", self.metric.value}
        parameters = [heading[name] for name in header.parameters]
        return list(dict.fromkeys([*parameters, *(n for n in column_names(header) if n not in hidden)]))

    @functools.cached_property
    def rows(self) -> list[Row]:
        return make_rows(self.record.header, self.ranked[:MAX_ROWS], self.ranked[0])

    @property
    def timeline(self) -> tuple[charts.Numbers, charts.Numbers]:
        return np.array([trial.elapsed for trial in self.ranked], float), self.figures

    @property
    def over_time(self) -> charts.Chart:
        return charts.over_time(self.metric, [self.timeline], self.references)

    @functools.cached_property
    def effects(self) -> list[Effect]:
        failed = [trial for trial in self.record.trials if trial.measurement.status.failed]
        return effects(self.record.header, self.ranked, failed, self.figures)

    @property
    def heat(self) -> dict[str, Any]:
        return heat_data(self.record.header, self.effects, self.figures)

    @functools.cached_property
    def resources(self) -> list[tuple[str, int, charts.Chart | None]]:
        """Each resource with the winner's use of it, and a chart if that varies."""
        found = []
        for name, title in _RESOURCES.items():
            if name in self.ranked[0].measurement.resources:
                amounts = np.array([trial.measurement.resources.get(name, 0) for trial in self.ranked], float)
                chart = charts.against(self.metric, title, amounts, self.figures) if np.ptp(amounts) else None
                found.append((title, int(amounts[0]), chart))
        return found

    @functools.cached_property
    def failures(self) -> list[Failure]:
        return group_failures(self.record.trials)

    def describe(self, trial: Trial) -> str:
        return summary.describe_config(self.record.header, trial)

    @functools.cached_property
    def environment(self) -> dict[str, str]:
        header, progress, device = self.record.header, self.record.progress, self.record.header.device
        updated = datetime.datetime.fromtimestamp(progress.updated, datetime.UTC)
        facts = {
            "Study": header.name,
            "Size": summary.describe_sizes(header),
            "Device": "a recorded space" if device.backend == "replay" else device.model,
            "Memory": device.memory and f"{device.memory // MB:,} MB",
            "Clock": device.clock_mhz and f"{device.clock_mhz:,} MHz",
            "Memory bus": device.bus_bits and f"{device.bus_bits:,} bits at {device.memory_clock_mhz:,} MHz",
            "Last cache": device.last_cache and f"{device.last_cache // 1024:,} KB",
            "Driver": device.driver,
            "Compiler": header.compiler,
            "Kernel hash": header.kernel_hash[:16],
            "Verified against": device.backend != "replay" and (header.check if self.record.verified else "nothing"),
            "Tuning time": f"{progress.elapsed:,.1f} s",
            "Last tuned": progress.updated and f"{updated:%Y-%m-%d %H:%M} UTC",
        }
        return {name: str(fact) for name, fact in facts.items() if fact}


@dataclass(frozen=True)
class StudyComparison:
    """Of two studies that have one metric, and each something ranked."""

    first: View
    second: View

    @property
    def gain(self) -> float:
        """How many times better the second's winner is."""
        return self.first.speed(self.second.figures[0], self.first.figures[0])

    @property
    def within_noise(self) -> bool:
        first, second = sorted((self.first.ranked[0], self.second.ranked[0]), key=lambda trial: trial.measurement.cost)
        return ties(second, first)

    @functools.cached_property
    def shared(self) -> dict[int, int]:
        """For each config that both ranked, its place in the first's ranking and in the second's."""
        names, others = self.first.record.header.parameters, list(self.second.record.header.parameters)
        if set(names) != set(others):
            return {}
        order = [others.index(name) for name in names]
        places = {tuple(trial.config[n] for n in order): place for place, trial in enumerate(self.second.ranked)}
        return {place: places[each.config] for place, each in enumerate(self.first.ranked) if each.config in places}

    @property
    def swapped(self) -> tuple[int | None, int | None]:
        """The place of each study's winner in the other's ranking."""
        return self.shared.get(0), next((first for first, second in self.shared.items() if second == 0), None)

    @property
    def over_time(self) -> charts.Chart:
        return charts.over_time(self.first.metric, [self.first.timeline, self.second.timeline], {})

    @property
    def paired(self) -> charts.Chart:
        first, second = self.first.figures[list(self.shared)], self.second.figures[list(self.shared.values())]
        return charts.paired(self.first.metric, first, second)

    @property
    def differences(self) -> dict[str, tuple[str, str]]:
        first, second = self.first.environment, self.second.environment
        pairs = {name: (first.get(name, "-"), second.get(name, "-")) for name in first | second}
        return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
