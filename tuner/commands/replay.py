"""Searches a recorded space, with the samplers, store and table of a real run."""

import contextlib
import dataclasses
import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tuner.commands.recorded_file import RecordedFile
from tuner.commands.tune import Errand, Tuned, carry_out, search, search_cluster, search_here
from tuner.errors import InputError, check_type
from tuner.executors.dask import Commission
from tuner.executors.local.devices import LocalMachine
from tuner.executors.replay import ReplayExecutor
from tuner.files import STUDIES
from tuner.monitor import Monitor, monitor_or_default
from tuner.options import MachineOptions, SearchOptions, ShapeOptions, seconds
from tuner.records import DeviceInfo
from tuner.workloads.base import Posed
from tuner.workloads.replay import ReplayWorkload

MAX_WORKERS = 64


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReplayOptions(ShapeOptions, SearchOptions):
    gpus: int | None = None
    cluster: str | None = None


def replay(
    file: str | Path,
    *,
    sizes: str | Sequence[str] | None = None,
    delay: str | float | None = None,
    monitor: Monitor | None = None,
    **options: Any,
) -> Tuned:
    """Search a recorded space. With a `delay`, each trial takes that long in a real worker process.

    The columns that `sizes` names are not parameters, but tell several shapes apart.
    """
    chosen, monitor = ReplayOptions.of(options, "replay"), monitor_or_default(monitor)
    check_type("sizes", sizes, str | list | tuple | None, 'names like "M" or ["M", "N"]')
    names = re.findall(r"[^,]+", sizes if isinstance(sizes, str) else ",".join(map(str, sizes or ())))
    pause = 0 if delay is None else seconds(delay, "--delay")
    if (MachineOptions(gpus=chosen.gpus).count or 1) > MAX_WORKERS:
        raise InputError(f"a replay takes at most {MAX_WORKERS} workers")
    if chosen.cluster and not pause:
        raise InputError("a replay on a cluster needs --delay, since its nodes can share no virtual clock")
    if chosen.timeout and not pause:
        raise InputError("replay has no use for the option timeout without a delay")
    run = functools.partial(replay_file, RecordedFile(Path(file).expanduser(), chosen, pause), names, chosen)
    return carry_out(run, Errand(chosen, monitor))


def replay_file(file: RecordedFile, sizes: Sequence[str], chosen: ReplayOptions, errand: Errand) -> Tuned:
    workers = MachineOptions(gpus=(count := chosen.gpus or 1))
    has_workers = file.delay and not chosen.cluster
    with LocalMachine(workers, replay=True) if has_workers else contextlib.nullcontext() as machine:
        has_shapes = bool(sizes) or chosen.shapes is not None
        posed: Posed = file.shapes(sizes, chosen) if has_shapes else file.whole()
        # Replays are for comparing searches, so by default each sampler and seed has a study of its own.
        name = f"{file.recording.name}{'-shapes' * has_shapes}-replay-{chosen.sampler_name}{chosen.seed}.db"
        options = dataclasses.replace(errand.options, study=errand.options.study or STUDIES / name)
        errand, pose = dataclasses.replace(errand, options=options), functools.partial(_itself, posed)
        if machine:
            return search_here(pose, machine, errand)
        if chosen.cluster:
            commission = Commission(pose, workers, chosen.duration("timeout"), replay=True)
            return search_cluster(commission, chosen.cluster, errand)
        recordings = [each.recording for each in posed.shapes if isinstance(each, ReplayWorkload)]
        return search(posed, "", lambda _: ReplayExecutor(recordings, count), errand)


def _itself(posed: Posed, device: DeviceInfo) -> Posed:
    return posed
