"""Tunes while another process uses the same GPU, and compares every ranked figure with an undisturbed run's."""

import multiprocessing
import threading
import time

from common import new_folder, report

import tuner
from tuner import backends

SIZE = 2**30
SPACE = {"BS": [256, 1024], "UNROLL": [1, 2, 4], "ROW_PER_THREAD": [1], "PADDING": [0, 128]}
MIDWAY, LIMIT_SECONDS = 60, 8


def intrude(ready, running, pause):
    info = backends.find_devices(None)[0]
    device = backends.load(info.backend).open_device(info.index)
    source, target = device.allocate(SIZE), device.allocate(SIZE)
    ready.set()
    while running.wait():
        for _ in range(32):
            device.copy(target, source, SIZE)
        device.download(target, 4)
        time.sleep(pause.value)


class Intrusion(tuner.Monitor):
    """Starts the load once so many trials are in. At the first message it ends the load, or else `stops` the run."""

    def __init__(self, running, after=None, stops=False):
        super().__init__()
        self.running, self.after, self.stops = running, after, stops
        self.began, self.said = time.monotonic(), []
        if after == 0:
            self.load()

    def load(self):
        self.running.set()
        self.began, self.after = time.monotonic(), None

    def progress(self, snapshot):
        if self.after and snapshot.tried >= self.after:
            self.load()

    def say(self, message):
        self.said.append(f"{message!r} after {time.monotonic() - self.began:.2f} s")
        (self.cancel if self.stops else self.running.clear)()


def times(monitor):
    (limit := threading.Timer(LIMIT_SECONDS, monitor.cancel)).start()
    options = {"set": SPACE, "sampler": "grid", "trials": 240, "mb": 1760, "devices": [0]}
    study = tuner.tune("memcpy_stream", study=new_folder() / "a.db", monitor=monitor, **options)
    limit.cancel()
    monitor.running.clear()
    return {trial.config: trial.measurement.time_ms for trial in study.ranked}


if __name__ == "__main__":
    context = multiprocessing.get_context("spawn")
    ready, running, pause = context.Event(), context.Event(), context.Value("d", 0)
    calm = times(alone := Intrusion(running))
    report("No other process", f"{len(calm)} figures; said {alone.said or 'nothing'}", "nothing")
    context.Process(target=intrude, args=(ready, running, pause), daemon=True).start()
    ready.wait()
    for name, after, stops, pause.value in [
        ("that only holds memory", None, False, 0),
        ("streaming from before the start", 0, False, 0),
        ("streaming from midway", MIDWAY, False, 0),
        ("streaming from midway, and the run is stopped", MIDWAY, True, 0),
        ("in bursts from before the start, and the run is stopped", 0, True, 0.18),
    ]:
        began, found = time.monotonic(), times(monitor := Intrusion(running, after, stops))
        off = sum(abs(time_ms / calm.get(config, time_ms) - 1) > 0.05 for config, time_ms in found.items())
        outcome = f"{off} of {len(found)} figures off by over 5%, in {time.monotonic() - began:.1f} s"
        target = "0, and nothing said" if after is None else "0, and the process named"
        report(f"Another process {name}", f"{outcome}; said {', '.join(monitor.said) or 'nothing'}", target)
