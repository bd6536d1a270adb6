"""Whatever reads a stored study ranks it as its last run did."""

import json
from pathlib import Path

import pytest
import support as s

import tuner
from tuner.records import Status


def replay(**options):
    return tuner.replay(s.recorded(), sampler="grid", study="a.db", **options)


def test_every_reader_follows_the_last_runs_space():
    for values in ([0, 1, 2], [0], [0, 1, 2], [0, 1]):
        printed, stored = replay(set={"p0": values}), tuner.open_study("a.db")
        assert printed.best["p0"] == values[-1]
        assert stored.render() == printed.render()
        assert tuner.Leaders.read("a.db").rows() == printed.rows(10)
        assert tuner.studies(".")[0]["best"] == pytest.approx(printed.best["time_ms"])
        stored.export("best.json")
        assert json.loads(Path("best.json").read_text())["trial"] == printed.best["trial"]
    assert "24 lie outside" in tuner.write_report("a.db").read_text()
    with pytest.raises(tuner.InputError, match="outside the space"):
        stored.export("best.json", stored.record.progress.outside[0])
    stored.export("all.t4.json")
    assert len(json.loads(Path("all.t4.json").read_text())["results"]) == 72


def test_a_study_that_is_only_reprinted_records_its_space():
    replay()
    printed = replay(set={"p0": 0})
    s.query("a.db", "UPDATE study_user_attributes SET value_json = json_set(value_json, '$.outside', json('[]'))")
    assert tuner.open_study("a.db").best != printed.best
    assert replay(set={"p0": 0}).best == tuner.open_study("a.db").best == printed.best


def test_a_sweeps_point_is_no_winner():
    section, where = s.unruly(s.FINE), {"arch": "cpu", "study": "a.db"}
    tuner.sweep(section, "BLOCK=8,16", **where)
    assert "has no winner" in tuner.open_study("a.db").render()
    assert tuner.studies(".")[0]["best"] is None
    with pytest.raises(tuner.InputError, match="is a sweep over BLOCK"):
        tuner.open_study("a.db").export("best.h")
    tuner.open_study("a.db").export("best.h", trial=0)

    tuner.tune(section, **where)
    for block in (32, 64):
        search = tuner.tune(section, set={"BLOCK": block}, **where)
        assert tuner.sweep(section, "MODE=0", **where).rows()[0]["BLOCK"] == block
        assert tuner.open_study("a.db").rows() == tuner.Leaders.read("a.db").rows() == search.rows()


@pytest.mark.parametrize("reference", ["return 3 * source", "raise ValueError"])
def test_a_run_that_passed_nothing_hides_the_older_winner(reference):
    section = s.unruly(s.FINE)
    older = tuner.tune(section, arch="cpu", study="a.db")
    Path("unruly.py").write_text(f"def twice(source):\n    {reference}\n")
    with pytest.raises(tuner.TuneError):
        tuner.tune(section, arch="cpu", study="a.db").winner()
    with pytest.raises(tuner.TuneError, match="nothing is ranked"):
        tuner.open_study("a.db").export("best.h")
    assert tuner.open_study("a.db", older.name).best == older.best


def test_a_sweep_tries_a_point_again_only_under_a_longer_timeout():
    def hung(timeout):
        sweep = tuner.sweep(section, f"MODE={s.FINE},{s.HANG}", arch="cpu", timeout=timeout)
        assert sweep.points[s.HANG].measurement.status is Status.TIMEOUT
        return sweep.points[s.HANG].measurement.reason

    section = s.unruly(s.FINE)
    assert hung(1) == hung(0.5) != hung(2)


def test_a_sweep_of_its_baseline_alone_is_unverified():
    path = Path(s.unruly(s.FINE))
    path.write_text(path.read_text().replace('numpy = "unruly.py:twice"', "baseline = { MODE = 0, BLOCK = 32 }"))
    assert "unverified" in tuner.sweep(path, "BLOCK=32", arch="cpu").render()
    assert "verified against" in tuner.sweep(path, "BLOCK=32,64", arch="cpu").render()
