"""Takes a study from its file to its end, whatever is measured and however it is chosen."""

import abc
import contextlib
import dataclasses
import functools
import math
import os
import re
import signal
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from tuner.errors import Cancelled, TuneError, WeakCheck, at_shape
from tuner.executors.base import Executor, Request, measure_all
from tuner.files import STUDIES
from tuner.measure.plan import PYTHON_CHECKS
from tuner.monitor import Monitor, Snapshot
from tuner.options import StudyOptions
from tuner.records import METHOD, Config, Header, Progress, Record, State, Status, Trial, Value, rank
from tuner.report.summary import describe_sizes
from tuner.store.codec import dump_header
from tuner.store.reader import list_studies, resume_studies
from tuner.store.writer import Writer, exclusive
from tuner.study.result import Interrupted, Study
from tuner.study.shapes_result import ShapesStudy
from tuner.study.trial_log import TrialLog

Tick = Callable[[str], bool]
"""Is told the stage many times a second, and returns whether to stop."""

_PROGRESS_SECONDS = 0.1
_READER_PATIENCE, _READER_PATIENCE_WHEN_STOPPED = 10, 0.3


@dataclasses.dataclass(frozen=True)
class Assignment:
    """One of the studies that a run fills."""

    header: Header
    values: Mapping[str, Sequence[Value]]
    """Those that each parameter takes."""
    wishes: Hashable
    """A study that has finished with the same ones needs no more."""
    holds: Callable[[Sequence[Config]], Iterable[bool]]
    """Which of the stored configs are this run's concern."""
    marks: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    """What its progress is to say in any case."""

    @property
    def request(self) -> str:
        return sha256(repr(self.wishes).encode()).hexdigest()[:16]

    def view(self, record: Record) -> Record:
        """The stored study as this run sees it."""
        held = self.holds([trial.config for trial in record.trials])
        return _changed(record, outside=tuple(number for number, holds in enumerate(held) if not holds), **self.marks)


class Procedure(abc.ABC):
    """What a command measures: a search of one shape or several, or a sweep."""

    studies: Sequence[Assignment]
    timeout: float
    total: int | None
    has_shapes = False
    _executor: Executor | None = None

    @abc.abstractmethod
    def open(self, config: Config | None) -> Executor | None:
        """Take the devices, and give an executor for this config if there is one."""

    @abc.abstractmethod
    def run(self, logs: Sequence[TrialLog], earlier: Sequence[Progress], tick: Tick) -> None:
        """`earlier` is how the last run left each study."""

    def close(self) -> None:
        if self._executor:
            self._executor.close()


def default_path(header: Header, has_shapes: bool = False) -> Path:
    device = re.sub(r"^(nvidia|amd) (instinct )?", "", header.device.name.lower()) if header.device.is_gpu else "cpu"
    sizes = [f"{size}mb" if name == "MB" else f"{name}{size}".lower() for name, size in header.sizes.items()]
    words = [header.section, device, *(["shapes"] if has_shapes else sizes), *["energy"] * header.metric.is_energy]
    return STUDIES / (re.sub(r"[^\w.-]+", "_", "-".join(words))[:200] + ".db")


def study_path(header: Header, options: StudyOptions, has_shapes: bool = False) -> Path:
    return Path(options.study).expanduser() if options.study else default_path(header, has_shapes)


def run_study(procedure: Procedure, options: StudyOptions, monitor: Monitor) -> Study | ShapesStudy:
    studies, signalled = procedure.studies, threading.Event()
    path, headers = study_path(studies[0].header, options, procedure.has_shapes), [each.header for each in studies]
    if procedure.has_shapes:
        monitor.begin_shapes(headers, studies[0].values)
    else:
        monitor.begin(headers[0], studies[0].values)
    read_only = path.exists() and not (os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK))
    with contextlib.nullcontext() if read_only else exclusive(path), naming_shapes(headers):
        stored = resume_studies(path, headers)
        records = [each.view(record) for each, record in zip(studies, stored, strict=True)]
        done = all(_is_done(*each, read_only) for each in zip(studies, records, strict=True))
        if read_only and not done:
            raise TuneError(f"there is more to measure, but {path} or its folder is read-only")
        if not read_only:
            _bring_forward(path, records, procedure)
        with stopping_on_signals(monitor, signalled), contextlib.suppress(Cancelled), contextlib.closing(procedure):
            try:
                _verify_again(procedure, records, path, monitor)
            except TuneError:
                if not read_only:  # This run ranks nothing, so nor may an export.
                    bare = [_changed(each, outside=tuple(range(len(each.trials)))) for each in records]
                    _bring_forward(path, bare, procedure)
                raise
            if not done:
                procedure.open(None)
                with logging(path, records, procedure, monitor) as logs:
                    for each, log in zip(studies, logs, strict=True):
                        log.reconsider(procedure.timeout)
                        log.update(state=State.UNFINISHED, request=each.request, command=options.command)
                    procedure.run(logs, [each.progress for each in stored], ticker(path, logs, procedure, monitor))
                    for log in logs:
                        statuses = {trial.measurement.status for trial in log.record.inside()}
                        if Status.OK in statuses and Status.RETRY not in statuses:
                            log.update(state=State.FINISHED, weak_check=False)
                records = [log.record for log in logs]
    study = ShapesStudy.of(path, records) if procedure.has_shapes else Study(path, records[0])
    if signalled.is_set():
        raise Interrupted(study)
    return study


