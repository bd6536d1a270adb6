"""Runs single configurations of membench's sections, as its build.sh and ./membench do."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from tuner.engine.crew import Crew
from tuner.engine.finals import visit
from tuner.engine.rig import measure_all
from tuner.engine.supply import KernelSupply
from tuner.errors import InputError, choose
from tuner.formats import membench
from tuner.options import Monitor, Options
from tuner.records import Measurement, Metric, Status, Value
from tuner.spec.section import load_section
from tuner.tasks.tuning import chosen_spec, local_rig, pose

_VISITS = 7


@dataclass(frozen=True)
class Run:
    section: str
    values: Mapping[str, Value]
    measurement: Measurement

    @property
    def passed(self) -> bool:
        return self.measurement.status is Status.OK

    @property
    def gbs(self) -> float:
        return Metric.BANDWIDTH.figure(self.measurement.cost)

    def __str__(self) -> str:
        """membench's line, in which the size is one buffer's."""
        if not self.passed:
            return f"{self.section} failed ({self.measurement.status}): {self.measurement.reason}"
        mb = 4 * float(self.measurement.derived["PIXELS_MB"])
        size = f"{mb / 1024:.2f}GB" if mb >= 1024 else f"{mb:.2f}MB" if mb >= 1 else f"{mb * 1024:.2f}KB"
        return f"{size} {self.section} -->> {self.gbs:.3f}(GB/s)"


def run_sections(
    crew: Crew, config: Path | None, section: str | None, mb: float | None, given: Mapping[str, Value], monitor: Monitor
) -> Iterator[Run]:
    known = membench.section_keys()
    only = None if section is None or section.lower() == "all" else choose(section, known, "section")
    wanted = membench.read(config, only) if config else {name: {} for name in ([only] if only else known)}
    device, problems = crew.candidates[0], []
    defaults, sections = membench.defaults(device.cus), {name: load_section(name) for name in wanted}
    given = {choose(name, defaults, "parameter"): value for name, value in given.items()}
    for name, value in given.items():
        if value != defaults[name] and not any(name in each.spec.parameters for each in sections.values()):
            raise InputError(f"{name} is not a parameter of {' or '.join(sections)}; leave it out")
    for name, stored in wanted.items():
        loaded, values = sections[name], {**defaults, **stored, **given}
        if small := [
            key
            for key in ("BS", "GS", "UNROLL", "INNER", "ROW_PER_THREAD")
            if not isinstance(values[key], int) or float(values[key]) < 1
        ]:
            raise InputError(f"{small[0]} must be a whole number of at least 1, not {values[small[0]]}")
        size = mb if mb is not None else 4 * float(stored.get("PIXELS_MB", membench.DEFAULT_MB / 4))
        options = Options(mb=size, space="membench", set={key: values[key] for key in loaded.spec.parameters})
        problems.append(pose(loaded, chosen_spec(loaded, options), device))
    configs = [problem.baseline for problem in problems]  # Any that is invalid is refused before one runs.
    crew.compiler()
    devices = crew.claim(monitor.say, monitor.cancelled.is_set)
    for problem, one in zip(problems, configs, strict=True):
        crew.start_workers(spare=int(problem is not problems[-1]))
        with contextlib.closing(
            local_rig(crew, KernelSupply(problem, crew.pool), devices, Options(), monitor.say)
        ) as rig:
            found = visit([one], _VISITS, lambda orders: measure_all(rig, orders, monitor.cancelled.is_set))
        yield Run(problem.section.name, dict(zip(problem.names.parameters, one, strict=True)), found[one])
