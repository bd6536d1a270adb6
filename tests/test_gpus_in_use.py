"""Another process on a stand-in GPU, as AMD SMI and the reference configuration show it."""

import pytest
from standin import fixtures
from standin.fixtures import VARIANTS, wrong_figures

import tuner
from tuner.backends.sensors import open_sensors
from tuner.records import DeviceInfo, Status

pytestmark = pytest.mark.rocm
machine = fixtures.machine

LOAD, CALM = {"neighbour": 4242, "activity": 99, "slow": 2}, {"activity": 0, "slow": 1}
NAMED = "GPU 0 is in use by process 4242 (train)"


class Script(tuner.Monitor):
    """Calls `on_message` at each message, and `midway` once when some trials are in."""

    def __init__(self, on_message=lambda: None, midway=None):
        super().__init__()
        self.said, self.on_message, self.midway = [], on_message, midway

    def say(self, message):
        self.said.append(message)
        self.on_message()

    def progress(self, snapshot):
        if self.midway and snapshot.tried >= 20:
            midway, self.midway = self.midway, None
            midway()


def tune(monitor, **options):
    values = {**VARIANTS, "GS": list(range(1, 31))}
    return tuner.tune(
        "memcpy_stream", mb=0.125, arch="gfx942", sampler="grid", set=values, study="s.db", monitor=monitor, **options
    )


def assert_sound(study):
    assert (len(study.ranked), wrong_figures(study), study.finished) == (60, [], True)


def test_a_load_from_before_the_start_is_named_and_waited_out(machine):
    machine.set(0, **LOAD)
    launches = []
    script = Script(lambda: (launches.append(len(machine.launches())), machine.set(0, **CALM)))
    assert_sound(tune(script, devices=[0]))
    assert script.said == [f"waiting: {NAMED}", "GPU 0 is free again"]
    assert launches[0] == 0


def test_a_run_stopped_under_a_load_that_began_midway_ranks_nothing_of_it_and_resumes(machine):
    machine.set(0, pause_ms=5)
    script = Script(midway=lambda: machine.set(0, **LOAD, pid_offset=10**7))
    script.on_message = script.cancel
    study = tune(script, devices=[0])
    assert script.said[0].startswith("waiting: GPU 0 is in use by another process (the driver lists")
    assert (wrong_figures(study), study.finished) == ([], False)
    machine.set(0, **CALM, pause_ms=0)
    assert_sound(tune(Script(), devices=[0]))


def test_a_run_that_ends_between_two_probes_ranks_nothing_since_the_first(machine, monkeypatch):
    monkeypatch.setattr("tuner.executors.local.drift_state._INTERVAL", 3600)
    machine.set(0, pause_ms=5, slow=2, slow_from=160)

    class Stop(tuner.Monitor):
        def progress(self, snapshot):
            if len(machine.launches()) > 180:
                self.cancel()

    study = tune(Stop(), devices=[0])
    assert wrong_figures(study) == []
    assert any(trial.measurement.status is Status.RETRY for trial in study.record.trials)


def test_a_free_gpu_is_taken_in_place_of_one_that_is_in_use(machine):
    machine.set(0, 1, **LOAD)
    assert_sound(tune(script := Script()))
    assert (script.said[0], machine.used()) == (f"{NAMED}; taking GPU 1", {2})


def test_the_other_gpus_go_on_without_one_that_is_in_use(machine):
    machine.set(0, **LOAD)
    machine.set(1, pause_ms=100)
    script = Script(lambda: machine.set(1, pause_ms=0))
    assert_sound(tune(script, devices=[0, 1]))
    assert (script.said, machine.used()) == ([f"{NAMED}; the others go on"], {1})


@pytest.mark.parametrize(
    "state",
    [
        {"neighbour": 4242},
        {"neighbour": 4242, "activity": 3},
        {"neighbour": 4242, "activity": "N/A"},
        {"neighbour": 4242, "activity": 99, "lag_reads": 20},
        {"activity": 99, "pid_offset": 10**7},
    ],
    ids=["holds memory", "a desktop", "no reading", "a reading that lags", "alone in a container"],
)
def test_there_is_no_wait_for_a_gpu_that_nobody_loads(machine, state):
    machine.set(0, **state)
    assert tune(script := Script(), trials=2).finished
    assert (script.said, machine.used()) == ([], {0})


@pytest.mark.parametrize(("arch", "percent"), [("gfx942", 100), ("gfx1100", 0)])
def test_a_radeon_whose_idle_queue_looks_busy_is_judged_by_its_memory_too(machine, arch, percent):
    machine.set(0, activity=100, memory_activity=0)
    assert open_sensors(DeviceInfo("hip", "card", arch, uuid="host-0000:00:00.0")).busy_percent() == percent


def test_a_burn_takes_another_gpu(machine):
    machine.set(0, **LOAD)
    (row,) = tuner.burn(0.1, arch="gfx942", monitor=(script := Script()))
    assert (script.said, row["device"]) == ([f"{NAMED}; taking GPU 1"], 1)
