"""Reads studies back. A file holds one study for each identity that was tuned into it."""

import contextlib
import gc
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, bindparam, case, func, select

from tuner.errors import InputError
from tuner.records import Header, Progress, Record, Trial, rank
from tuner.store import codec, schema
from tuner.store.database import connect, damaged, spill_path, stored_format
from tuner.store.tables import read_studies


def list_studies(path: Path) -> list[tuple[Header, Progress]]:
    """The file's studies: its searches and then its sweeps, each with the last to be run first."""
    with _reading(path) as connection:
        found = _studies(connection, path).values()
    return sorted(found, key=_precedence)


def read_study(path: Path, identity: str) -> Record | None:
    spilled = _spilled(path, identity)
    with _reading(path) as connection:
        found = [(key, *study) for key, study in _studies(connection, path).items() if study[0].identity == identity]
        if not found:
            return None
        ((study_id, header, progress),) = found
        attributes, trials = schema.trial_user_attributes, schema.trials
        query = select(attributes.c.value_json).join(trials).where(trials.c.study_id == study_id)
        texts = connection.scalars(query.where(attributes.c.key == codec.TRIAL)).all()
    return Record(header, progress, _in_order(path, [*texts, *spilled], len(header.parameters)))


def read_leaders(path: Path, top: int) -> Record | None:
    """The file's latest study with only its `top` best trials, best first."""
    with _reading(path) as connection:
        if not (found := _studies(connection, path)):
            return None
        study_id, (header, progress) = min(found.items(), key=lambda study: _precedence(study[1]))
        values, attributes = schema.trial_values.c, schema.trial_user_attributes.c
        best = select(values.trial_id).order_by(values.value.desc() if header.metric.maximize else values.value)
        if len(found) > 1 or progress.outside:  # The join takes most of the time.
            best = best.join(schema.trials).where(schema.trials.c.study_id == study_id, _is_inside(progress))
        chosen = attributes.trial_id.in_(best.order_by(values.trial_id).limit(top))
        query = select(attributes.value_json).where(chosen, attributes.key == codec.TRIAL)
        texts = connection.scalars(query.order_by(attributes.trial_id)).all()
    if spill_path(path, header.identity).exists() and (whole := read_study(path, header.identity)):
        return Record(header, progress, rank(whole.inside())[:top])
    with _decoding(path):
        return Record(header, progress, rank(codec.load_trials(texts)))


def copy_studies(path: Path, target: Path) -> None:
    """Copy the file as it is at one moment, even while it is being tuned, with any trials that wait beside it."""
    for header, _ in list_studies(path):
        with contextlib.suppress(FileNotFoundError):
            shutil.copyfile(spill_path(path, header.identity), spill_path(target, header.identity))
    with connect(path) as source, connect(target, writing=True) as copy:
        copy.exec_driver_sql("PRAGMA synchronous = OFF")  # The writer waits for as long as this takes.
        source.connection.backup(copy.connection.dbapi_connection)


def tally(path: Path, header: Header, progress: Progress) -> tuple[int, float | None]:
    """A study's number of trials and its best figure, without reading the trials."""
    best = (func.max if header.metric.maximize else func.min)(case((_is_inside(progress), schema.trial_values.c.value)))
    joined = schema.studies.join(schema.trials).outerjoin(schema.trial_values)
    with _reading(path) as connection:
        query = select(func.count(), best).select_from(joined).where(_is_study(header))
        tried, figure = connection.execute(query).one()
    return tried, figure


def resume_study(path: Path, header: Header) -> Record:
    """What is stored under this header's identity, if anything, after a check of the whole file."""
    record = None
    if path.exists():
        with ThreadPoolExecutor(1) as background:
            checked = background.submit(_check_pages, path)
            record = read_study(path, header.identity)
            checked.result()
    if record is None:
        return Record(header, Progress(), _in_order(path, _spilled(path, header.identity), len(header.parameters)))
    return Record(header, record.progress, record.trials)


def _check_pages(path: Path) -> None:
    with _reading(path) as connection:
        if (verdict := connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()) != "ok":
            raise damaged(path, str(verdict).splitlines()[-1])


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[Connection]:
    if not path.is_file():
        raise InputError(f"{path} is not a file" if path.exists() else f"there is no study at {path}")
    with connect(path) as connection:
        connection.exec_driver_sql("BEGIN")
        yield connection


@contextlib.contextmanager
def _decoding(path: Path) -> Iterator[None]:
    collecting = gc.isenabled()
    gc.disable()  # It would scan the growing list of trials again and again.
    try:
        yield
    except (ValueError, TypeError, KeyError) as error:
        raise damaged(path, f"a record cannot be read: {error}") from None
    finally:
        if collecting:
            gc.enable()


def _studies(connection: Connection, path: Path) -> dict[int, tuple[Header, Progress]]:
    if not (version := stored_format(connection, path)):
        return {}
    with _decoding(path):
        return read_studies(connection, version)


def _spilled(path: Path, identity: str) -> list[str]:
    try:
        return spill_path(path, identity).read_text(errors="replace").split("\n")[:-1]  # A kill can cut the last line.
    except FileNotFoundError:
        return []


def _in_order(path: Path, texts: list[str], parameters: int) -> list[Trial]:
    with _decoding(path):
        by_number = {trial.number: trial for trial in codec.load_trials(texts)}
    if any(number not in by_number or len(by_number[number].config) != parameters for number in range(len(by_number))):
        raise damaged(path, "trials are missing")
    return [by_number[number] for number in range(len(by_number))]


def _precedence(study: tuple[Header, Progress]) -> tuple[bool, float]:
    return bool(study[0].swept), -study[1].updated


def _is_inside(progress: Progress) -> ColumnElement[bool]:
    """There may be more numbers than SQLite takes variables."""
    return schema.trials.c.number.not_in(bindparam("outside", list(progress.outside), literal_execute=True))


def _is_study(header: Header) -> ColumnElement[bool]:
    """A study keeps its first name when its section's file is renamed."""
    return schema.studies.c.study_name.endswith(header.identity[:8])
