"""Interruptions, resumes, and what may share a study."""

import dataclasses
import json
import signal
import sqlite3
from pathlib import Path

import pytest
import support as s

import tuner
from tuner.records import Status

SLOW = "replay", "space.csv", "--delay", "20ms", "--sampler", "grid", "--study", "a.db", "--top", "0", "--format", "csv"


def whole(path):
    """No repeats, no gaps and no unfinished rows."""
    trials = tuner.open_study(path).record.trials
    assert len({each.config for each in trials}) == len(trials)
    assert s.query(path, "SELECT number FROM trials ORDER BY number") == [(n,) for n in range(len(trials))]
    assert {state for (state,) in s.query(path, "SELECT state FROM trials")} <= {"COMPLETE", "FAIL"}
    return trials


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_study_resumes_to_the_same_table(number, command, tune):
    s.recorded()
    with s.started(command, *SLOW) as process:
        s.wait_until(lambda: s.stored_trials("a.db") > 5)
        helpers = s.children(process.pid)
        process.send_signal(number)
        output, messages = process.communicate()
    assert helpers
    s.wait_until(lambda: not any(map(s.alive, helpers)))
    before = whole("a.db")
    assert 5 < len(before) < 144
    if number != signal.SIGKILL:
        assert process.returncode == 130
        assert "Resume with: tune replay space.csv" in messages
        assert len(s.rows(output)) == sum(each.measurement.status is Status.OK for each in before)
    resumed = tune(*SLOW).stdout
    assert resumed == tune("replay", "space.csv", "--sampler", "grid", "--top", 0, "--format", "csv").stdout
    assert [each.finished for each in whole("a.db")[: len(before)]] == [each.finished for each in before]
    assert [path.name for path in Path().glob("a.db*")] == ["a.db"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_a_stop_during_a_hang(number, arch, command):
    section = s.unruly(s.HANG, blocks=[32, 64])
    Path("unruly.hip").write_text(s.UNRULY_KERNEL.replace("    for (", "    if (blockDim.x == 64) for ("))
    with s.started(
        command, section, "--arch", arch, "--sampler", "grid", "--study", "a.db", "--timeout", 500
    ) as process:
        s.wait_until(lambda: s.stored_trials("a.db"))
        helpers = s.children(process.pid)
        process.send_signal(number)
        process.communicate()
    s.wait_until(lambda: not any(map(s.alive, helpers)), 8)
    assert [each.config for each in whole("a.db")] == [(s.HANG, 32)]  # The interrupted trial has not failed.


def test_a_stop_before_the_first_result_says_so(command):
    with s.started(command, s.unruly(s.HANG), "--arch", "cpu", "--study", "a.db", "--timeout", 500) as process:
        s.wait_until(Path("a.db.lock").exists)
        process.send_signal(signal.SIGINT)
        assert process.communicate() == ("", "Interrupted, with no results to show.\n")
    assert process.returncode == 130


def test_a_study_with_no_trials_points_to_no_file():
    monitor = tuner.Monitor()
    monitor.cancel()
    with pytest.raises(tuner.TuneError, match="nothing has been measured"):
        tuner.replay(s.recorded(), study="a.db", monitor=monitor).winner()
    assert not Path("a.db").exists()


def test_tune_kill_resume_export_and_run(arch, command, tune):
    mb = 4 if arch == "cpu" else 8000
    arguments = "memcpy_stream", "--arch", arch, "--mb", mb, "--set", "BS=256", "--set", "UNROLL=1,2", "--trials", 80
    with s.started(command, *arguments, "--study", "a.db") as process:
        s.wait_until(lambda: s.stored_trials("a.db"))
    assert process.returncode == -signal.SIGKILL
    assert not tuner.open_study("a.db").finished
    (winner,) = json.loads(tune(*arguments, "--study", "a.db", "--format", "json", "--top", 1).stdout)
    assert len(whole("a.db")) == 80
    assert arch in tune("export", "a.db").stderr
    assert "memcpy_stream -->> " in tune("run", "--config", "config.json", "-a", arch).stdout
    (ran,) = tuner.run("config.json", arch=arch)
    assert ran.passed
    assert ran.values == {name: winner[name] for name in ran.values}


def test_a_finished_study_measures_nothing(tune):
    first = tune("replay", s.recorded(), "--study", "a.db").stdout
    content = Path("a.db").read_bytes()
    assert tune("replay", "space.csv", "--study", "a.db", "--delay", "1h").stdout == first
    assert Path("a.db").read_bytes() == content


@pytest.mark.parametrize("sampler", ["auto", "grid", "random", "tpe"])
def test_more_trials_and_a_wider_space_keep_what_was_measured(sampler):
    options = {"study": "a.db", "sampler": sampler}
    first = tuner.replay(s.recorded(), trials=15, set={"p0": [4, 5]}, **options).record.trials
    second = tuner.replay("space.csv", trials=30, set={"p0": [4, 5]}, **options).record.trials
    third = tuner.replay("space.csv", trials=500, **options).record.trials
    assert [len(first), len(second), len(third)] == [15, 30, 144]
    assert [(each.config, each.finished) for each in third[:15]] == [(each.config, each.finished) for each in first]
    whole("a.db")


def test_another_budget_with_nothing_to_add_keeps_the_finals():
    section = s.unruly(s.FINE)
    assert tuner.tune(section, arch="cpu").rows() == tuner.tune(section, arch="cpu", trials=1).rows()


def test_a_budget_spent_outside_the_space_says_so():
    tuner.replay(s.recorded(), trials=3, set={"p0": 1})
    with pytest.raises(tuner.TuneError, match="raise --trials"):
        tuner.replay("space.csv", trials=3, set={"p0": 2}).winner()


@pytest.mark.parametrize(("seconds", "least"), [(0.001, 1), (500, 3)])
def test_the_hosts_own_limit_is_not_spent_by_another_space(seconds, least, monkeypatch):
    monkeypatch.setattr("tuner.study.procedures.HOST_SECONDS", seconds)
    section, options = s.unruly(s.FINE), {"arch": "cpu", "study": "a.db"}
    first = tuner.tune(section, **options).record
    s.store("a.db", first.header, [dataclasses.replace(first.trials[0], elapsed=1000)], first.trials)
    other = tuner.tune(section, set={"BLOCK": [96, 128, 256]}, **options)
    assert len(other.ranked) >= least
    content = Path("a.db").read_bytes()
    assert tuner.tune(section, set={"BLOCK": [96, 128, 256]}, **options).rows() == other.rows()
    assert Path("a.db").read_bytes() == content


def test_a_narrower_space_ranks_only_its_own_and_deletes_nothing():
    everything = tuner.replay(s.recorded(), study="a.db", sampler="grid")
    narrow = tuner.replay("space.csv", study="a.db", sampler="grid", set={"p0": [5]})
    assert {row["p0"] for row in narrow.rows()} == {5}
    assert all(each.final for each in narrow.ranked[:10])
    assert f"--trial {narrow.best['trial']}" in narrow.render()
    assert tuner.open_study("a.db").rows() == narrow.rows()
    assert tuner.replay("space.csv", study="a.db", sampler="grid").rows() == everything.rows()


def test_results_of_another_source_are_neither_mixed_in_nor_deleted():
    section = s.unruly(s.FINE)
    first = tuner.tune(section, arch="cpu", study="a.db")
    Path("unruly.hip").write_text(s.UNRULY_KERNEL.replace("2 * in[i]", "in[i] + in[i]"))
    second = tuner.tune(section, arch="cpu", study="a.db", trials=1)
    assert len(second.record.trials) == 1
    assert tuner.open_study("a.db").name == second.name != first.name
    assert tuner.open_study("a.db", first.name).rows() == first.rows()
    s.unruly(s.FINE)
    assert tuner.tune(section, arch="cpu", study="a.db").rows() == first.rows()
    assert tuner.open_study("a.db").name == first.name


def test_identity_follows_what_bears_on_a_result_and_nothing_else():
    def identity(compiler="hiprtc 6", device=s.MI300X, **options):
        return s.problem("memcpy_stream", device, **{"mb": 64, **options}).header(compiler).identity

    other_model = s.DeviceInfo("hip", "AMD Instinct MI308X", "gfx942", cus=80)
    different = [
        identity(),
        identity("hiprtc 7"),
        identity(device=other_model),
        identity(mb=65),
        identity(space="membench"),
    ]
    assert len({*different, identity(objective="energy")}) == 6
    assert identity(mb=64.0, set={"GS": [80], "BS": "128, 192"}) == identity()


def test_a_second_tune_is_refused_and_names_the_first(command, tune):
    s.recorded()
    with s.started(command, *SLOW, "--delay", "1s") as process:
        s.wait_until(lambda: s.stored_trials("a.db"))
        Path("link.db").symlink_to("a.db")
        assert f"process {process.pid} on" in tune(*SLOW, "--study", "link.db", status=1).stderr
        assert "unfinished" in tune("show", "a.db").stdout


def test_a_reader_that_holds_its_lock_stalls_nothing_and_loses_nothing(command, tune):
    s.recorded()
    with s.started(command, *SLOW):
        s.wait_until(lambda: s.stored_trials("a.db"))
        reader = sqlite3.connect("a.db", isolation_level=None, timeout=30)
        reader.execute("BEGIN")
        (seen,) = reader.execute("SELECT count(*) FROM trials").fetchone()
        s.wait_until(lambda: any(len(path.read_text().splitlines()) > 20 for path in Path().glob("*.pending")))
    reader.close()
    kept = tuner.open_study("a.db").record.trials
    assert len(kept) >= seen + 20
    tune(*SLOW)
    assert [each.finished for each in whole("a.db")[: len(kept)]] == [each.finished for each in kept]
    assert [path.name for path in Path().glob("a.db*")] == ["a.db"]


def test_a_withdrawn_trial_is_measured_again_even_when_the_budget_is_spent():
    first = tuner.replay(s.recorded(), study="a.db", delay="20ms", trials=12)
    s.store(
        "a.db",
        first.record.header,
        [s.trial(0, first.record.trials[0].config, status=Status.RETRY)],
        first.record.trials,
    )
    second = tuner.replay("space.csv", study="a.db", delay="20ms", time="0.01s")
    assert second.finished
    assert [each.measurement.status for each in second.record.trials] == [
        each.measurement.status for each in first.record.trials
    ]


def test_a_time_budget_ends_the_search():
    study = tuner.replay(s.recorded(), delay="50ms", sampler="grid", time="0.5s")
    assert study.finished
    assert 0 < len(study.record.trials) < 144


def test_a_replay_is_deterministic_for_a_seed():
    s.recorded(sides=(8, 8, 8))

    def order(study, seed):
        return [
            each.config for each in tuner.replay("space.csv", study=study, seed=seed, gpus=8, trials=60).record.trials
        ]

    assert order("a.db", 1) == order("b.db", 1) != order("c.db", 2)
