"""Broken kernels and compilers: each failure is a stored result, and the study goes on."""

import os
import signal
from pathlib import Path

import pytest
import support as s

import tuner
from tuner.compile.cache import Cache
from tuner.records import Status

EXPECTED = {
    s.NO_COMPILE: Status.COMPILE,
    s.TRAP: Status.FAULT,
    s.HANG: Status.TIMEOUT,
    s.WRONG: Status.WRONG,
    s.TOO_BIG: Status.RESOURCE,
    s.OVERRUN: Status.WRONG,
    s.SPOIL_INPUT: Status.WRONG,
}


def statuses(study):
    return {each.config: each.measurement.status for each in study.record.trials}


def test_each_failure_is_stored_and_blames_no_other(arch, tune):
    section = s.unruly(*EXPECTED, s.FINE, blocks=[32])
    study = tuner.tune(section, arch=arch, sampler="grid", timeout=3)
    assert statuses(study) == {(mode, 32): status for mode, status in {**EXPECTED, s.FINE: Status.OK}.items()}
    assert study.finished
    failures = tune("show", study.path, "--failed").stdout
    for reason in ("unruly.hip", "undeclared_name", "no answer in 3 s", "wrote outside", "changed an input", "refused"):
        assert reason in failures


def test_jobs_queued_behind_a_fault_are_not_blamed(arch):
    Path(section := s.unruly(s.FINE)).write_text(
        Path("unruly.toml").read_text().replace("BLOCK = [32, 64]", "BLOCK = [16, 32, 48, 64, 96, 128]")
    )
    Path("unruly.hip").write_text(
        s.UNRULY_KERNEL.replace("#if MODE == 1", "if (blockDim.x == 32) out[-(1l << 40)] = 0;\n#if 0")
    )
    study = tuner.tune(section, arch=arch, sampler="grid")
    assert [config for config, status in statuses(study).items() if status is not Status.OK] == [(s.FINE, 32)]


def test_a_longer_timeout_tries_the_hung_again():
    section = s.unruly(s.HANG, s.FINE, blocks=[32])
    assert tuner.tune(section, arch="cpu", timeout=2).failures()[0].cause == "no answer in 2 s"
    assert tuner.tune(section, arch="cpu", timeout=3).failures()[0].cause == "no answer in 3 s"


def test_failures_outside_a_corrected_space_are_left_alone():
    with pytest.raises(tuner.TuneError, match="fails alike"):
        tuner.tune(s.unruly(s.FINE, blocks=range(2000, 2012)), arch="cpu")
    assert len(tuner.tune(s.unruly(s.FINE), arch="cpu").ranked) == 2


def test_a_parameter_that_a_template_would_hide_is_refused():
    section = s.unruly(s.FINE, s.WRONG)
    Path("unruly.hip").write_text(s.UNRULY_KERNEL + "template <int MODE> __global__ void other() {}\n")
    with pytest.raises(tuner.InputError, match="MODE would not reach the kernel"):
        tuner.tune(section, arch="cpu")


def test_an_edit_to_a_librarys_header_is_compiled_and_verified_anew():
    section = Path(s.unruly(s.FINE, blocks=[32]))
    Path("library").mkdir()
    Path("library/outer.h").write_text('#include "inner.h"')
    Path("library/inner.h").write_text("#define FACTOR 2")
    Path("unruly.hip").write_text("#include <outer.h>\n" + s.UNRULY_KERNEL.replace("2 * in", "FACTOR * in"))
    section.write_text(section.read_text().replace("[kernel]", f'[kernel]\nflags = "-I{Path("library").absolute()}"'))
    assert tuner.tune(section, arch="cpu").ranked
    Path("library/inner.h").write_text("#define FACTOR 3")
    with pytest.raises(tuner.TuneError, match="differed"):
        tuner.tune(section, arch="cpu")


def test_failures_are_grouped_by_reason(tune):
    study = tuner.tune(s.unruly(s.FINE, s.WRONG, blocks=[16, 32, 64, 128]), arch="cpu", sampler="grid")
    assert "4 wrong: out differed from a NumPy reference" in tune("show", study.path, "--failed").stdout
    assert len(s.rows(tune("show", study.path, "--failed", "--format", "csv").stdout)) == 4


