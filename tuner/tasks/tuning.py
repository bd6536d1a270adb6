"""Tunes a section on this machine's devices."""

import dataclasses
import re
from collections.abc import Callable
from pathlib import Path

from tuner.engine.crew import Crew
from tuner.engine.local import LocalRig
from tuner.engine.station import Station
from tuner.engine.supply import KernelSupply
from tuner.errors import InputError
from tuner.formats.t1 import is_t1, with_t1
from tuner.options import Monitor, Options
from tuner.records import DeviceInfo, Header
from tuner.spec.names import Names
from tuner.spec.overrides import named_space, read_space, with_settings, with_space
from tuner.spec.problem import Problem
from tuner.spec.schema import Spec
from tuner.spec.section import Section
from tuner.tasks.conduct import Assignment, conduct
from tuner.tasks.study import Study

STUDIES = Path("studies")


def tune_section(section: Section, crew: Crew, options: Options, monitor: Monitor) -> Study:
    spec = chosen_spec(section, options)
    problem = pose(section, spec, crew.candidates[0])
    space, header = problem.space, problem.header(crew.compiler())

    def open_rig() -> LocalRig:
        supply = KernelSupply(problem, crew.pool)
        return local_rig(crew, supply, crew.claim(monitor.say, monitor.cancelled.is_set), options, monitor.say)

    path = Path(options.study).expanduser() if options.study else default_path(header)
    return conduct(Assignment(path, header, space, open_rig, spec.work.yardstick), options, monitor)


def local_rig(
    crew: Crew, supply: KernelSupply, devices: list[DeviceInfo], options: Options, say: Callable[[str], None]
) -> LocalRig:
    stations = [Station(device, crew.worker()) for device in devices]
    return LocalRig(stations, supply, say, options.duration("timeout"), crew.spare)


def chosen_spec(section: Section, options: Options) -> Spec:
    """The section with the space, the size and the values that the options give."""
    spec = section.spec
    if options.space is not None:
        path = Path(options.space).expanduser()
        is_file = str(options.space).lower() not in (*spec.spaces, "default") and (path.suffix or path.exists())
        if is_t1(path):
            spec = with_t1(spec, path)
        else:
            spec = with_space(spec, read_space(path) if is_file else named_space(spec, str(options.space)))
    if options.objective:
        spec = spec.model_copy(update={"work": spec.work.model_copy(update={"objective": options.objective})})
    if options.mb is not None and "MB" not in spec.sizes:
        others = f"; it has {', '.join(spec.sizes)}, which --set can change" if spec.sizes else ""
        raise InputError(f"{section.name} has no size called MB{others}")
    return with_settings(spec, {**({} if options.mb is None else {"MB": options.mb}), **options.set})


def pose(section: Section, spec: Spec, device: DeviceInfo) -> Problem:
    """The problem of a changed `spec`, whose configs are in the section's own order so that studies carry over."""
    order = None
    if spec.parameters.keys() == section.spec.parameters.keys():
        own = Names(section.spec, device).parameters
        order = own if Names(spec, device).allows_order(own) else None
    return Problem(dataclasses.replace(section, spec=spec), device, order, section.spec.parameters)


def default_path(header: Header) -> Path:
    device = re.sub(r"^(nvidia|amd) (instinct )?", "", header.device.name.lower()) if header.device.is_gpu else "cpu"
    sizes = [f"{size}mb" if name == "MB" else f"{name}{size}".lower() for name, size in header.sizes.items()]
    energy = ["energy"] if header.metric.is_energy else []
    return STUDIES / (re.sub(r"[^\w.-]+", "_", "-".join([header.section, device, *sizes, *energy]))[:200] + ".db")
