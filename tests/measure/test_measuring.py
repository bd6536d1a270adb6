"""The finals, the timer and the power meter, against devices whose behaviour is known."""

import itertools
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import support as s

import tuner
from tuner.backends.sensors import Sensors
from tuner.files import KERNELS, MB
from tuner.measure import energy
from tuner.measure.messages import RequestKind
from tuner.measure.timer import DeviceTimer, Span
from tuner.records import DeviceInfo, Measurement, Progress, Record, Status, rank
from tuner.report.rows import make_rows
from tuner.study.finals import Finals, run_finals
from tuner.study.trial_log import TrialLog


def finals(first_times, true_time):
    trials = [s.trial(number, [number], time_ms) for number, time_ms in enumerate(first_times)]
    log, requests = TrialLog(Record(s.header("x"), Progress(), trials), lambda _: None), []

    def measure(asked):
        requests.extend(asked)
        return {request: true_time(request) for request in asked}

    run_finals([Finals(log)], measure)
    return rank(log.trials), requests


def test_lucky_samples_do_not_reach_the_printed_leaders():
    lucky = [0.5] * 30 + [1 + number / 100 for number in range(70)]
    true = [2] * 30 + lucky[30:]
    ranked, _ = finals(lucky, lambda request: Measurement(Status.OK, [true[request.config[0]]]))
    assert [each.number for each in ranked[:10]] == list(range(30, 40))
    assert all(each.final for each in ranked[:10])


def test_finalists_are_verified_again_and_interleaved():
    def true_time(request):
        flaky = request.config == (0,) and request.kind is RequestKind.AUDIT
        return Measurement(Status.WRONG) if flaky else Measurement(Status.OK, [1 + request.config[0]])

    ranked, requests = finals([1, 2, 3], true_time)
    assert [each.number for each in ranked] == [1, 2]
    assert [request.serial for request in requests] == sorted(request.serial for request in requests)
    assert max(request.serial for request in requests) >= 2


def test_rows_show_the_median_its_uncertainty_and_ties():
    samples = {0: [1.0, 1.02, 0.98], 1: [1.005, 1.02, 0.99], 2: [1.2, 1.22, 1.18]}
    ranked, _ = finals([1, 1, 1], lambda request: Measurement(Status.OK, samples[request.config[0]]))
    rows = make_rows(s.header("x"), ranked, ranked[0])
    assert [(row["time_ms"], row["tie"]) for row in rows] == [(1.0, 1), (1.005, 1), (1.2, 0)]
    assert all(0 < row["error_pct"] < 2 for row in rows)


def queue_of(footprint, written, cold=True):
    queue = []
    device = SimpleNamespace(allocate=lambda _: 1, mark=lambda _: queue.append("event"), elapsed=lambda *_: 1.0)
    info = DeviceInfo("hip", "made up", "gfx942", last_cache=256 * MB)
    timer = DeviceTimer(
        SimpleNamespace(
            flush_buffer=lambda _: 1,
            device=device,
            info=info,
            run=lambda name, *rest, **_: queue.append((name, *rest[2:])),
        ),
        cold,
    )
    DeviceTimer._last_used = -1
    timer.expect(footprint, written)
    assert ("hold",) in queue  # The idle GPU was woken.
    queue.clear()
    timer.warm_up(span := Span(lambda: queue.append("kernel")))
    timer.start(span, 1)
    return queue


def test_caches_are_flushed_only_where_buffers_could_stay_in_them():
    timed = ["event", "kernel", "event"]
    assert queue_of(200 * MB, 100 * MB) == [("hold",), ("flush", 8), *timed]
    assert queue_of(200 * MB, 0) == [("hold",), ("flush", 0), *timed]
    assert queue_of(3520 * MB, 0) == queue_of(MB, 0, cold=False) == ["kernel", ("hold",), *timed]


def test_a_clear_loser_gets_one_launch_and_a_contender_more():
    values = {"BS": 64, "UNROLL": 1, "NONTEMP": 0, "GS": range(1, 41)}
    text = (KERNELS / "memwrite_stream.hip").read_text()
    slow = "if (gridDim.x > 14 && !blockIdx.x && !threadIdx.x) for (volatile int i = 0; i < 30000000; i = i + 1) {}"
    Path("slow.hip").write_text(text.replace("    tune::for_own", f"{slow}\n    tune::for_own"))
    Path("slow.toml").write_text('extends = "memwrite_stream"\nkernel.source = "slow.hip"\nkernel.cache = "warm"')
    trials = tuner.tune("slow.toml", arch="cpu", mb=0.05, set=values, sampler="grid").record.trials
    assert len(trials[0].measurement.times) > 1
    assert {len(each.measurement.times) for each in trials[14:] if not each.final} == {1}


@pytest.mark.parametrize("sensor", ["joules", "watts"])
def test_power_is_read_over_whole_steps_of_the_sensor(sensor, monkeypatch):
    ticks = itertools.count()
    now = 0.0

    def sleep(seconds):
        nonlocal now
        now += seconds

    readings = {"joules": lambda: 1000 + 300 * (now // 0.1 * 0.1), "watts": lambda: 299 + 2 * (next(ticks) % 2)}
    monkeypatch.setattr(energy, "time", SimpleNamespace(sleep=sleep, monotonic=lambda: now))
    monkeypatch.setattr(energy, "open_sensors", lambda _: Sensors(**{sensor: readings[sensor]}))
    watts, time_ms = energy.EnergyMeter(s.MI300X).sustain(lambda count: time.sleep(0.001) or [2.0] * count, 2.0)
    assert (watts, time_ms) == (pytest.approx(300, rel=0.01), 2.0)


def test_energy_needs_a_sensor(tune):
    assert (
        "needs a sensor"
        in tune("memwrite_stream", "--arch", "cpu", "--mb", 1, "--objective", "energy", status=2).stderr
    )


@pytest.mark.gpu
def test_energy_ranks_by_work_a_joule():
    values = {"BS": 256, "UNROLL": 1, "NONTEMP": 0, "GS": [8, 4096]}
    study = tuner.tune("memwrite_stream", mb=1024, set=values, objective="energy")
    assert [row["GS"] for row in study.rows()] == [4096, 8]
    assert 20 < 2**30 / 1e9 / study.best["GB/J"] / (study.best["time_ms"] / 1000) < 1500  # Watts.


def test_a_burn_checks_every_launch(arch, tune):
    (row,) = s.rows(tune("burn", 1, "--arch", arch, "--format", "csv").stdout)
    assert int(row["launches"]) > 0
    assert (row["wrong"], row["fault"]) == ("0", "")


def test_a_burn_reports_wrong_results(monkeypatch, tmp_path):
    text = (KERNELS / "burn.hip").read_text()
    flaky = "static int launches; if (!thread && ++launches % 3 == 0) sum += 1;\n    sums[thread] = sum;"
    (tmp_path / "flaky.hip").write_text(text.replace("sums[thread] = sum;", flaky))
    (tmp_path / "common").mkdir()
    (tmp_path / "common" / "burn.toml").write_text('extends = "common/burn"\nkernel.source = "../flaky.hip"')
    monkeypatch.setattr("tuner.commands.burn.SECTIONS", tmp_path)
    monitor = tuner.Monitor()
    (row,) = tuner.burn("5m", arch="cpu", monitor=monitor, on_sample=lambda rows: rows[0]["wrong"] and monitor.cancel())
    assert 0 < row["wrong"] <= row["launches"]