@contextlib.contextmanager
def logging(path: Path, records: Sequence[Record], procedure: Procedure, monitor: Monitor) -> Iterator[list[TrialLog]]:
    writer = _writer(path, records, procedure)
    logs = [TrialLog(record, functools.partial(writer.put, study=place)) for place, record in enumerate(records)]
    try:
        with contextlib.suppress(Cancelled):
            yield logs
        for log in logs:
            log.update()
    except WeakCheck as error:
        for log in logs if error.shape is None else [logs[error.shape]]:
            log.update(weak_check=True)
        raise
    finally:
        procedure.close()  # No GPU waits for a reader.
        if waiting := writer.close(_READER_PATIENCE_WHEN_STOPPED if monitor.cancelled.is_set() else _READER_PATIENCE):
            monitor.say(f"a reader keeps the study locked, so its last trials are in {waiting} until the next run")


@contextlib.contextmanager
def naming_shapes(headers: Sequence[Header]) -> Iterator[None]:
    try:
        yield
    except TuneError as error:
        if error.shape is not None and len(headers) > 1:
            error.args = (f"at {describe_sizes(headers[error.shape])}, {error}",)
        raise


def _writer(path: Path, records: Sequence[Record], procedure: Procedure) -> Writer:
    return Writer(path, [(record, each.values) for record, each in zip(records, procedure.studies, strict=True)])


def _is_done(assignment: Assignment, record: Record, read_only: bool) -> bool:
    finished = record.progress.state is State.FINISHED and record.progress.request == assignment.request
    return finished and (read_only or _is_current(record))


def _is_current(record: Record) -> bool:
    """Whether its results stand under today's rules for checking and timing, which a replay has no part in."""
    progress = record.progress
    return record.header.device.backend == "replay" or (progress.method == METHOD and not progress.weak_check)


def _changed(record: Record, **changes: Any) -> Record:
    return dataclasses.replace(record, progress=dataclasses.replace(record.progress, **changes))


def _bring_forward(path: Path, records: Sequence[Record], procedure: Procedure) -> None:
    """Make these the file's latest studies, as this run sees them. However it ends, no older winner is then taken."""

    def standing(header: Header, progress: Progress) -> object:
        return dump_header(header), progress.outside, progress.weight, progress.origin

    stored = list_studies(path) if path.exists() else []
    rivals = [each for each in stored if bool(each[0].swept) == bool(records[0].header.swept)]
    latest = {header.identity: standing(header, progress) for header, progress in rivals[: len(records)]}
    if latest and latest != {each.header.identity: standing(each.header, each.progress) for each in records}:
        writer = _writer(path, records, procedure)
        for place, record in enumerate(records):
            writer.put(dataclasses.replace(record.progress, updated=time.time()), place)
        writer.close(_READER_PATIENCE)


def _doubted_leader(record: Record) -> Trial | None:
    """The best finalist, if its check may have changed: the identity lacks what a NumPy reference imports or reads."""
    if record.header.check not in PYTHON_CHECKS or not _is_current(record):  # The latter holds its finals again.
        return None
    return next(iter(rank([trial for trial in record.inside() if trial.final])), None)


def _verify_again(procedure: Procedure, records: Sequence[Record], path: Path, monitor: Monitor) -> None:
    """The trials are left as they are, since the change may be a mistake that is soon undone."""
    doubted = {Request(t.config, shape=shape): t for shape, each in enumerate(records) if (t := _doubted_leader(each))}
    if not doubted:
        return
    executor = procedure.open(next(iter(doubted)).config)
    assert executor
    for request, found in measure_all(executor, doubted, monitor.cancelled.is_set).items():
        if found.status is not Status.OK:
            with at_shape(request.shape):
                raise TuneError(
                    f"trial {doubted[request].number} of {path} no longer passes: {found.cause}. If a file that the "
                    "reference imports or reads has changed, put it back, or start anew with another --study"
                )


def ticker(path: Path, logs: Sequence[TrialLog], procedure: Procedure, monitor: Monitor) -> Tick:
    header, last = logs[0].header, -math.inf

    def tick(stage: str) -> bool:
        nonlocal last
        if time.monotonic() - last >= _PROGRESS_SECONDS:
            last, least = time.monotonic(), None if header.swept or procedure.has_shapes else logs[0].best_cost
            counts = sum(len(log.trials) for log in logs), sum(log.failed for log in logs), procedure.total
            best, elapsed = least and header.metric.figure(least), min(log.elapsed for log in logs)
            monitor.progress(Snapshot(path, header.name, stage, *counts, elapsed, best, header.metric))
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
