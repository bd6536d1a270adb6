import contextlib
import datetime
import os
import resource
import shutil
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

import optuna
import pytest
import support as s
from hypothesis import example, given, settings
from hypothesis import strategies as st

import tuner
from tuner.records import Status
from tuner.store.migrations import FORMAT
from tuner.store.reader import read_study

values = st.one_of(st.integers(-(2**40), 2**40), st.sampled_from([0.5, 1e-3, "float", "unsigned int"]))
outcomes = st.one_of(st.floats(1e-4, 1e4), st.sampled_from([Status.COMPILE, Status.WRONG, Status.RETRY]))


def made(number, config, outcome):
    return s.trial(number, config, status=outcome) if isinstance(outcome, Status) else s.trial(number, config, outcome)


@settings(max_examples=15)
@given(
    st.dictionaries(st.tuples(values, values), st.tuples(outcomes, outcomes), min_size=1, max_size=8), st.integers(1, 8)
)
@example({(1, 0): (1.0, 1.0), (-1, 0): (1.0, 1.0), (0, 0): (1.0, 1.0), ("float", 0): (1.0, 1.0)}, 2)
def test_round_trip_through_optuna(results, split):
    """In two runs, of which the second widens the parameters and measures the first's trials again."""
    first = [made(number, config, pair[0]) for number, (config, pair) in enumerate(results.items())][:split]
    last = [made(number, config, pair[1]) for number, (config, pair) in enumerate(results.items())]
    with tempfile.TemporaryDirectory() as folder:
        path, header = Path(folder, "a.db"), s.header("x", "y")
        s.store(path, header, first)
        s.store(path, header, last, earlier=first)
        record = read_study(path, header.identity)
        theirs = optuna.load_study(study_name=None, storage=f"sqlite:///{path}").trials
    assert (record.header, record.trials) == (header, last)
    assert [tuple(each.params[name] for name in "xy") for each in theirs] == list(results)
    assert [each.value for each in theirs] == [next(iter(each.measurement.times), None) for each in last]
    assert all(each.distributions == theirs[0].distributions for each in theirs)


def test_the_tables_are_those_that_optuna_creates():
    optuna.create_study(storage="sqlite:///theirs.db")
    s.store("ours.db", s.header("x"), [s.trial(0, [1], 1.0)])

    def layout(path):
        tables = [name for (name,) in s.query(path, "SELECT name FROM sqlite_master WHERE type = 'table'")]
        kinds = "table_info", "index_list", "foreign_key_list"
        found = {(table, kind): s.query(path, f"PRAGMA {kind}({table})") for table in tables for kind in kinds}
        return (
            found,
            s.query(path, "SELECT * FROM alembic_version"),
            s.query(path, "SELECT schema_version FROM version_info"),
        )

    assert layout("ours.db") == layout("theirs.db")


def test_optuna_agrees_on_the_winner_and_the_time_outside_utc(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "NPT-5:45")
        time.tzset()
        study = tuner.replay(s.recorded(), sampler="grid")
        theirs = optuna.load_study(study_name=None, storage=f"sqlite:///{study.path}").best_trial
        copied = study.to_optuna().best_trial
        finished = datetime.datetime.fromtimestamp(study.winner().finished)
    time.tzset()
    assert (theirs.number, theirs.value) == (study.best["trial"], study.best["time_ms"])
    assert theirs.datetime_complete == finished == copied.datetime_complete
    assert type(copied) is optuna.trial.FrozenTrial
    assert (copied.number, copied.value, copied.params) == (theirs.number, theirs.value, theirs.params)


@pytest.mark.parametrize("rewritten", [False, True])
def test_a_study_of_format_1_opens_whole(rewritten):
    """Later releases must open this dump, so it never changes."""
    with contextlib.closing(sqlite3.connect("old.db")) as connection:
        connection.executescript((Path(__file__).parent / "format_1.sql").read_text())
    study = tuner.open_study("old.db")
    if rewritten:  # Another study in the file moves all of it to the current format.
        tuner.replay(s.recorded(), study="old.db", trials=3)
        assert tuner.open_study("old.db", study.name).record == study.record
    assert s.query("old.db", "PRAGMA user_version") == [(FORMAT if rewritten else 1,)]
    assert study.record.progress.method == 1
    assert study.finished
    assert study.render("csv", 0) == (Path(__file__).parent / "format_1.csv").read_text()
    assert [each.status for each in study.failures()] == [Status.RESOURCE]
    theirs = optuna.load_study(study_name=study.name, storage="sqlite:///old.db")
    assert theirs.best_trial.number == study.best["trial"]
    assert "memcpy_stream" in study.export("config.json")[0]


