import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest
import support as s
from conftest import ROOT

import tuner

SMALL = "--set", "bs = 64, 128", "--set", "UNROLL=1", "--set", "PADDING=0", "--set", "NONTEMP=0", "--set", "GS=1,2"
EIGHT = ["BS", "GS", "UNROLL", "PIXELS_MB", "INNER", "ROW_PER_THREAD", "PADDING", "GB/s"]


def test_a_study_from_the_positional_form_to_every_format(tune):
    done = tune("memcpy_stream", 0.5, "CPU", 1, *SMALL, "--set", "ROW_PER_THREAD=1", "--export", "config.json")
    device, counts, _, heading, *rest = done.stdout.splitlines()
    assert "memcpy_stream, 0.5 MB on" in device
    assert "cpu" in device
    assert counts.startswith("4 tried of 4, 0 failed, verified")
    assert heading.split()[:8] == EIGHT
    assert re.search(r"x the C library's copy", rest[-2])
    assert rest[-1].startswith("Export it with: tune export studies/memcpy_stream-cpu-0.5mb.db config.json --name ")
    assert done.stderr.startswith("Wrote BS=")

    study = "studies/memcpy_stream-cpu-0.5mb.db"
    assert tune("show", study).stdout == done.stdout
    as_csv = s.rows(tune("show", study, "--format", "csv", "--top", 0).stdout)
    as_json = json.loads(tune("show", study, "--format", "JSON", "--top", 3).stdout)
    assert list(as_csv[0])[:9] == ["trial", *EIGHT]
    assert [{key: str(value) for key, value in row.items()} for row in as_json] == as_csv[:3]
    assert as_json[0]["GB/s"] == pytest.approx(2 * 2**19 / as_json[0]["time_ms"] / 1e6, abs=1e-3)
    assert tuner.open_study(study).table().index.tolist() == [int(row["trial"]) for row in as_csv]
    Path("studies/junk.db").write_text("junk" * 100)
    junk, listed = json.loads(tune("studies", "--format", "json").stdout)
    assert (junk["state"], listed["state"], listed["tried"]) == ("unreadable", "finished", 4)
    assert listed["best"] == pytest.approx(as_json[0]["GB/s"], abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("memcpy_strem", "did you mean memcpy_stream?"),
        ("memcpy_stream --mb 0", "--mb must be a number above zero"),
        ("memcpy_stream --mb -5", "--mb must be a number above zero"),
        ("memcpy_stream --mb nan", "--mb must be a number above zero"),
        ("memcpy_stream --mb big", "Invalid value for '--mb'"),
        ("memcpy_stream --mb 99999999 --arch cpu", "buffers fit in the"),
        ("memcpy_stream 16 --mb 32", "given twice"),
        ("memcpy_stream --arch cpu --gpus 9", "9 GPUs"),
        ("memcpy_stream --arch cpu --devices 3", "no device 3"),
        ("memcpy_stream --arch mi300", "unknown arch 'mi300'"),
        ("memcpy_stream --arch cpu --set UNROL=2", "did you mean UNROLL?"),
        ("memcpy_stream --arch cpu --set BS", "NAME=VALUE"),
        ("memcpy_stream --arch cpu --set BS=0", "BS"),
        ("memcpy_stream --arch cpu --set INNER=2", "INNER is not a parameter"),
        ("memcpy_stream --arch cpu --set PADDING=3", "padding_in_words"),
        ("memcpy_stream --arch cpu --space membnch", "did you mean membench?"),
        ("memcpy_stream --sampler best", "unknown sampler"),
        ("memcpy_stream --time soon", "--time takes a time"),
        ("memcpy_stream --trials 0", "--trials"),
        ("memcpy_stream --arch cpu --study .", "not a file"),
        ("shwo a.db", "did you mean `tune show`?"),
        ("my-study.db", "`tune show my-study.db`"),
        ("memcpy_stream --arch cpu --set BS=64:32:8", "LO must not be above HI"),
        ("memcpy_stream --study new/", "not a folder's"),
        ("absent.toml", "cannot read absent.toml"),
        ("show absent.db", "no study at absent.db"),
        ("run", "cannot read config.json"),
        ("run -a cpu -b 0", "BS must be"),
        ("burn 0", "SECONDS"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_nothing(arguments, cause, tune):
    done = tune(*arguments.split(), status=2)
    assert cause in done.stderr
    assert not done.stdout
    assert not list(Path().iterdir())


def test_a_mistyped_section_file_is_suggested_but_hides_no_built_in_one(tune):
    Path("m.toml").touch()
    Path("memcpy_stream.toml").touch()
    assert "did you mean m.toml?" in tune("m.tom", "--arch", "cpu", status=2).stderr
    assert tuner.describe_space("memcpy_stream", arch="cpu")["configurations"]


def test_a_tiny_time_keeps_its_digits():
    assert tuner.render([{"time_ms": 1.2e-6}, {"time_ms": 0.5}]).split() == ["time_ms", "1.2e-06", "0.50000"]


def test_a_bad_export_target_is_refused_before_the_search(tune):
    Path("config.json").write_text('{\n"a": }')
    assert "line 2" in tune("memcpy_stream", "--export", "config.json", status=2).stderr
    assert not Path("studies").exists()


def test_a_report_replaces_only_a_report(tune):
    tuner.replay(s.recorded(), study="a.db", trials=5)
    tuner.write_report("a.db", tuner.write_report("a.db"))
    Path("index.html").write_text("<p>Mine</p>")
    assert "did not write" in tune("report", "a.db", "-o", "index.html", status=2).stderr
    assert Path("index.html").read_text() == "<p>Mine</p>"


def test_set_takes_ranges():
    assert s.problem("memread_stream", set={"BS": "64:256:x2, 768"}).space.axes[0].values == (64, 128, 256, 768)


def test_the_bare_command_lists_the_sections(tune):
    assert {"memcpy_stream", "memread_stream"} <= {line.split()[0] for line in tune().stdout.splitlines()}


def test_devices_and_compile(tune):
    (host,) = json.loads(tune("devices", "--arch", "cpu", "--format", "json").stdout)
    assert host["CUs"] == len(os.sched_getaffinity(0))
    built = s.rows(
        tune("compile", "memwrite_stream", "--arch", "sm_90", "--set", "BS=64,128", "--format", "csv").stdout
    )
    assert [(row["BS"], int(row["registers"]) > 0) for row in built] == [("64", True), ("128", True)]


def test_run_takes_membenchs_flags_and_prints_its_line(tune):
    flags = "-b 64 -g 3 -u 2 -i 1 -n 1 -k memcpy_stream -a cpu -v 1 -s 1 -r 2 -p 28"
    assert re.fullmatch(r"1\.01MB memcpy_stream -->> \d+\.\d{3}\(GB/s\)\n", tune("run", *flags.split()).stdout)
    assert "at most 1024 threads" in tune("run", *flags.split(), "-b", 2048, status=1).stderr


def test_run_takes_all_sections_by_default():
    runs = list(tuner.run(arch="cpu", mb=0.1, values={"BS": 64}))
    assert len({run.section for run in runs if run.passed}) == 7


def test_progress_shows_on_a_terminal_and_not_in_a_pipe(command, tune):
    assert tune("replay", s.recorded(), "--study", "a.db").stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run([*command, "replay", "space.csv"], stderr=terminal, env={**os.environ, "TERM": "xterm"}, check=True)
    shown = os.read(screen, 2**16)
    assert b"tried" in shown
    assert b"tune show studies/space-replay-auto0.db --failed" in shown


def test_help_imports_nothing_heavy():
    program = "import sys, tuner.cli; print(sorted({'numpy', 'pydantic', 'optuna', 'sqlalchemy'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_the_wheel_tunes_outside_the_checkout(tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", tmp_path / "site", ROOT]
    subprocess.run(pip, check=True, capture_output=True)
    assert not {"kernels", "search_spaces"} & {path.name for path in (tmp_path / "site").iterdir()}
    program = "import tuner; print(tuner.__file__, tuner.tune('memcpy_stream', arch='cpu', mb=1, trials=2).finished)"
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert output == f"{tmp_path}/site/tuner/__init__.py True\n"
