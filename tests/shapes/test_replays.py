"""Several shapes of a recording, and the lists that name shapes."""

import sqlite3
from pathlib import Path

import optuna
import pytest
import support as s
from shapes.sized import recording, trials

import tuner
from tuner.formats.shape_lists import read_shapes


def winners(study):
    return [(row["M"], row["A"], row["B"]) for row in study.best]


@pytest.mark.parametrize("options", [{}, {"sampler": "random"}, {"sampler": "grid", "gpus": 2, "delay": "1ms"}])
def test_every_shape_gets_its_own_winner(options):
    study = tuner.replay(recording(), sizes="m", **options)
    assert winners(study) == [(m, m, 2) for m in (1, 2, 3, 4)]
    assert list(study.table(1).columns) == ["trial", "M", "A", "B", "time_ms"]
    assert optuna.load_study(study_name=study[2].name, storage=f"sqlite:///{study.path}").best_params["A"] == 3


def test_set_and_shapes_choose_among_the_recorded_shapes(tune):
    printed = tune("replay", recording(), "--sizes", "M", "--set", "M=2,4", "--set", "B=1", "--format", "csv").stdout
    assert [(row["M"], row["A"], row["B"]) for row in s.rows(printed)] == [("2", "2", "1"), ("4", "4", "1")]
    study = tuner.replay("sized.csv", shapes=[{"M": 3, "weight": 5}])
    assert (winners(study), study.weights) == ([(3, 3, 2)], [5])
    with pytest.raises(tuner.InputError, match="sized has no results at M = 9"):
        tuner.replay("sized.csv", shapes=[{"M": 9}])
    with pytest.raises(tuner.InputError, match="sized has no results at M = 9"):
        tuner.replay("sized.csv", sizes="M", set={"m": "1,9"})
    with pytest.raises(tuner.InputError, match="no parameter to tune"):
        tuner.replay("sized.csv", sizes=["A", "B", "M"])


def test_a_study_measures_more_on_request_and_stays_finished():
    study = tuner.replay(recording(), sizes="M", sampler="grid", trials=2)
    more = study.measurer({study.records[1].header.identity: [(2, 2), (99, 2), (0, 0)]})
    assert [len(record.trials) for record in more.records] == [2, 3, 2, 2]
    assert more.finished
    assert (more[1].winner().config, more[1].winner().final) == ((2, 2), True)
    assert trials(tuner.replay("sized.csv", sizes="M", sampler="grid", trials=2)) == trials(more)


def test_a_search_can_export_few_configurations_at_once(tune):
    replay = "replay", str(recording()), "--keep", "1"
    assert "needs that too" in tune(*replay, "--sizes", "M", status=2).stderr
    assert "several shapes" in tune(*replay, "--export", "t.json", status=2).stderr
    assert "Kept 1 configuration" in tune(*replay, "--sizes", "M", "--export", "t.json").stderr
    assert len({str(tuner.load_table("t.json").select(M=size)) for size in (1, 2, 4)}) == 1


def test_a_reports_export_command_runs_where_the_study_was_made():
    study = tuner.replay(recording(), sizes="M")
    assert f"tune export studies/{study.path.name} table.json" in tuner.write_report(study).read_text()


def test_rounds_of_measurements_read_the_recording_once():
    path = tuner.replay(recording(), sizes="M", sampler="grid", trials=2).path
    identity = (study := tuner.open_study(path)).records[1].header.identity
    study = study.measurer({identity: [(2, 2)]})
    Path("sized.csv").unlink()
    assert len(study.measurer({identity: [(2, 1)]}).records[1].trials) == 4


def test_keep_measures_at_shapes_that_the_last_run_left_out():
    tuner.replay(recording(), sizes="M", set={"M": [1, 2]}, sampler="random", trials=2, study="s.db")
    tuner.replay("sized.csv", sizes="M", set={"M": [4]}, sampler="random", trials=2, seed=1, study="s.db")
    lines = tuner.open_study("s.db").export("t.json", keep=1)
    assert not any("nothing more can be measured" in line for line in lines)
    assert all(len(record.trials) > 2 for record in tuner.open_study("s.db").records)


def test_a_cancelled_study_resumes_with_nothing_lost_or_repeated():
    class Impatient(tuner.Monitor):
        def progress(self, snapshot):
            if snapshot.tried > 8:
                self.cancel()

    stopped = tuner.replay(recording(), sizes="M", sampler="grid", delay="10ms", monitor=Impatient())
    assert not stopped.finished
    assert trials(tuner.open_study(stopped.path)) == trials(stopped)
    assert [len(record.trials) for record in tuner.replay("sized.csv", sizes="M", sampler="grid").records] == [36] * 4


def test_every_shapes_trials_outlive_a_reader_that_keeps_the_file_locked(monkeypatch):
    monkeypatch.setattr("tuner.study.lifecycle._READER_PATIENCE", 0)
    path = tuner.replay(recording(), sizes="M", sampler="grid", trials=1).path
    reader = sqlite3.connect(path, isolation_level=None)
    reader.execute("BEGIN")
    reader.execute("SELECT * FROM trials").fetchone()
    tuner.replay("sized.csv", sizes="M", sampler="grid", trials=3)
    reader.close()
    tuner.open_study(path).copy("copy.db")
    assert s.stored_trials(path) == 4
    assert s.stored_trials("copy.db") == 12
    assert [len(record.trials) for record in tuner.open_study(path).records] == [3] * 4


@pytest.mark.parametrize(
    "text",
    [
        "M,N,weight\n1,4096,2.5\n16,4096,1\n",
        "\ufeffm ; n ; Weight\r\n\r\n1 ; 4096 ; 2,5\r\n16 ; 4096 ;\r\n",
        'N\tM\tweight\t\n4096\t1\t1.25\t\n# Decode, again.\n"4096"\t1.0\t1.25\n4096\t16\n',
        ",M,N,weight\n0,1,4096,2.5\n1,16,4096,1.0\n",
        "M;N;weight\n1;4096;250,0\u00a0%\n16;4096;100%\n",
        'M,N,weight\n1,"4,096",2.5\n16,"4,096",1\n',
    ],
)
def test_a_file_of_shapes_reads_alike_however_it_was_saved(text):
    Path("shapes.csv").write_bytes(text.encode())
    assert read_shapes("shapes.csv", ["M", "N"]) == [({"M": 1, "N": 4096}, 2.5), ({"M": 16, "N": 4096}, 1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no shapes"),
        ("1,4096\n2,4096\n", "line 1: the first row must name the sizes"),
        ("M,N\n1,4,096\n", "line 2: it has more values than the header"),
        ("M,N\n1,2\n3\n", "line 3: N is empty"),
        ("M,m\n1,2\n", "two columns are called M"),
        ("M,wieght\n1,2\n", "line 1: 'wieght' is not a size; a shape has M, N, and perhaps a weight"),
        ("M,BM\n1,2\n", "line 1: 'BM' is not a size"),
        ("M,weight\n1,0\n", "a weight must be a number above zero"),
        ("M;N\n1;4.096\n", "could be for thousands or decimals"),
    ],
)
def test_a_bad_file_of_shapes_names_its_fault(text, message):
    Path("shapes.csv").write_text(text)
    with pytest.raises(tuner.InputError, match=message):
        read_shapes("shapes.csv", ["M", "N"])
