"""Runs single configurations of membench's sections, as its build.sh and ./membench do."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tuner.errors import InputError, choose
from tuner.executors.base import measure_all
from tuner.executors.local.devices import LocalMachine
from tuner.monitor import Monitor, monitor_or_default
from tuner.options import MachineOptions, SpaceOptions
from tuner.records import Measurement, Metric, Status, Value

if TYPE_CHECKING:
    from tuner.workloads.kernel.workload import KernelWorkload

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


def run(
    config: str | Path | None = None,
    *,
    section: str | None = None,
    arch: str | None = None,
    mb: float | None = None,
    values: Mapping[str, Value] | None = None,
    monitor: Monitor | None = None,
) -> Iterator[Run]:
    """Verify and time the sections that a config.json enables or, with none, all with membench's defaults."""
    path, monitor = None if config is None else Path(config).expanduser(), monitor_or_default(monitor)
    with LocalMachine(MachineOptions(arch=arch)) as machine:
        from tuner.study.finals import visit

        workloads = _workloads(machine, path, section, mb, values or {})
        configs = [workload.baseline for workload in workloads]  # Any that is invalid is refused before one runs.
        machine.compiler()
        for workload, one in zip(workloads, configs, strict=True):
            machine.start_workers(spare=int(workload is not workloads[-1]))
            with contextlib.closing(machine.executor(workload, monitor)) as executor:
                found = visit([one], _VISITS, lambda some: measure_all(executor, some, monitor.cancelled.is_set))
            yield Run(workload.section.name, dict(zip(workload.names.parameters, one, strict=True)), found[one])


def _workloads(
    machine: LocalMachine, config: Path | None, section: str | None, mb: float | None, given: Mapping[str, Value]
) -> list["KernelWorkload"]:
    from tuner.commands.sections import posing  # The machine's processes start meanwhile.
    from tuner.formats import membench
    from tuner.workloads.kernel.section import load_section

    known = membench.section_keys()
    only = None if section is None or section.lower() == "all" else choose(section, known, "section")
    wanted = membench.read(config, only) if config else {name: {} for name in ([only] if only else known)}
    device, workloads = machine.candidates[0], []
    defaults = membench.defaults(device.cus)
    given = {choose(name, defaults, "parameter"): value for name, value in given.items()}
    for name, value in given.items():
        if value != defaults[name] and not any(name in known[each] for each in wanted):
            raise InputError(f"{name} is not a parameter of {' or '.join(wanted)}; leave it out")
    for name, stored in wanted.items():
        values = {**defaults, **stored, **given}
        if small := [
            key
            for key in ("BS", "GS", "UNROLL", "INNER", "ROW_PER_THREAD")
            if not isinstance(values[key], int) or float(values[key]) < 1
        ]:
            raise InputError(f"{small[0]} must be a whole number of at least 1, not {values[small[0]]}")
        size = mb if mb is not None else 4 * float(stored.get("PIXELS_MB", membench.DEFAULT_MB / 4))
        fixed = {key: values[key] for key in defaults if key in known[name]}
        workloads.append(posing(load_section(name), SpaceOptions(mb=size, space="membench", set=fixed))(device))
    return workloads
