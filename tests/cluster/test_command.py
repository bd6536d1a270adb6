"""`--cluster` from the command line: signals, TLS and mistakes."""

import json
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import dask.config
import pytest
from cluster.loopback import Cluster
from support import FINE, alive, recorded, rows, started, stored_trials, unruly, wait_until

import tuner

SLOW = ["--delay", "50ms", "--sampler", "grid", "--study", "s.db"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_coordinator_leaves_nothing_behind_and_resumes(pair, command, tune, number):
    arguments = ["replay", recorded(sides=(20, 20)), "--cluster", pair.file]
    with started(command, *arguments, *SLOW) as run:
        wait_until(lambda: stored_trials("s.db") >= 5)
        processes = pair.processes("a") + pair.processes("b")
        run.send_signal(number)
        errors = run.communicate()[1]
    assert run.returncode == (130 if number == signal.SIGINT else -number)
    assert ("everything saved" in errors) == (number == signal.SIGINT)
    assert "Traceback" not in errors
    assert processes
    wait_until(lambda: not any(map(alive, processes)))
    assert 5 <= stored_trials("s.db") < 400

    best = rows(tune(*arguments, *SLOW, "--delay", "1ms", "--format", "csv").stdout)[0]
    assert (best["p0"], best["p1"], stored_trials("s.db")) == ("2", "2", 400)


def test_ctrl_c_ends_the_wait_for_a_node(cluster, command):
    with started(command, "memcpy_stream", "--cluster", cluster.address) as run:
        assert "waiting for a node" in run.stderr.readline()
        run.send_signal(signal.SIGINT)
        assert run.communicate()[1] == "Interrupted, with no results to show.\n"
    assert run.returncode == 130


def test_the_coordinator_needs_no_compiler(pair, tune):
    arguments = ["memcpy_stream", "--mb", 1, "--arch", "cpu", "--trials", 6, "--format", "csv"]
    assert len(rows(tune(*arguments, "--cluster", pair.address, env={"CXX": "absent"}).stdout)) == 6


def test_too_few_gpus_are_named(pair, tune):
    errors = tune("memcpy_stream", "--arch", "cpu", "--gpus", 3, "--cluster", pair.address, status=2).stderr
    assert errors.count("is refused: 3 GPUs of one model were asked for") == 2


def test_a_fault_of_the_section_ends_the_run(pair, tune):
    section = unruly(FINE)
    Path("unruly.py").write_text("def twice(source):\n    return 1 / 0\n")
    errors = tune(section, "--arch", "cpu", "--cluster", pair.address, status=2).stderr
    assert re.search(r"on node [ab] .*unruly.py, line 2: ZeroDivisionError", errors)


def test_a_node_verifies_a_finished_studys_winner_again(pair, tune):
    arguments = unruly(FINE), "--arch", "cpu", "--cluster", pair.address
    Path("unruly.py").write_text("from factor import F\ndef twice(source):\n    return F * source\n")
    Path("factor.py").write_text("F = 2")
    assert tune(*arguments).stdout == tune(*arguments).stdout
    Path("factor.py").write_text("F = 3")
    assert "no longer passes" in tune(*arguments, status=1).stderr


def test_tls(tmp_path, tune):
    def credentials(name):
        key, certificate = tmp_path / f"{name}.key", tmp_path / f"{name}.pem"
        subject = ["-subj", f"/CN={name}", "-keyout", key, "-out", certificate]
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject], capture_output=True, check=True
        )
        settings = {"REQUIRE_ENCRYPTION": "True", "TLS__CA_FILE": certificate}
        for role in ("SCHEDULER", "WORKER", "CLIENT"):
            settings |= {f"TLS__{role}__KEY": key, f"TLS__{role}__CERT": certificate}
        return {f"DASK_DISTRIBUTED__COMM__{setting}": str(value) for setting, value in settings.items()}

    ours = credentials("ours")
    with Cluster(tmp_path / "cluster", "tls", ours) as cluster:
        cluster.add("a")
        arguments = ["replay", recorded(), "--delay", "1ms", "--trials", 20, "--cluster", cluster.file]
        assert "certificate verify failed" in tune(*arguments, env=credentials("theirs"), status=1).stderr
        assert "TLS" in tune(*arguments, status=2).stderr
        assert "node a (tls://127.0.0.1:" in tune(*arguments, env=ours).stderr
        with dask.config.set({"distributed.comm.tls": dask.config.collect_env(ours)["distributed"]["comm"]["tls"]}):
            assert tuner.replay(recorded(), delay="1ms", trials=30, cluster=cluster.address).finished


def test_an_unreachable_scheduler(tune):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        errors = tune("memcpy_stream", "--cluster", address, status=1).stderr
    assert f"cannot reach a Dask scheduler at {address}" in errors
    assert "refused" in errors or "Timed out" in errors  # Dask keeps only its last try's cause, and may cut it short.


@pytest.mark.parametrize(
    ("given", "content", "cause"),
    [
        ("absent.json", None, "is neither"),
        ("http://127.0.0.1:8787/status", None, "is neither"),
        ("127.0.0.1:99999", None, "is neither"),
        ("file.json", "", "not a Dask scheduler file"),
        ("file.json", "[]", "not a Dask scheduler file"),
        ("file.json", json.dumps({"address": "inproc://127.0.0.1/1/1"}), "only tcp:// and tls://"),
    ],
)
def test_what_is_no_scheduler_is_refused(given, content, cause):
    if content is not None:
        Path(given).write_text(content)
    with pytest.raises(tuner.InputError, match=cause):
        tuner.tune("memcpy_stream", cluster=given)


def test_a_replay_needs_a_delay(pair):
    with pytest.raises(tuner.InputError, match="needs --delay"):
        tuner.replay(recorded(), cluster=pair.address)


def test_a_missing_extra_is_named(pair, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(tuner.TuneError, match=r"\[cluster\] extra"):
        tuner.tune("memcpy_stream", cluster=pair.address)
