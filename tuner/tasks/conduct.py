"""Takes a study from its file to its end, whatever rig measures it."""

import contextlib
import dataclasses
import hashlib
import math
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tuner.engine.jobs import Order
from tuner.engine.ledger import Ledger
from tuner.engine.local import LEAST_TIMEOUT
from tuner.engine.rig import Rig, measure_all
from tuner.errors import Cancelled, TuneError, WeakCheck
from tuner.options import Monitor, Options, Snapshot
from tuner.records import METHOD, Header, Measurement, Progress, Record, State, Status, Trial, Value, rank
from tuner.spec.plan import CheckKind
from tuner.spec.space import Space
from tuner.store.codec import dump_header
from tuner.store.reader import inside, list_studies, resume_study
from tuner.store.writer import Writer, exclusive
from tuner.tasks.study import Interrupted, Study

HOST_SECONDS = 20
"""Where the host stands in for a GPU, a run's default search ends by then, whatever earlier runs have used."""
_PROGRESS_SECONDS = 0.1
_READER_PATIENCE, _READER_PATIENCE_WHEN_STOPPED = 10, 0.3


@dataclass(frozen=True)
class Assignment:
    path: Path
    header: Header
    space: Space
    open_rig: Callable[[], Rig]
    """Called only if there is something left to measure or to verify."""
    yardstick: str | None = None


def conduct(assignment: Assignment, options: Options, monitor: Monitor) -> Study:
    path, space = assignment.path, assignment.space
    wishes = space.fingerprint, options.sampler, options.trials, options.duration("time"), options.duration("timeout")
    request = hashlib.sha256(repr(wishes).encode()).hexdigest()[:16]
    signalled, values = threading.Event(), _values(space)
    monitor.begin(assignment.header, values)
    read_only = path.exists() and not (os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK))
    with contextlib.nullcontext() if read_only else exclusive(path):
        record = resume_study(path, dataclasses.replace(assignment.header, space=Path(options.space or "").name))
        held = space.locate([trial.config for trial in record.trials])[1]
        outside = np.flatnonzero(~held).tolist()
        lost = len(set(outside) - set(record.progress.outside))
        record = leaving_out(record, outside)
        done = record.progress.state is State.FINISHED and record.progress.request == request
        if read_only and not done:
            raise TuneError(f"there is more to measure, but {path} or its folder is read-only")
        if not read_only:
            bring_forward(path, record, values)
            done = done and is_current(record)
        doubted = doubted_leader(record)
        if doubted or not done:
            with (
                stopping_on_signals(monitor, signalled),
                contextlib.suppress(Cancelled),
                contextlib.closing(assignment.open_rig()) as rig,
            ):
                try:
                    if doubted:
                        verify_again(rig, doubted, path, monitor)
                except TuneError:
                    if not read_only:  # This run ranks nothing, so nor may an export.
                        bring_forward(path, leaving_out(record, range(len(record.trials))), values)
                    raise
                if not done:
                    record = _run(assignment, rig, record, values, request, lost, options, monitor)
    study = Study(path, record)
    if signalled.is_set():
        raise Interrupted(study)
    return study


def is_current(record: Record) -> bool:
    """Whether its results stand under today's rules for checking and timing, which a replay has no part in."""
    return record.header.device.backend == "replay" or (
        record.progress.method == METHOD and not record.progress.weak_check
    )


def leaving_out(record: Record, numbers: Iterable[int]) -> Record:
    return dataclasses.replace(record, progress=dataclasses.replace(record.progress, outside=tuple(numbers)))


def bring_forward(path: Path, record: Record, values: Mapping[str, Iterable[Value]]) -> None:
    """Make this the file's latest study, as this run sees it. However the run ends, no older winner is then taken."""

    def standing(header: Header, progress: Progress) -> object:
        return dump_header(header), progress.outside

    stored = list_studies(path) if path.exists() else []
    latest = next((each for each in stored if bool(each[0].swept) == bool(record.header.swept)), None)
    if latest and standing(*latest) != standing(record.header, record.progress):
        writer = Writer(path, record, values)
        writer.put(dataclasses.replace(record.progress, updated=time.time()))
        writer.close(_READER_PATIENCE)


def doubted_leader(record: Record) -> Trial | None:
    """The best finalist, if its check may have changed: the identity lacks what a NumPy reference imports or reads."""
    if record.header.check != CheckKind.NUMPY or not is_current(record):  # The latter holds its finals again.
        return None
    return next(iter(rank([trial for trial in inside(record) if trial.final])), None)


