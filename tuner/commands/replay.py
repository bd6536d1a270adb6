"""Searches a recorded space, with the samplers, store and table of a real run."""

import contextlib
import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tuner.commands.tune import search, search_cluster, search_here
from tuner.errors import InputError, choose
from tuner.executors.dask import Commission
from tuner.executors.local.devices import LocalMachine
from tuner.executors.replay import ReplayExecutor
from tuner.monitor import Monitor, monitor_or_default
from tuner.options import MachineOptions, SearchOptions, SetOptions, seconds
from tuner.workloads.replay import ReplayWorkload

if TYPE_CHECKING:
    from tuner.study.result import Study

MAX_WORKERS = 64


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReplayOptions(SetOptions, SearchOptions):
    gpus: int | None = None
    cluster: str | None = None


def replay(
    file: str | Path, *, delay: str | float | None = None, monitor: Monitor | None = None, **options: Any
) -> "Study":
    """Search a recorded space. With a `delay`, each trial takes that long in a real worker process."""
    chosen, monitor = ReplayOptions.of(options, "replay"), monitor_or_default(monitor)
    pause, count = 0 if delay is None else seconds(delay, "--delay"), chosen.gpus or 1
    workers = MachineOptions(gpus=count)
    if count > MAX_WORKERS:
        raise InputError(f"a replay takes at most {MAX_WORKERS} workers")
    if chosen.cluster and not pause:
        raise InputError("a replay on a cluster needs --delay, since its nodes can share no virtual clock")
    if chosen.timeout and not pause:
        raise InputError("replay has no use for the option timeout without a delay")
    with LocalMachine(workers, replay=True) if pause and not chosen.cluster else contextlib.nullcontext() as machine:
        from tuner.study.lifecycle import STUDIES

        workload = load(Path(file).expanduser(), chosen, pause)
        # Replays are for comparing searches, so by default each sampler and seed has a study of its own.
        default = STUDIES / f"{workload.recording.name}-replay-{chosen.sampler_name}{chosen.seed}.db"
        chosen = dataclasses.replace(chosen, study=chosen.study or default)
        if machine:
            return search_here(workload.on, machine, chosen, monitor)
        if chosen.cluster:
            commission = Commission(workload.on, workers, chosen.duration("timeout"), replay=True)
            return search_cluster(commission, chosen.cluster, chosen, monitor)
        return search(workload, "", lambda _: ReplayExecutor(workload.recording, count), chosen, monitor)


def load(path: Path, options: SetOptions, delay: float = 0) -> ReplayWorkload:
    from tuner.formats.recordings import read_recording
    from tuner.space.space import Space
    from tuner.workloads.kernel.schema import SpaceSpec
    from tuner.workloads.kernel.section import validate
    from tuner.workloads.kernel.settings import split_values

    recording = read_recording(path)
    configs = list(recording.measurements)
    for given, values in options.set.items():
        name = choose(given, recording.parameters, "parameter")
        listed = split_values(values, words=True) if isinstance(values, str) else values
        wanted = set(validate(SpaceSpec, {"parameters": {"values": listed}}, f"--set {name}").parameters["values"])
        place = recording.parameters.index(name)
        if not (configs := [config for config in configs if config[place] in wanted]):
            raise InputError(f"the space is empty: no recorded configuration meets --set {name}={values}")
    return ReplayWorkload(recording, Space.from_configs(recording.parameters, configs), delay)
