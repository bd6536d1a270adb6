"""A sweep as callers see it."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tuner.errors import TuneError
from tuner.records import Header, Status, Trial, Value
from tuner.report import plot, table
from tuner.report.cliffs import Cliff, Curve, Point, find_cliffs
from tuner.report.rows import Row, headings, make_rows
from tuner.report.summary import describe_sizes


@dataclass(frozen=True, repr=False)
class Sweep:
    path: Path
    header: Header
    section: str
    name: str
    """The size or parameter that was varied."""
    points: Mapping[Value, Trial | str]
    """Each value's trial, or the reason why it has none."""
    origin: str
    """Where the held values come from."""
    finished: bool
    verified: bool

    def __repr__(self) -> str:
        return self.render()

    @functools.cached_property
    def passed(self) -> dict[Value, Trial]:
        trials = {value: trial for value, trial in self.points.items() if isinstance(trial, Trial)}
        return {value: trial for value, trial in trials.items() if trial.measurement.status is Status.OK}

    @property
    def curve(self) -> Curve:
        header = self.header
        points = [
            Point(value, header.metric.figure(trial.measurement.cost), trial.measurement.uncertainty or 0)
            for value, trial in self.passed.items()
        ]
        what = ", ".join(filter(None, [self.section, describe_sizes(header)]))
        return Curve(f"{what} on {header.device.model}", self.name, header.metric.value, points)

    @property
    def cliffs(self) -> list[Cliff]:
        return find_cliffs(self.curve)

    def rows(self) -> list[Row]:
        """One for each point that passed."""
        rows = make_rows(self.header, list(self.passed.values()), None)
        return [{name: row[name] for name in self._columns} for row in rows]

    def failures(self) -> list[str]:
        """A line for each cause that left points out."""
        causes: dict[str, list[Value]] = {}
        for value, outcome in self.points.items():
            if value not in self.passed:
                cause = outcome if isinstance(outcome, str) else outcome.measurement.cause
                causes.setdefault(cause, []).append(value)
        return [
            table.printable(f"No figure for {self.name} = {_listed(values)}: {cause}")
            for cause, values in causes.items()
        ]

    def findings(self) -> list[str]:
        curve = self.curve
        none = ["No cliffs."] if curve.numeric and len(curve.points) > 1 else []
        return [f"Cliff: {cliff.describe(curve)}" for cliff in self.cliffs] or none

    def render(self, format: str = "table") -> str:
        """CSV and JSON are the rows alone. The table has the plot and the cliffs, and states what is held once."""
        rows = self.rows()
        if format.lower() != "table":
            return table.render(self._columns, rows, format)
        if not rows:
            return ""
        heading = headings(self.header)
        kept = heading[self.name], self.header.metric.value, "time_ms", "error_pct"
        shown = [name for name in self._columns if name in kept or len({row[name] for row in rows}) > 1]
        held = " ".join(f"{n}={rows[0][heading[n]]}" for n in self.header.parameters if heading[n] not in shown)
        verified = f"verified against {self.header.check}" if self.verified else "unverified"
        parts = [
            f"{self.curve.title}, {verified}\nHolding {held or 'no value'}, from {self.origin}\n",
            table.render(shown, rows, "table"),
            plot.draw_text(self.curve) if len(rows) > 1 else "",
            "".join(f"{line}\n" for line in self.findings()),
        ]
        return table.printable("\n".join(filter(None, parts)))

    def plot(self, path: str | Path) -> None:
        """Write the curve as a PNG, SVG or PDF file."""
        if not self.passed:
            raise TuneError("no point passed, so there is nothing to draw")
        plot.draw_picture(self.curve, Path(path).expanduser())

    @property
    def _columns(self) -> list[str]:
        header = self.header
        heading = headings(header)
        names = [heading[name] for name in (self.name, *header.columns, *header.parameters)]
        names += [header.metric.value, "time_ms", "error_pct"]
        return list(dict.fromkeys(names))


def _listed(values: list[Value]) -> str:
    return ", ".join(map(str, values)) if len(values) <= 6 else f"{values[0]} ... {values[-1]} ({len(values)} points)"
