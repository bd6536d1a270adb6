"""Nodes that come, go and differ, under a real scheduler."""

import os
import re
import signal
from pathlib import Path

import pytest
from cluster.loopback import Listener, install
from support import FINE, NO_COMPILE, WRONG, alive, query, recorded, stored_trials, unruly, wait_until

import tuner
from tuner.executors.dask import membership
from tuner.executors.dask.executor import DaskExecutor
from tuner.measure.messages import RequestKind
from tuner.records import Status

SIDES, SIZE = (6, 6, 4), 144


def replay(cluster, listener, **options):
    options = {"delay": "30ms", "sampler": "grid", "gpus": 2, **options}
    return tuner.replay(recorded(sides=SIDES), cluster=cluster.address, monitor=listener, **options)


def nodes_of(trials):
    return {trial.measurement.gpu.split()[0] for trial in trials if trial.measurement.gpu}


def assert_complete(study, size):
    trials = tuner.open_study(study.path).record.trials
    assert study.finished
    assert len({trial.config for trial in trials}) == len(trials) == stored_trials(study.path) == size
    assert all(trial.measurement.status is not Status.RETRY for trial in trials)


def test_a_study_on_the_host_survives_the_loss_of_a_node(cluster, monkeypatch, hold):
    cluster.add("a", "b")
    section, orphans, poll = unruly(FINE, NO_COMPILE, WRONG, blocks=range(8, 200, 8)), [], DaskExecutor.poll

    def poll_and_kill(executor, timeout):
        """Node a dies once it has measured something, and while it holds more."""
        results = poll(executor, timeout)
        seen.update(nodes_of(results))
        if "a" in seen and not orphans and any(each.name[0] == "a" and each.requests for each in executor._working):
            orphans.extend(cluster.processes("a"))
            cluster.workers["a"].kill()
        return results

    def remove_sources():
        """By now they must have been read, and a node must not need them."""
        for path in Path().glob("unruly.*"):
            path.unlink()

    seen = set()
    monkeypatch.setattr(DaskExecutor, "poll", poll_and_kill)
    listener = Listener((lambda run: "joins" in run.said, remove_sources))
    hold(lambda: listener.said.count("joins") == 2)
    study = tuner.tune(section, cluster=str(cluster.file), arch="cpu", sampler="random", monitor=listener)

    assert_complete(study, 3 * 24)
    assert "node a (tcp://127.0.0.1:" in listener.said
    assert "is lost" in listener.said
    expected = {FINE: Status.OK, NO_COMPILE: Status.COMPILE, WRONG: Status.WRONG}
    assert all(trial.measurement.status is expected[trial.config[0]] for trial in study.record.trials)
    assert nodes_of(trial for trial in study.record.trials if trial.final) == {"b"}
    assert query(study.path, "PRAGMA integrity_check") == [("ok",)]
    wait_until(lambda: not any(map(alive, orphans)))


def test_with_no_node_it_waits_for_one(cluster):
    listener = Listener(
        (lambda run: "waiting for a node" in run.said, lambda: cluster.add("a")),
        (lambda run: run.tried >= 10, lambda: cluster.workers["a"].terminate()),
        (lambda run: run.said.count("waiting for a node") == 2, lambda: cluster.add("b")),
    )
    study = replay(cluster, listener, gpus=1)
    assert_complete(study, SIZE)
    assert nodes_of(study.record.trials) == {"a", "b"}


def test_finals_begin_again_when_their_node_is_lost(cluster, monkeypatch):
    cluster.add("a", "b")
    killed, submit = [], DaskExecutor.submit

    def submit_and_kill(executor, request):
        if request.kind is RequestKind.VISIT and not killed:
            killed.append(executor._finals_node.name[0])
            cluster.workers[killed[0]].kill()
            cluster.workers[killed[0]].wait()
        submit(executor, request)

    monkeypatch.setattr(DaskExecutor, "submit", submit_and_kill)
    study = replay(cluster, listener := Listener(), delay="2ms")
    assert_complete(study, SIZE)
    assert "is lost" in listener.said
    finalists = [trial for trial in study.record.trials if trial.final]
    assert len({trial.measurement.gpu for trial in finalists}) == 1
    assert nodes_of(finalists) == {"a", "b"} - {*killed}
    assert study.winner().config == (2, 2, 2)


def test_a_silent_node_is_given_up(cluster, monkeypatch, hold):
    cluster.add("a", "b")

    def freeze():
        cluster.workers["a"].send_signal(signal.SIGSTOP)
        monkeypatch.setattr(membership, "SILENCE_SECONDS", 4)

    listener = Listener((lambda run: run.said.count("joins") == 2, freeze))
    hold(lambda: listener.said.count("joins") >= 2)
    assert_complete(replay(cluster, listener, gpus=1), SIZE)
    assert "it has been silent" in listener.said


def test_a_node_whose_process_is_killed_joins_again(cluster):
    cluster.add("a")
    listener = Listener((lambda run: run.tried >= 10, lambda: os.kill(cluster.processes("a")[0], signal.SIGKILL)))
    assert_complete(replay(cluster, listener), SIZE)
    assert listener.said.count("joins") == 2


def test_other_versions_are_refused_by_name(cluster, tmp_path):
    with (install(tmp_path / "other") / "data/kernels/include/tune/vector.h").open("a") as source:
        source.write("// changed\n")
    (tmp_path / "bare").mkdir()
    (tmp_path / "bare" / "sitecustomize.py").write_text(
        "import sys\n"
        "class Absent:\n"
        "    def find_spec(self, name, *_):\n"
        "        if name == 'tuner':\n"
        "            raise ModuleNotFoundError(name, name=name)\n"
        "sys.meta_path.insert(0, Absent())\n"
    )
    cluster.add("other", env={"PYTHONPATH": str(tmp_path / "other")})
    cluster.add("bare", env={"PYTHONPATH": str(tmp_path / "bare")})
    with pytest.raises(tuner.TuneError, match=r"no node of .* can be used"):
        replay(cluster, listener := Listener())
    refusals = {line.split()[1]: line for line in listener.said.splitlines()}
    assert "is refused: it has tune " in refusals["other"]
    assert "is refused: tune is not installed there" in refusals["bare"]
    assert not any(Path().glob("studies/*.db"))

    cluster.add("good", env={"PYTHONPATH": str(install(tmp_path / "wheel").parent)})
    assert nodes_of(replay(cluster, Listener(), delay="1ms").record.trials) == {"good"}


def test_another_compiler_is_refused_by_name(cluster, tmp_path, hold):
    (compiler := tmp_path / "odd++").write_text('#!/bin/sh\n[ "$1" = --version ] && echo "odd 1.0" || exec c++ "$@"\n')
    compiler.chmod(0o755)
    cluster.add("a")
    listener = Listener((lambda run: "joins" in run.said, lambda: cluster.add("odd", env={"CXX": str(compiler)})))
    hold(lambda: "refused" in listener.said)
    study = tuner.tune(unruly(FINE), cluster=cluster.address, arch="cpu", monitor=listener)
    assert re.search(r"node odd .* is refused: it has .* with odd 1\.0", listener.said)
    assert nodes_of(study.record.trials) == {"a"}
