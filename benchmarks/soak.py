"""Kills the coordinator or a worker at random moments, and compares the study with an undisturbed one.

Usage: python benchmarks/soak.py [KILLS]
"""

import contextlib
import itertools
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

from common import TUNE, new_folder, report

import tuner

DELAY, WORKERS = 0.02, 3


def workers_of(process):
    with contextlib.suppress(OSError):
        return [int(pid) for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]
    return []


def main(kills):
    rng, folder = random.Random(0), new_folder()
    recorded, path = folder / "space.csv", folder / "soaked.db"
    configs = itertools.product(range(kills), range(10), range(9))
    rows = (f"{a},{b},{c},{rng.uniform(1, 9) if rng.random() < 0.95 else ''}" for a, b, c in configs)
    recorded.write_text("\n".join(["a,b,c,time_ms", *rows]))
    options = "--sampler", "grid", "--gpus", str(WORKERS), "--delay", f"{DELAY}s", "--study", path
    command = [*TUNE, "replay", recorded, *options]

    process, done, lags, stops, left = None, 0, [], [], 0
    while done < kills:
        if process is None:
            process, began = (
                subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL),
                time.time(),
            )
            time.sleep(rng.uniform(0, 1.2))
        time.sleep(rng.uniform(0, 0.6))
        if process.poll() is not None:
            stored = len(tuner.open_study(path).record.trials)
            sys.exit(f"the run ended by itself (status {process.returncode}) after {done} kills and {stored} trials")
        workers, done = workers_of(process), done + 1
        if workers and rng.random() < 0.5:
            os.kill(rng.choice(workers), signal.SIGKILL)
            continue
        number, killed = rng.choice([signal.SIGKILL] * 3 + [signal.SIGTERM]), time.time()
        process.send_signal(number)
        process.wait()
        stops.append(time.time() - killed)
        process = None
        with contextlib.suppress(tuner.InputError):  # It may not have been created yet.
            last = tuner.open_study(path).record.trials[-1].finished
            lags += [killed - last] if last > began else []
        time.sleep(0.1)
        left += sum(Path(f"/proc/{pid}/fd/0").exists() for pid in workers)
    if process:
        process.wait()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)

    soaked, calm = tuner.open_study(path), tuner.replay(recorded, sampler="grid", study=folder / "calm.db")
    with contextlib.closing(sqlite3.connect(path)) as connection:
        numbers, states = zip(*connection.execute("SELECT number, state FROM trials ORDER BY number"), strict=True)
        intact = connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    results = [
        {trial.config: (trial.measurement.status, set(trial.measurement.times)) for trial in study.record.trials}
        for study in (soaked, calm)
    ]
    checks = {
        "The file is intact": intact,
        "No repeats": len(results[0]) == len(numbers),
        "No gaps": numbers == tuple(range(len(numbers))),
        "No RUNNING rows": set(states) <= {"COMPLETE", "FAIL"},
        "Equal to an undisturbed run": results[0] == results[1],
        "No process left behind": not left,
    }
    report("Kills, and trials", f"{kills}, {len(numbers):,}")
    report("From the last stored trial to a kill, at most", f"{max(lags):.2f} s", "0.5 s")
    report("From a signal to the exit, at most", f"{max(stops):.2f} s", "2 s")
    for name, holds in checks.items():
        report(name, "yes" if holds else "NO")
    sys.exit(not all(checks.values()))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
