"""A study's one writer. It commits from a thread of its own, so no disk and no reader holds up a GPU."""

import contextlib
import os
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from sqlalchemy import Connection

from tuner import files
from tuner.errors import TuneError
from tuner.locks import Lock
from tuner.records import Progress, Record, Trial, Value
from tuner.store import codec
from tuner.store.database import Busy, connect, create_tables, explained, spill_path, stored_format
from tuner.store.tables import StudyTables

_INTERVAL = 0.15
_BUSY_SECONDS = 0.1


@contextlib.contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Be the only process that tunes into this file."""
    real = path.resolve()
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TuneError(f"cannot make the folder of {path}: {error.strerror}") from None
    lock = Lock(real.with_name(f"{real.name}.lock"))
    if not lock.acquire():
        raise TuneError(f"{path} is already being tuned by {lock.holder()}")
    try:
        yield
    finally:
        lock.release()


class Writer:
    """The file is created with the first trial, so a run that measures nothing leaves no new file."""

    def __init__(self, path: Path, record: Record, values: Mapping[str, Iterable[Value]]) -> None:
        """`values` are those that the space gives each parameter."""
        self._path, self._header, self._progress = path, record.header, record.progress
        self._configs = [trial.config for trial in record.trials]
        self._values = {
            name: [*dict.fromkeys(config[place] for config in self._configs), *values[name]]
            for place, name in enumerate(record.header.parameters)
        }
        self._spill = spill_path(path, record.header.identity)
        self._unsaved: dict[int, Trial] = {}
        if self._spill.exists():
            self._unsaved = {trial.number: trial for trial in record.trials}
            self._spill_out(record.trials, anew=True)
        self._saved_progress = record.progress
        self._inbox: list[Trial | Progress] = []
        self._mutex, self._closing, self._deadline = threading.Lock(), threading.Event(), 0.0
        self._tables: StudyTables | None = None
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def put(self, change: Trial | Progress) -> None:
        if self._error:
            raise self._error
        with self._mutex:
            self._inbox.append(change)

    def close(self, patience: float) -> Path | None:
        """Save all that is left. If a reader outlasts `patience`, returns the file where some trials wait."""
        self._deadline = time.monotonic() + patience
        self._closing.set()
        self._thread.join()
        if self._error:
            raise self._error
        return self._spill if self._unsaved else None

    def _run(self) -> None:
        try:
            with contextlib.ExitStack() as stack:
                connection = None
                while True:
                    closing = self._closing.wait(_INTERVAL)
                    fresh = self._take_inbox()
                    unchanged = not self._unsaved and self._progress is self._saved_progress
                    saved = unchanged or not (self._configs or self._path.exists())
                    if not saved:
                        connection = connection or stack.enter_context(
                            connect(self._path, writing=True, patience=_BUSY_SECONDS)
                        )
                        saved = self._save(connection, fresh)
                    if closing and (saved or time.monotonic() > self._deadline):
                        return
        except OSError as error:
            self._error = TuneError(f"cannot write {self._spill}: {error.strerror}")
        except Exception as error:
            self._error = error

    def _take_inbox(self) -> list[Trial]:
        with self._mutex:
            changes, self._inbox = self._inbox, []
        for change in changes:
            if isinstance(change, Progress):
                self._progress = change
                continue
            self._unsaved[change.number] = change
            if change.number == len(self._configs):
                self._configs.append(change.config)
        return [change for change in changes if isinstance(change, Trial)]

    def _save(self, connection: Connection, fresh: list[Trial]) -> bool:
        """Commit, or else keep the trials in a side file, which readers and a resume both take in."""
        spilling = self._spill.exists()
        if spilling:  # It overrides the study, so it must never be the older of the two.
            self._spill_out(fresh)
        try:
            self._commit(connection)
        except Busy:
            if not spilling:
                self._spill_out(self._unsaved.values())
            return False
        self._unsaved, self._saved_progress = {}, self._progress
        self._spill.unlink(missing_ok=True)
        return True

    def _commit(self, connection: Connection) -> None:
        with explained(self._path):
            connection.exec_driver_sql("BEGIN EXCLUSIVE")  # After this no reader can get in the way.
            if self._tables is None:
                if not (version := stored_format(connection, self._path)):
                    create_tables(connection)
                self._tables = StudyTables(connection, version, self._header, self._values)
            self._tables.write(list(self._unsaved.values()), self._progress, self._configs)
            connection.exec_driver_sql("COMMIT")

    def _spill_out(self, trials: Iterable[Trial], anew: bool = False) -> None:
        lines = "".join(f"{codec.dump_trial(trial)}\n" for trial in trials).encode()
        if anew:
            files.replace(self._spill, lines)
            return
        with self._spill.open("ab") as file:
            file.write(lines)
            file.flush()
            os.fsync(file.fileno())
