"""The lookout, on a model of a GPU whose processes take turns. Its clock is the model's."""

import os
from types import SimpleNamespace

import pytest

from tuner.backends import sensors
from tuner.backends.sensors import Sensors
from tuner.measure import contention
from tuner.records import DeviceInfo

TURN = 2.1


class Gpu:
    """`away(ms)` is how long the other process would keep the GPU if it were offered it then."""

    info = DeviceInfo("cuda", "model", "sm_90", clock_mhz=1000)

    def __init__(self, away, stall=0, slowness=lambda ms: 1):
        self.away, self.stall, self.slowness, self.device = away, stall, slowness, self
        self.host = self.free_at = self.turn_ends = self.calls = 0
        self.events, self.yielded = {}, True

    def enqueue(self, ms):
        self.calls += 1
        self.host += 0.01 + (self.stall if self.calls % 7 == 2 else 0)
        start = max(self.host, self.free_at)
        if self.yielded or start + ms > self.turn_ends:
            start += self.away(start)
            self.turn_ends, self.yielded = start + TURN, False
        self.free_at = start + ms

    def run(self, name, cycles, items):
        self.enqueue(cycles / 1e6 * self.slowness(self.free_at))

    def mark(self, event):
        self.enqueue(0)
        self.events[event] = self.free_at

    def elapsed(self, start, stop):
        self.host, self.yielded = max(self.host, self.events[stop]), True
        return self.events[stop] - self.events[start]

    def sleep(self, seconds):
        self.host += 1000 * seconds


@pytest.fixture
def lookout(monkeypatch):
    def make(gpu, processes=None):
        monkeypatch.setattr(contention, "time", SimpleNamespace(perf_counter=lambda: gpu.host / 1000, sleep=gpu.sleep))
        monkeypatch.setattr(contention, "random", SimpleNamespace(uniform=lambda low, high: (low + high) / 2))
        monkeypatch.setattr(contention, "open_sensors", lambda info: Sensors(processes=lambda: processes))
        return contention.Lookout(gpu)

    return make


def work(gpu, lookout, ms):
    """Runs jobs as a worker does. Returns when each message came, and its text."""
    said = []
    while gpu.host < ms:
        gpu.sleep(0.003)
        if lookout.interrupted(surely=False):
            said += [(gpu.host, user) for user in lookout.wait()]
    return said


@pytest.mark.parametrize(
    "model",
    [
        {"away": lambda ms: 0},
        {"away": lambda ms: 0, "stall": 5},
        {"away": lambda ms: 0, "stall": 0.2, "slowness": lambda ms: 8 if ms % 50 < 25 else 1},
        {"away": lambda ms: 0.39 if ms % 16 < TURN else 0},
    ],
    ids=["idle", "a stalling host", "a changing clock", "a desktop"],
)
def test_no_load_is_seen_where_there_is_none(lookout, model):
    watcher = lookout(gpu := Gpu(**model))
    for _ in range(100):
        gpu.sleep(0.003)
        assert not watcher.interrupted()


@pytest.mark.parametrize(
    "away",
    [lambda ms: 2.4, lambda ms: 0.3, lambda ms: 2.4 * (ms % 194 < 14)],
    ids=["streaming", "small kernels", "bursts"],
)
def test_a_load_is_reported_and_waited_out(lookout, away):
    gpu = Gpu(lambda ms: away(ms) if ms < 8000 else 0)
    assert work(gpu, lookout(gpu), 2000)
    assert gpu.host > 7800


def test_a_load_that_passes_in_a_moment_is_not_reported(lookout):
    gpu = Gpu(lambda ms: 2.4 * (100 < ms < 140))
    assert work(gpu, lookout(gpu), 2000) == []


@pytest.mark.parametrize(
    ("processes", "user"),
    [
        ({os.getpid(): "python", 7: "train"}, "process 7 (train)"),
        ({os.getpid(): "python", 7: "train", 8: ""}, "process 7 (train) or 8"),
        ({os.getpid(): "python"}, "another process"),
        ({7: "", 8: ""}, "another process (the driver lists 7, 8)"),
        (None, "another process"),
    ],
)
def test_the_user_is_named_as_far_as_the_driver_can(lookout, processes, user):
    gpu = Gpu(lambda ms: 2.4 * (ms < 1000))
    assert work(gpu, lookout(gpu, processes), 10)[0][1] == user


def test_throttling_by_heat_is_reported_once_and_the_power_cap_never(monkeypatch):
    readings = iter([{"power cap"}, None, {"power cap", "heat"}])
    monkeypatch.setattr(sensors, "open_sensors", lambda _: Sensors(throttles=lambda: next(readings)))
    sensors.report_throttling(Gpu.info, (said := []).append, seconds=0)
    assert said == ["heat"]
