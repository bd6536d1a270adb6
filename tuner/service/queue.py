"""The jobs, in an SQLite file. This is the service's only SQL."""

import contextlib
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tuner import api
from tuner.service.models import Job, JobState, Missing, Submission

_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS jobs (
    id INTEGER PRIMARY KEY, name TEXT UNIQUE, state TEXT NOT NULL, submitted REAL NOT NULL, job TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS jobs_by_state ON jobs (state, submitted);
COMMIT;
"""


class Queue:
    """Each change is on disk when its call returns. The file stays locked, so that no two servers run one queue."""

    def __init__(self, path: Path) -> None:
        self._path, self._mutex = path, threading.Lock()
        with self._explained():
            self._connection = sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
            self._connection.executescript(_SCHEMA)

    def add(self, request: Submission, first_id: int) -> Job:
        ((last,),) = self._execute("SELECT coalesce(max(id), 0) FROM jobs")
        return self._write("INSERT", Job(id=max(last + 1, first_id), request=request, submitted=time.time()))

    def update(self, job: Job, **changes: Any) -> Job:
        return self._write("REPLACE", job.model_copy(update=changes))

    def get(self, id: int) -> Job:
        if not (found := self._select("WHERE id = ?", id)):
            raise Missing(f"there is no study {id}")
        return found[0]

    def named(self, name: str) -> Job | None:
        return next(iter(self._select("WHERE name = ?", name)), None)

    def having(self, state: JobState) -> list[Job]:
        """In the order in which they joined the queue."""
        return self._select("WHERE state = ? ORDER BY submitted, id", state.value)

    def latest(self, limit: int, offset: int) -> list[Job]:
        """Those that have not ended come first."""
        active = ", ".join(f"'{state}'" for state in JobState if not state.ended)
        order = f"state IN ({active}) DESC, submitted DESC, id DESC"
        return self._select(f"ORDER BY {order} LIMIT ? OFFSET ?", limit, offset)

    def close(self) -> None:
        with self._mutex:
            self._connection.close()

    def _write(self, verb: str, job: Job) -> Job:
        row = job.id, job.request.name, job.state.value, job.submitted, job.model_dump_json()
        self._execute(f"{verb} INTO jobs VALUES (?, ?, ?, ?, ?)", *row)
        return job

    def _select(self, clauses: str, *values: object) -> list[Job]:
        return [Job.model_validate_json(text) for (text,) in self._execute(f"SELECT job FROM jobs {clauses}", *values)]

    def _execute(self, statement: str, *values: object) -> list[Any]:
        with self._mutex, self._explained():
            return self._connection.execute(statement, values).fetchall()

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
                raise api.TuneError(f"another server is using {self._path.parent}; give another --folder") from None
            raise api.TuneError(f"cannot use the queue {self._path}: {error}") from None
