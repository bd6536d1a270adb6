"""Sweeps and `tune all` on the stand-in's GPUs."""

import pytest
from standin import fixtures, model_ms
from standin.fixtures import VARIANTS

import tuner
from tuner.commands import tune_all

pytestmark = pytest.mark.rocm
machine = fixtures.machine
HELD = {name: values[0] if isinstance(values, list) else values for name, values in VARIANTS.items()}


def right_sweep(points, **options):
    sweep = tuner.sweep("memcpy_stream", f"GS=1:{points}:1", arch="gfx942", mb=0.125, set=HELD, **options)
    expected = [model_ms(HELD["BS"], blocks) for blocks in range(1, points + 1)]
    assert [row["time_ms"] for row in sweep.rows()] == pytest.approx(expected, rel=1e-3)
    return sweep


def test_points_measured_while_the_gpu_was_slow_are_measured_again(machine):
    machine.set(slow=1.3, slow_launches=80)
    right_sweep(8)


def test_a_sweep_shares_its_points_among_the_gpus_given(machine):
    machine.set(company=4)
    sweep = right_sweep(24, gpus=4)
    assert len({trial.measurement.gpu for trial in sweep.passed.values()}) == len(machine.used()) == 4


@pytest.mark.parametrize("trouble", [{"slow": 1.5}, {"dies_from": 10}, {"slow": 2, "neighbour": 4242, "activity": 99}])
def test_one_bad_gpu_leaves_no_mark_on_the_curve(machine, trouble):
    machine.set(1, **trouble)
    right_sweep(24, gpus=3)


def test_every_section_of_all_has_every_gpu(machine, monkeypatch):
    sections = [*map(tune_all.load_section, ["memcpy_stream", "memwrite_stream"])]
    monkeypatch.setattr(tune_all, "bandwidth_sections", lambda _: sections)
    machine.set(pause_ms=20)
    summary = tuner.tune_all(arch="gfx942", mb=0.125, gpus=2, sampler="grid", set={**HELD, "GS": [*range(1, 25)]})
    used = [{trial.measurement.gpu for trial in study.record.trials} for study in summary.studies.values()]
    assert [len(gpus) for gpus in used] == [2, 2]
