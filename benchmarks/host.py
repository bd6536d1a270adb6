"""What needs no GPU: start-up, replay throughput, busy workers, large studies and large spaces.

Usage: python benchmarks/host.py SPACES_FOLDER
"""

import itertools
import random
import sys
from pathlib import Path

from common import TUNE, new_folder, report, timed

import tuner

RUNS = 5


def typical(runs):
    """The run of median length. A shared host's pace varies by a third from minute to minute."""
    return sorted(runs, key=lambda finished: finished.seconds)[RUNS // 2]


def replay(*arguments):
    finished = typical(timed(*TUNE, "replay", *arguments, "--study", "study.db") for _ in range(RUNS))
    return finished, tuner.open_study(finished.folder / "study.db")


def main(spaces):
    report("tune --help", f"{typical(timed(*TUNE, '--help') for _ in range(RUNS)).seconds:.2f} s", "0.3 s")

    recorded = spaces / "dedispersion_mi250x.csv"
    finished, study = replay(recorded, "--sampler", "grid")
    count = len(study.record.trials)
    report(f"Replay of {count:,} rows, grid, whole process", f"{count / finished.seconds:,.0f} trials/s", "1,000")

    finished, study = replay(recorded, "--sampler", "grid", "--gpus", 8, "--delay", "10ms")
    report("Eight workers at 10 ms a trial, whole process", f"{count * 0.01 / 8 / finished.seconds:.1%} busy", "90%")
    first, last = study.record.trials[0].finished, study.record.trials[-1].finished
    report("  from the first result to the last", f"{count * 0.01 / 8 / (last - first):.1%} busy")

    large_study()
    large_space(7, "10^7")
    large_space(30, "10^30")


def large_study():
    folder, rng = new_folder(), random.Random(0)
    rows = (
        f"{','.join(map(str, row))},{rng.uniform(1, 9):.5f}" for row in itertools.product(*map(range, [11, *[10] * 4]))
    )
    (folder / "large.csv").write_text("\n".join(["a,b,c,d,e,time_ms", *rows]))
    search = *TUNE, "replay", "large.csv", "--study", "large.db"
    timed(*search, "--sampler", "random", "--trials", 100_000, folder=folder)
    commands = {
        "show": [(*TUNE, "show", "large.db")] * RUNS,
        "the same command again": [(*search, "--sampler", "random", "--trials", 100_000)] * RUNS,
        "resume for ten more, with finals": [(*search, "--trials", 100_010 + 10 * run) for run in range(RUNS)],
    }
    for name, runs in commands.items():
        finished = typical(timed(*command, folder=folder) for command in runs)
        report(f"100,000 trials: {name}", f"{finished.seconds:.2f} s, {finished.peak_mb:.0f} MB", "3 s, 500 MB")


def large_space(parameters, size):
    folder, names = new_folder(), [f"p{place}" for place in range(parameters)]
    (folder / "k.hip").write_text("__global__ void k(int* out, int value) { *out = value; }")
    (folder / "k.toml").write_text(
        f'constraints = ["({" + ".join(names)}) % 97 == 31", "p0 * p1 < 60"]\n'
        '[kernel]\nsource = "k.hip"\nentry = "k"\ngrid = 1\nblock = 1\ncache = "warm"\n'
        'arguments = [{ name = "out", type = "int32", length = 1, role = "out" },\n'
        f'             {{ name = "value", type = "int32", value = "{" + ".join(names)}" }}]\n'
        "[parameters]\n" + "".join(f'{name} = "range(10)"\n' for name in names)
    )
    finished = typical(timed(*TUNE, folder / "k.toml", "--arch", "cpu", "--trials", 50) for _ in range(RUNS))
    report(f"{size} combinations: 50 trials on the host, whole process", f"{finished.seconds:.2f} s", "seconds")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
