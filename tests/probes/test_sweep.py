"""`tune sweep`."""

import csv
import io
import json
import os
import signal
from pathlib import Path

import pytest

from tuner import api

SCALE = """
__global__ void scale(float* out, const float* in, int n) {
    const int i = blockIdx.x * BS + threadIdx.x;
    if (i < n && i < 5000) out[i] = 2 * in[i];
}
__global__ void right(float* out, const float* in, int n) {
    for (int i = 0; i < n; ++i) out[i] = 2 * in[i];
}
"""
SCALE_SECTION = """
sizes.N = 256
parameters.BS = [64]
work.flops = "N"
check.reference = { entry = "right", grid = 1, block = 1 }
[kernel]
source = "scale.hip"
entry = "scale"
grid = "ceil(N / BS)"
block = "BS"
arguments = [
    { name = "out", type = "float", length = "N", role = "out" },
    { name = "in", type = "float", length = "N" },
    { name = "n", type = "int", value = "N" },
]
"""


def column(sweep, name):
    return [row[name] for row in sweep.rows()]


def test_a_size_sweep_holds_the_winner_and_its_tiles_a_block(arch):
    api.tune("memwrite_stream", arch=arch, mb=8, set={"BS": 128, "UNROLL": 2, "NONTEMP": 1, "GS": 1024})
    sweep = api.sweep("memwrite_stream", "mb=2:8:x2", arch=arch)
    assert {(row["BS"], row["UNROLL"], row["NONTEMP"]) for row in sweep.rows()} == {(128, 2, 1)}
    assert column(sweep, "GS") == [256, 512, 1024]
    assert [trial.measurement.work for trial in sweep.passed.values()] == [2 << 20, 4 << 20, 8 << 20]
    assert all(len(trial.measurement.times) >= 5 for trial in sweep.passed.values())

    pinned = api.sweep("memwrite_stream", "MB=2,4", arch=arch, set={"gs": 3, "NONTEMP": 0})
    assert {(row["BS"], row["GS"], row["NONTEMP"]) for row in pinned.rows()} == {(128, 3, 0)}


def test_a_parameter_sweep_moves_the_grid_only_if_it_must():
    api.tune("memwrite_stream", arch="cpu", mb=1, study="own.db", set={"BS": 128, "UNROLL": 2, "GS": 128})
    where = {"arch": "cpu", "mb": 1, "hold": "own.db"}
    assert column(api.sweep("memwrite_stream", "UNROLL=1,4", **where), "GS") == [128, 128]
    assert column(api.sweep("memwrite_stream", "UNROLL=4,8", **where), "GS") == [64, 32]
    assert column(api.sweep("memwrite_stream", "UNROLL=1", arch="cpu", mb=1, study="own.db"), "BS") == [128]
    with pytest.raises(api.InputError, match="holds no winner for memread_stream"):
        api.sweep("memread_stream", "UNROLL=1,2", **where)


def test_the_offset_follows_the_size(arch):
    sweep = api.sweep("memread_strided", "MB=0.25:4:x4", arch=arch)
    assert column(sweep, "FOOTPRINT_MB") == [0.25, 1, 4]


def test_an_interrupted_sweep_resumes_and_a_wider_one_adds_only_its_new_points():
    class Impatient(api.Monitor):
        def progress(self, snapshot):
            if snapshot.tried:
                self.cancel()

    def run(over, **more):
        return api.sweep("memwrite_policy", over, arch="cpu", **more)

    stopped = run("MB=0.01:0.2:0.01", monitor=Impatient())
    assert not stopped.finished
    assert 0 < len(stopped.passed) < 20
    wider = run("MB=0.005,0.01,3")
    assert wider.finished
    assert list(wider.passed) == [0.005, 0.01, 3]
    assert wider.passed[0.01].measurement.times == list(stopped.passed[0.01].measurement.times)
    assert len(api.open_study(wider.path).record.trials) == len(stopped.passed) + 2


def test_ctrl_c_saves_the_points_measured():
    class Typist(api.Monitor):
        def progress(self, snapshot):
            if snapshot.tried:
                os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        api.sweep("memwrite_policy", "MB=1:9:1", arch="cpu", study="sweep.db", monitor=Typist())
    saved = api.open_study("sweep.db")
    assert saved.ranked
    assert not saved.finished


def test_each_size_gets_its_own_reference_and_a_wrong_point_no_figure(tune, arch):
    Path("scale.hip").write_text(SCALE)
    Path("scale.toml").write_text(SCALE_SECTION)
    done = tune("sweep", "scale.toml", "--over", "N=1000:7000:3000", "--arch", arch, "--format", "json")
    assert [row["N"] for row in json.loads(done.stdout)] == [1000, 4000]
    assert "No figure for N = 7000: out differed" in done.stderr
    assert "no point" in tune("sweep", "scale.toml", "--over", "N=7000", "--arch", arch, status=1).stderr


def test_the_table_the_plots_and_the_csv(tune):
    arguments = "sweep", "memread_random", "--over", "SEGMENT=100,128:512:x2", "--mb", 1, "--arch", "cpu"
    done = tune(*arguments, "--plot", "curve.png")
    assert "Holding BS=128" in done.stdout
    assert done.stdout.count("*") == 3
    assert "SEGMENT = 100: it breaks the constraint whole_vectors" in done.stderr
    assert Path("curve.png").read_bytes().startswith(b"\x89PNG")
    rows = list(csv.DictReader(io.StringIO(tune(*arguments, "--format", "csv").stdout)))
    assert [row["SEGMENT"] for row in rows] == ["128", "256", "512"]
    assert all(row["GB/s"][:3] in done.stdout for row in rows)


@pytest.mark.parametrize(
    ("over", "options", "cause"),
    [
        ("WITH=4,8", {}, "did you mean WIDTH"),
        ("WIDTH=4,8", {"set": {"width": 4}}, "both swept and held"),
        ("WIDTH=4,8", {"set": {"BS": "64,128"}}, "one value"),
        ("WIDTH=3,5", {}, "known_width"),
        ("MB=1,1GB", {}, "values are numbers"),
        ("MB=0", {}, "above zero"),
        ("MB=1e9", {}, "fit in"),
        ("MB=1,2", {"plot": "curve.txt"}, "must end in"),
        ("MB=1,2", {"hold": "absent.db"}, "no study at"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(over, options, cause):
    with pytest.raises(api.InputError, match=cause):
        api.sweep("memwrite_policy", over, arch="cpu", **options)
    assert not list(Path().iterdir())


def test_names_in_lower_case_are_held_like_any_other():
    Path("scale.hip").write_text(SCALE)
    Path("scale.toml").write_text(f'columns = ["spare"]\naliases.threads = "BS"\ndefine.spare = "1"{SCALE_SECTION}')
    assert column(api.sweep("scale.toml", "N=64", arch="cpu", set={"spare": 1, "threads": 32}), "BS") == [32]
    with pytest.raises(api.InputError, match="holds BS at one value"):
        api.sweep("scale.toml", "N=64", arch="cpu", set={"threads": [32, 64]})
