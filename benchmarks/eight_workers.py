"""Whether the default sampler keeps up with eight replay workers at 3 ms a trial. It needs ten free cores or more.

Usage: python benchmarks/eight_workers.py SPACES_FOLDER

It replays the folder's largest and smallest recordings.
"""

import sys
from pathlib import Path

from common import report, tune

SEARCHES = {
    "grid": ("--sampler", "grid", "--trials", 2000),
    "auto": ("--trials", 2000),
    "auto, until it stops": (),
}


def main(spaces):
    if not (recordings := sorted(spaces.glob("*.csv"), key=lambda path: path.stat().st_size)):
        sys.exit(f"{spaces} holds no CSV file")
    for recording in dict.fromkeys([recordings[-1], recordings[0]]):
        for name, options in SEARCHES.items():
            finished, study = tune("replay", recording, "--gpus", 8, "--delay", "3ms", *options)
            trials = study.record.trials
            rate = (len(trials) - 1) / (trials[-1].elapsed - trials[0].elapsed)
            measure = f"{recording.stem}, {name}: {len(trials):,} trials, first result to last"
            report(measure, f"{rate:,.0f} trials/s", "" if name == "grid" else "1,600")
            report("  whole process", f"{len(trials) / finished.seconds:,.0f} trials/s")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