def verify_again(rig: Rig, trial: Trial, path: Path, monitor: Monitor) -> None:
    """The trials are left as they are, since the change may be a mistake that is soon undone."""
    order = Order(trial.config)
    found = measure_all(rig, [order], monitor.cancelled.is_set)[order]
    if found.status is not Status.OK:
        raise TuneError(
            f"trial {trial.number} of {path} no longer passes: {found.cause}. If a file that the reference imports "
            "or reads has changed, put it back, or start anew with another --study"
        )


def _run(
    assignment: Assignment,
    rig: Rig,
    record: Record,
    values: Mapping[str, Iterable[Value]],
    request: str,
    lost: int,
    options: Options,
    monitor: Monitor,
) -> Record:
    space = assignment.space
    rig.poll(0)  # The workers and compilers start on their part while Optuna is imported.
    from tuner.engine.coordinator import Budget, Coordinator
    from tuner.search.search import Search

    on_host = assignment.header.device.backend == "cpu" and options.sampler == "auto" and not options.trials
    writer = Writer(assignment.path, record, values)
    ledger = Ledger(record, writer)
    budget = Budget(options.trials, options.duration("time"), ledger.elapsed + HOST_SECONDS if on_host else None)
    try:
        if request != record.progress.request and _may_have_grown(space, record.progress.space_size, lost):
            ledger.update(grown_at=len(record.trials))
        reconsider_hangs(ledger, options.duration("timeout") or LEAST_TIMEOUT)
        ledger.renew()
        ledger.update(state=State.UNFINISHED, request=request, command=options.command, space_size=space.size)
        tick = _ticker(assignment, ledger, options, monitor)
        coordinator = Coordinator(ledger, rig, space, Search(space, options.sampler, options.seed), budget, tick)
        with contextlib.suppress(Cancelled):
            coordinator.run({record.trials[number].config for number in record.progress.outside}, assignment.yardstick)
        ledger.update()
    except WeakCheck:
        ledger.update(weak_check=True)
        raise
    finally:
        rig.close()
        if waiting := writer.close(_READER_PATIENCE_WHEN_STOPPED if monitor.cancelled.is_set() else _READER_PATIENCE):
            monitor.say(f"a reader keeps the study locked, so its last trials are in {waiting} until the next run")
    return ledger.record


def reconsider_hangs(ledger: Ledger, timeout: float) -> None:
    """What ran out of time is tried again when it is given more."""
    if timeout > ledger.progress.timeout:
        for trial in [trial for trial in ledger.trials if trial.measurement.status is Status.TIMEOUT]:
            ledger.enter(trial.config, Measurement(Status.RETRY, reason="the time limit has been raised"))
    ledger.update(timeout=timeout)


def _may_have_grown(space: Space, earlier_size: int | None, lost: int) -> bool:
    """A space that is too large to list has no size to compare. One that has `lost` configs may have as many new."""
    return space.size is None or (earlier_size is not None and space.size > earlier_size - lost)


def _values(space: Space) -> dict[str, list[Value]]:
    some = space.scope(space.sample(np.random.default_rng(0), 2**14))
    return {axis.name: list(axis.values) or np.unique(some[axis.name]).tolist() for axis in space.axes}


def _ticker(assignment: Assignment, ledger: Ledger, options: Options, monitor: Monitor) -> Callable[[str], bool]:
    header, last = assignment.header, -math.inf
    whole = None if options.sampler == "auto" and not options.trials else assignment.space.size
    total = min(filter(None, [options.trials, whole]), default=None)

    def tick(stage: str) -> bool:
        nonlocal last
        if time.monotonic() - last >= _PROGRESS_SECONDS:
            last, best = time.monotonic(), ledger.best_cost and header.metric.figure(ledger.best_cost)
            counts = len(ledger.trials), ledger.failed, total
            monitor.progress(
                Snapshot(assignment.path, header.name, stage, *counts, ledger.elapsed, best, header.metric)
            )
        return monitor.cancelled.is_set()

    return tick


@contextlib.contextmanager
def stopping_on_signals(monitor: Monitor, signalled: threading.Event) -> Iterator[None]:
    """An exception could strike between any two steps, so a signal only asks the run to stop."""

    def stop(*_: object) -> None:
        if not signalled.is_set():
            signalled.set()
            monitor.cancel()

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    former = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield
    finally:
        for number, handler in former.items():
            signal.signal(number, handler)
