"""Searches a recorded space, with the samplers, store and table of a real run."""

import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path

from tuner.backends import replay
from tuner.engine.child import Child
from tuner.engine.cluster import connect
from tuner.engine.cluster.replay import ReplayCommission
from tuner.engine.replay import VirtualRig
from tuner.engine.rig import Rig
from tuner.errors import InputError, choose
from tuner.formats.recordings import read_recording
from tuner.options import Monitor, Options
from tuner.records import Header, Metric
from tuner.spec.overrides import split_values
from tuner.spec.schema import SpaceSpec
from tuner.spec.section import validate
from tuner.spec.space import Space
from tuner.tasks.conduct import Assignment, conduct
from tuner.tasks.study import Study
from tuner.tasks.tuning import STUDIES

MAX_WORKERS = 64


def replay_file(path: Path, delay: float | None, early: Sequence[Child], options: Options, monitor: Monitor) -> Study:
    recording, workers = read_recording(path), options.gpus or 1
    if workers > MAX_WORKERS:
        raise InputError(f"a replay takes at most {MAX_WORKERS} workers")
    if delay is None:
        return conduct(assign(recording, options, lambda: VirtualRig(recording, workers)), options, monitor)
    commission = ReplayCommission(recording, workers, delay, options.duration("timeout"))
    if not options.cluster:
        return conduct(assign(recording, options, lambda: commission.rig(monitor.say, early)), options, monitor)
    with contextlib.closing(connect(commission, options, monitor)) as cluster:
        return conduct(assign(recording, options, cluster.start), options, monitor)


def header_of(recording: replay.Recording) -> Header:
    names = recording.parameters
    return Header(recording.digest, recording.name, names, names, Metric.TIME, replay.device())


def assign(recording: replay.Recording, options: Options, open_rig: Callable[[], Rig]) -> Assignment:
    # Replays are for comparing searches, so by default each sampler and seed has a study of its own.
    default = STUDIES / f"{recording.name}-replay-{options.sampler}{options.seed}.db"
    path = Path(options.study).expanduser() if options.study else default
    return Assignment(path, header_of(recording), _space(recording, options), open_rig)


def _space(recording: replay.Recording, options: Options) -> Space:
    configs = list(recording.measurements)
    for given, values in options.set.items():
        name = choose(given, recording.parameters, "parameter")
        listed = split_values(values, words=True) if isinstance(values, str) else values
        wanted = set(validate(SpaceSpec, {"parameters": {"values": listed}}, f"--set {name}").parameters["values"])
        place = recording.parameters.index(name)
        if not (configs := [config for config in configs if config[place] in wanted]):
            raise InputError(f"the space is empty: no recorded configuration meets --set {name}={values}")
    return Space.from_configs(recording.parameters, configs)
