"""Throughput of replay nodes on a loopback Dask cluster, and the processor time that each trial costs.

python benchmarks/cluster.py [--nodes 4] [--gpus 8] [--delay 0.1] [--trials 4000] [--sampler grid]
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import psutil

import tuner

sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("tests", "tests/cluster")]
from loopback import Cluster
from support import recorded


class ProcessorMeter(tuner.Monitor):
    """Notes the processor time used once a quarter of the trials are in, and again at nine tenths."""

    def __init__(self, cluster: Cluster, trials: int) -> None:
        super().__init__()
        self.cluster, self.marks, self.readings = cluster, [trials // 4, trials * 9 // 10], []

    def say(self, message: str) -> None:
        pass

    def progress(self, snapshot: tuner.Snapshot) -> None:
        if self.marks and snapshot.tried >= self.marks[0]:
            self.marks.pop(0)
            workers = [psutil.Process(worker.pid) for worker in self.cluster.workers.values()]
            parts = {
                "coordinator": [psutil.Process()],
                "switchboard": [each for each in psutil.Process().children() if "switchboard" in each.cmdline()[-1]],
                "scheduler": [psutil.Process(self.cluster.scheduler.pid)],
                "Dask workers": workers,
                "nodes": [node for worker in workers for node in worker.children()],
            }
            used = {name: sum(sum(each.cpu_times()[:2]) for each in part) for name, part in parts.items()}
            self.readings.append((snapshot.tried, time.monotonic(), used))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"nodes": 4, "gpus": 8, "delay": 0.1, "trials": 4000, "sampler": "grid"}.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Cluster(folder := Path(name)) as cluster:
        recorded(folder / "space.csv", sides=(10, 10, 10, given.trials // 1000 + 1))
        cluster.add(*(f"node{index}" for index in range(given.nodes)))
        meter, began = ProcessorMeter(cluster, given.trials), time.monotonic()
        study = tuner.replay(
            folder / "space.csv",
            cluster=cluster.address,
            gpus=given.gpus,
            delay=given.delay,
            sampler=given.sampler,
            trials=given.trials,
            study=folder / "study.db",
            monitor=meter,
        )
        wall = time.monotonic() - began
    ideal, times = given.nodes * given.gpus / given.delay, sorted(trial.elapsed for trial in study.record.trials)
    (first, start, before), (last, end, after) = meter.readings
    print(f"{given.nodes} nodes of {given.gpus}, {given.delay * 1000:g} ms a trial, {given.sampler}, ", end="")
    print(f"{len(times):,} trials, {len(os.sched_getaffinity(0))} cores; the ideal is {ideal:,.0f} trials/s")
    for stretch, rate in {
        "steady": (last - first) / (end - start),
        "first result to last": len(times) / (times[-1] - times[0] + given.delay),
        f"whole call ({wall:.1f} s)": len(times) / wall,
    }.items():
        print(f"{stretch:24}{rate:8,.0f} trials/s {rate / ideal:7.1%}")
    for part in before:
        print(f"{part:24}{(after[part] - before[part]) / (last - first) * 1000:8.2f} ms of processor a trial")


if __name__ == "__main__":
    main()