def test_a_study_of_several_shapes_of_format_3_opens_whole():
    """Later releases must open this dump, so it never changes."""
    with contextlib.closing(sqlite3.connect("old.db")) as connection:
        connection.executescript((Path(__file__).parent / "format_3.sql").read_text())
    study = tuner.open_study("old.db")
    assert (study.weights, study.finished) == ([3, 1], True)
    assert study.render("csv", 0) == (Path(__file__).parent / "format_3.csv").read_text()
    study.export("table.json")
    assert tuner.load_table("table.json").select(MB=0.5)["BS"] == study.best[1]["BS"]


def test_a_key_that_another_program_adds_is_no_damage():
    study = tuner.replay(s.recorded(), study="a.db", trials=3)
    s.query("a.db", "UPDATE study_user_attributes SET value_json = json_set(value_json, '$.note', 1)")
    assert tuner.open_study("a.db").rows() == study.rows()


def test_the_file_alone_is_the_study_and_needs_no_write_access(command):
    study = tuner.replay(s.recorded(), study="made/a.db", trials=20)
    assert [path.name for path in Path("made").iterdir()] == ["a.db"]
    assert s.query("made/a.db", "PRAGMA journal_mode") == [("delete",)]
    Path("made/a.db").chmod(0o444)
    Path("made").chmod(0o555)
    # Root ignores modes unless it gives up that power.
    plain = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 and shutil.which("setpriv") else []
    for arguments in (["show", "made/a.db"], ["replay", "space.csv", "--study", "made/a.db", "--trials", "20"]):
        assert subprocess.run([*plain, *command, *arguments], capture_output=True, text=True).stdout == study.render()


def foreign():
    optuna.create_study(storage="sqlite:///a.db")


def newer():
    tuner.replay("space.csv", study="a.db", trials=5)
    s.query("a.db", "PRAGMA user_version = 99")


def damaged(change):
    def make():
        tuner.replay("space.csv", study="a.db", sampler="grid")
        change(Path("a.db"))

    return make


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Path("a.db").write_text("Notes, and no database.\n" * 9), "not an SQLite file"),
        (foreign, "tune did not write it"),
        (newer, "upgrade tune"),
        (damaged(lambda path: os.truncate(path, path.stat().st_size // 2)), "is damaged"),
        (damaged(lambda path: path.write_bytes(path.read_bytes().replace(b'"status"', b'"stat\0\0"'))), "is damaged"),
        (damaged(lambda path: s.query(path, "DELETE FROM trial_user_attributes WHERE trial_id = 3")), "is damaged"),
    ],
)
def test_a_file_that_cannot_be_resumed_is_named_and_left_alone(make, cause):
    s.recorded()
    make()
    content = Path("a.db").read_bytes()
    for action in (lambda: tuner.replay("space.csv", study="a.db"), lambda: tuner.open_study("a.db")):
        with pytest.raises(tuner.InputError, match=cause):
            action()
    assert Path("a.db").read_bytes() == content


def test_a_full_disk_is_an_error_that_keeps_what_was_saved(command):
    saved = tuner.replay(s.recorded(sides=(12, 12, 12)), study="a.db", sampler="grid", trials=50).record.trials
    limit = Path("a.db").stat().st_size + 8192
    done = subprocess.run(
        [*command, "replay", "space.csv", "--study", "a.db", "--sampler", "grid"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert (done.returncode, "disk" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert [each.finished for each in tuner.open_study("a.db").record.trials[:50]] == [each.finished for each in saved]
    assert len(tuner.replay("space.csv", study="a.db", sampler="grid").record.trials) == 12**3