def test_a_kernel_that_never_compiles_stops_early_with_the_users_line(tune):
    done = tune(s.unruly(s.NO_COMPILE, blocks=range(1, 1001)), "--arch", "cpu", "--study", "a.db", status=1)
    assert "unruly.hip:4:" in done.stderr
    assert "undeclared_name" in done.stderr
    assert s.stored_trials("a.db") < 1000


def test_a_run_of_like_failures_does_not_condemn_the_rest():
    study = tuner.tune(s.unruly(s.TOO_BIG, s.FINE, blocks=range(32, 44)), arch="cpu", sampler="grid")
    assert (len(study.ranked), len(study.record.trials)) == (12, 24)


def test_with_nothing_ranked_the_status_is_1(tune):
    done = tune(s.unruly(s.WRONG, s.TOO_BIG), "--arch", "cpu", "--export", "best.json", status=1)
    assert "nothing is ranked" in done.stderr
    assert not Path("best.json").exists()


def compiler_that(action, monkeypatch):
    """A C++ compiler that does this first whenever MODE is 4."""
    script = Path("compiler").absolute()
    script.write_text(
        f'#!/bin/sh\nt=$(cat)\ncase "$t" in *"MODE 4"*) {action};; esac\nprintf "%s\\n" "$t" | c++ "$@"\n'
    )
    script.chmod(0o755)
    monkeypatch.setenv("CXX", str(script))
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").absolute()))


def test_a_compiler_crash_is_that_variants_failure(monkeypatch):
    compiler_that("kill -SEGV $PPID", monkeypatch)
    study = tuner.tune(s.unruly(4, s.FINE, blocks=[32]), arch="cpu", sampler="grid")
    assert statuses(study) == {(4, 32): Status.COMPILE, (s.FINE, 32): Status.OK}
    assert "the compiler crashed" in study.failures()[0].cause


@pytest.mark.parametrize("victim", ["$PPID", "$$"])
def test_a_compiler_that_is_killed_is_not_the_variants_failure(victim, monkeypatch):
    compiler_that(f"mkdir {Path('once').absolute()} && kill -KILL {victim}", monkeypatch)
    study = tuner.tune(s.unruly(4, s.FINE, blocks=[32]), arch="cpu", sampler="grid")
    assert Path("once").exists()
    assert statuses(study)[4, 32] is Status.WRONG


def test_failures_are_tried_again_while_nothing_has_passed(monkeypatch):
    compiler_that(f"mkdir {Path('once').absolute()} && exit 1", monkeypatch)
    section = s.unruly(4, blocks=[32])
    for status in (Status.COMPILE, Status.WRONG):
        with pytest.raises(tuner.TuneError, match=f"fails alike .{status}"):
            tuner.tune(section, arch="cpu")


def test_a_killed_worker_blames_nothing(arch, command):
    arguments = "memwrite_stream", "--arch", arch, "--mb", 8 if arch == "cpu" else 8000, "--study", "a.db"
    values = "--set", "BS=256", "--set", "UNROLL=2", "--set", "NONTEMP=0", "--set", "GS=range(500, 620)"
    with s.started(command, *arguments, *values, "--sampler", "grid") as process:
        s.wait_until(lambda: s.stored_trials("a.db"))
        (worker,) = s.children(process.pid, "measure.worker")
        os.kill(worker, signal.SIGKILL)
        assert "120 tried of 120, 0 failed" in process.communicate()[0]


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data[:-1] + b"!", lambda _: b""])
def test_a_damaged_cache_entry_is_compiled_again(damage, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    tuner.compile("memwrite_stream", "cpu")
    (entry,) = (path for path in (tmp_path / "cache").rglob("*") if path.is_file())
    entry.write_bytes(damage(entry.read_bytes()))
    assert Cache().get(entry.name) is None
    assert not tuner.compile("memwrite_stream", "cpu")[0].error
    assert Cache().get(entry.name)


def test_a_cache_that_cannot_be_written_only_costs_time(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert not tuner.compile("memwrite_stream", "cpu")[0].error


def test_a_change_of_grid_never_recompiles(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    values = {"BS": 64, "UNROLL": 1, "NONTEMP": 0, "GS": [1, 2, 3, 4, 5]}
    assert len(tuner.tune("memwrite_stream", arch="cpu", mb=0.1, set=values).ranked) == 5
    assert sum(path.is_file() for path in (tmp_path / "cache").rglob("*")) == 3  # With the harness and the check.
